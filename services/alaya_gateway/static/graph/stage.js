// The canvas and its loop. A frame is asked for only while something moves.

import { Camera } from "./camera.js";
import { Layout } from "./layout.js";
import { paint, paletteOf } from "./paint.js";

const PULSE = 2600, BETWEEN = 70; // Milliseconds: a memory's flare, and the wait for the next one's.
const MOST_PULSES = 60;
const UNSEEN = 0.12; // A first layout is not shown until it has cooled to this.
const SLICE = 12; // Milliseconds of layout in a frame that is not drawn.
const REST = 150; // Milliseconds after the person's last move, at which the picture counts as still.
const NEAR = 7; // Pixels from a node that still count as on it.
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const withNeighbours = (node) => [node, ...node.ties.map((tie) => tie.other)];

export class Stage {
  camera = new Camera();
  scene = { nodes: [], byRank: [], edges: [], groups: [], hubs: [], byId: new Map(), isDeep: false };
  #layout = new Layout();
  #look = { selected: null, hovered: null, matches: null };
  #pulses = [];
  #aim = null; // Gives what to keep in view, until the person moves the camera.
  #movedAt = -Infinity;
  #isAwake = false;
  #isShown = false;

  /** No label is put under the `overlays`. */
  constructor(canvas, overlays) {
    Object.assign(this, { canvas, overlays, pen: canvas.getContext("2d"), palette: paletteOf(canvas) });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.palette = paletteOf(canvas);
      this.wake();
    });
    this.#measure();
    new ResizeObserver(() => {
      this.#measure();
      this.wake();
    }).observe(canvas);
    this.fit();
  }

  #measure() {
    Object.assign(this.camera, { width: this.canvas.clientWidth || 1, height: this.canvas.clientHeight || 1 });
  }

  show(scene, heat) {
    if (scene.isDeep !== this.scene.isDeep) {
      this.camera.raise(scene.isDeep);
      this.fit();
    }
    this.scene = scene;
    this.camera.distance = 1200 + 2.5 * Math.max(0, ...scene.hubs.map((hub) => Math.hypot(hub.x, hub.y)));
    this.#layout.take(scene, this.camera.width / this.camera.height, heat);
    this.wake();
  }

  /** By id: `selected` and `hovered`, and `matches`, a set. */
  mark(changes) {
    if (Object.entries(changes).every(([name, value]) => this.#look[name] === value)) return;
    Object.assign(this.#look, changes);
    this.wake();
  }

  /** Keeps these nodes in view, or all of them. */
  fit(ids) {
    this.#aim = () => {
      const { nodes, hubs, byId } = this.scene, some = (ids ?? []).flatMap((id) => byId.get(id) ?? []);
      const feet = hubs.flatMap(({ x, y, reach }) => [-0.7, 0.7].map((side) => ({ x, y: y + side * reach, z: 0 })));
      return [some.length ? some : [...nodes, ...hubs, ...feet]];
    };
    this.wake();
  }

  centre(id) {
    this.#aim = () => {
      const node = this.scene.byId.get(id);
      return node ? [withNeighbours(node), node] : [this.scene.nodes];
    };
    this.wake();
  }

  /** The person's own `pan`, `zoom` or `orbit`. */
  move(how, ...by) {
    if (how !== "orbit") this.#aim = null;
    this.camera[how](...by);
    this.#movedAt = performance.now();
    this.wake();
  }

  drag(node, right, down) {
    this.#aim = null;
    this.camera.shift(node, right, down, node.at.near);
    if (!stillness.matches) this.#layout.warm(0.12);
    this.wake();
  }

  nodeAt(x, y) {
    const off = ({ at, size }) => (at ? Math.hypot(at.x - x, at.y - y) - size : Infinity);
    return this.scene.nodes.filter((node) => off(node) < NEAR).sort((a, b) => off(a) - off(b))[0];
  }

  light(agent, ids) {
    const start = performance.now();
    this.#pulses.push(...ids.slice(0, MOST_PULSES / 3).map((id, place) => ({ id, agent, start: start + place * BETWEEN })));
    this.#pulses = this.#pulses.slice(-MOST_PULSES);
    this.wake();
  }

  wake() {
    if (this.#isAwake) return;
    this.#isAwake = true;
    this.canvas.dataset.state = "moving";
    requestAnimationFrame(() => this.#frame());
  }

  #frame() {
    const layout = this.#layout, isStill = stillness.matches, began = performance.now();
    const isHidden = () => (isStill ? layout.isMoving : !this.#isShown && layout.heat > UNSEEN);
    if (layout.isMoving) {
      do layout.step();
      while (isHidden() && performance.now() < began + SLICE);
    }
    let goesOn = layout.isMoving;
    if (!isHidden()) {
      if (this.#aim) this.camera.fit(...this.#aim());
      this.#pulses = this.#pulses.filter(({ start }) => began < start + PULSE);
      goesOn = this.camera.step(isStill || !this.#isShown) || goesOn || began < this.#movedAt + REST;
      this.#isShown ||= this.scene.nodes.length > 0;
      this.#paint(began, isStill, goesOn);
      goesOn ||= this.#pulses.length > 0;
    }
    this.#isAwake = false;
    if (goesOn) this.wake();
    else this.canvas.dataset.state = "settled";
  }

  #paint(time, isStill, isHurried) {
    const { canvas, camera, pen, scene } = this, sharp = Math.min(devicePixelRatio, 2);
    const [width, height] = [camera.width, camera.height].map((length) => Math.round(length * sharp));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(sharp, 0, 0, sharp, 0, 0);
    const node = (id) => scene.byId.get(id), { matches } = this.#look;
    const selected = node(this.#look.selected), hovered = node(this.#look.hovered);
    const pulses = this.#pulses
      .map(({ id, agent, start }) => ({ node: node(id), agent, progress: isStill ? 0.5 : (time - start) / PULSE }))
      .filter((pulse) => pulse.node && pulse.progress >= 0);
    const some = [...(selected ? withNeighbours(selected) : []), ...[...matches ?? []].map(node)];
    const stressed = selected || matches ? new Set([...some, hovered]) : null;
    const covered = this.overlays.map((one) =>
      ({ x: one.offsetLeft, y: one.offsetTop, width: one.offsetWidth, height: one.offsetHeight }));
    paint(pen, camera, this.palette, scene, { selected, hovered, stressed, pulses, covered, isHurried });
  }
}
