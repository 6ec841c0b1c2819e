// Which names are written, and where: the most telling first, and none over another or over a node.

const CELL = 4; // Pixels. What is taken is kept in a grid, so a label costs the same among any number.
const LINE = 14, AWAY = 5;
const AREA = 17_000; // Of the canvas for each label, in square pixels. With more it reads as noise.

export function shortened(text, most) {
  const letters = [...text.replace(/\s+/g, " ").trim()];
  if (letters.length <= most) return letters.join("");
  const start = letters.slice(0, most).join(""), space = start.lastIndexOf(" ");
  return `${(space > most * 0.6 ? start.slice(0, space) : start).replace(/[,.;:]$/, "")}…`;
}

export class Room {
  constructor(width, height) {
    Object.assign(this, { width, height, across: Math.ceil(width / CELL) + 1 });
    this.cells = new Uint8Array(this.across * (Math.ceil(height / CELL) + 1));
    this.allowance = Math.round(width * height / AREA);
  }

  #rows({ x, y, width, height }) {
    const cell = (at, most) => Math.floor(Math.min(Math.max(at, 0), most) / CELL), rows = [];
    const left = cell(x, this.width), right = cell(x + width, this.width) + 1;
    for (let row = cell(y, this.height); row <= cell(y + height, this.height); row++) {
      rows.push([row * this.across + left, row * this.across + right]);
    }
    return rows;
  }

  /** `by` is 1 for a node, which a label that matters may cover, and 2 for words. */
  take(box, by) {
    for (const [from, to] of this.#rows(box)) {
      for (let at = from; at < to; at++) this.cells[at] |= by;
    }
  }

  #isFree(box, of) {
    const { x, y, width, height } = box;
    if (x < 2 || y < 2 || x + width > this.width - 2 || y + height > this.height - 2) return false;
    return this.#rows(box).every(([from, to]) => {
      for (let at = from; at < to; at++) if (this.cells[at] & of) return false;
      return true;
    });
  }

  /** That box, or one just above or below it, wherever there are no words yet; or nothing. */
  claim(wanted) {
    const boxes = [0, -1, 1].map((step) => ({ ...wanted, y: wanted.y + step * (wanted.height + 6) }));
    const box = boxes.find((one) => this.#isFree(one, 2));
    if (box) this.take(box, 2);
    return box;
  }

  /** A free box of that width beside a circle, which is then taken; or nothing. */
  beside({ x, y }, radius, width, { mayCover, leansLeft }) {
    const off = radius + AWAY, sides = [[x + off, y - LINE / 2], [x - off - width, y - LINE / 2]];
    const boxes = [
      ...(leansLeft ? sides.reverse() : sides),
      [x - width / 2, y + off], [x - width / 2, y - off - LINE],
    ].map(([x, y]) => ({ x, y, width, height: LINE }));
    const free = (of) => boxes.find((box) => this.#isFree(box, of));
    const box = free(3) ?? (mayCover ? free(2) : undefined);
    if (box) this.take({ ...box, x: box.x - 3, width: width + 6 }, 2);
    return box;
  }
}
