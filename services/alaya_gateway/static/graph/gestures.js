// The pointer and the keys, on the canvas.

const SLIP = 4; // Pixels that a pointer may move, and still have clicked.
const STEP = 60;
const ARROWS = { ArrowLeft: [STEP, 0], ArrowRight: [-STEP, 0], ArrowUp: [0, STEP], ArrowDown: [0, -STEP] };
const ZOOMS = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 };

export function listen(stage, { select, expand }) {
  const { canvas } = stage, pointers = new Map();
  const on = (type, handle) => canvas.addEventListener(type, handle, { passive: false });
  const turn = (event) => (stage.scene.isDeep && !event.shiftKey ? "orbit" : "pan");
  let held, travelled = 0;

  on("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    if (pointers.size > 1) return;
    [held, travelled] = [stage.nodeAt(event.offsetX, event.offsetY), 0];
    if (held) held.isHeld = true;
  });

  on("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event, last = pointers.get(event.pointerId);
    if (!last) {
      const node = stage.nodeAt(x, y);
      canvas.classList.toggle("pointing", Boolean(node));
      return stage.mark({ hovered: node?.id });
    }
    const other = [...pointers.values()].find((one) => one !== last);
    const right = x - last.x, down = y - last.y;
    pointers.set(event.pointerId, { x, y });
    if ((travelled += Math.hypot(right, down)) < SLIP) return;
    if (other) {
      const apart = (one) => Math.hypot(one.x - other.x, one.y - other.y) || 1;
      stage.move("zoom", apart({ x, y }) / apart(last), (x + other.x) / 2, (y + other.y) / 2);
      stage.move("pan", right / 2, down / 2);
    } else if (held) stage.drag(held, right, down);
    else stage.move(turn(event), right, down);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    on(type, (event) => {
      if (!pointers.delete(event.pointerId) || pointers.size) return;
      if (held) held.isHeld = false;
      if (type === "pointerup" && travelled < SLIP) select(held?.id);
    });
  }
  on("pointerleave", () => stage.mark({ hovered: undefined }));
  on("dblclick", () => held && expand(held.id));

  on("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 16 : 1) * (event.ctrlKey ? 5 : 1); // Ctrl is a pinch.
    stage.move("zoom", Math.exp(-pixels / 600), event.offsetX, event.offsetY);
  });

  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) stage.move(turn(event), ...ARROWS[event.key]);
    else if (event.key in ZOOMS) stage.move("zoom", ZOOMS[event.key]);
    else return;
    event.preventDefault();
  });
}
