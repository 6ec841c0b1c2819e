// From the layout's space to the canvas, and back.

const SMALLEST = 0.08, LARGEST = 6, CLOSEST_FIT = 1.7;
const EASE = 0.16; // Of the way that is left, in each frame.
const FLAT = { yaw: 0, tilt: 0 }, RAISED = { yaw: -0.4, tilt: 0.86 };

const within = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  width = 1;
  height = 1;
  distance = 1600; // From the eye to what it looks at.
  now = { x: 0, y: 0, z: 0, scale: 1, ...FLAT };
  #goal = { ...this.now };

  /** `near` is how much larger than at the centre a thing there looks. */
  project({ x, y, z }, view = this.now) {
    const cos = Math.cos(view.yaw), sin = Math.sin(view.yaw);
    const across = (x - view.x) * cos - (y - view.y) * sin;
    const along = (x - view.x) * sin + (y - view.y) * cos, up = z - view.z;
    const forward = along * Math.sin(view.tilt) + up * Math.cos(view.tilt);
    const near = this.distance / Math.max(this.distance - forward, this.distance / 4);
    const down = along * Math.cos(view.tilt) - up * Math.sin(view.tilt), size = near * view.scale;
    return { x: this.width / 2 + across * size, y: this.height / 2 + down * size, near };
  }

  /** Moves a point so that it shifts by these pixels on the canvas. */
  shift(point, right, down, near = 1) {
    const { yaw, tilt, scale } = this.now, size = scale * near;
    const across = right / size, along = down / size * Math.cos(tilt);
    point.x += across * Math.cos(yaw) + along * Math.sin(yaw);
    point.y += along * Math.cos(yaw) - across * Math.sin(yaw);
    point.z -= down / size * Math.sin(tilt);
  }

  pan(right, down) {
    for (const view of [this.now, this.#goal]) this.shift(view, -right, -down);
  }

  /** What is at that place on the canvas stays there. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const right = x - this.width / 2, down = y - this.height / 2;
    this.shift(this.now, right, down);
    this.now.scale = within(this.now.scale * factor, SMALLEST, LARGEST);
    this.shift(this.now, -right, -down);
    const { yaw, tilt } = this.#goal;
    this.#goal = { ...this.now, yaw, tilt };
  }

  orbit(right, down) {
    const { yaw, tilt } = this.now;
    const turned = { yaw: yaw - right / 180, tilt: within(tilt - down / 240, 0.1, 1.5) };
    for (const view of [this.now, this.#goal]) Object.assign(view, turned);
  }

  raise(isDeep) {
    this.now.yaw %= 2 * Math.PI;
    Object.assign(this.#goal, isDeep ? RAISED : FLAT);
  }

  /** Aims to show all of these, with `centre` in the middle if there is one. */
  fit(points, centre) {
    if (!points.length) return;
    const span = (values) => [Math.min(...values), Math.max(...values)];
    const middle = (axis) => span(points.map((one) => one[axis])).reduce((a, b) => a + b) / 2;
    const { x, y, z } = centre ?? { x: middle("x"), y: middle("y"), z: middle("z") };
    const view = { ...this.#goal, x, y, z, scale: 1 };
    const seen = points.map((point) => this.project(point, view));
    const room = (axis, length, margin) => {
      const reach = Math.max(1, ...seen.map((one) => Math.abs(one[axis] - length / 2)));
      return Math.max(length / 2 - margin, length / 4) / reach;
    };
    const scale = Math.min(room("x", this.width, this.width / 12), room("y", this.height, 52));
    this.#goal = { ...view, scale: within(scale, SMALLEST, CLOSEST_FIT) };
  }

  /** Says whether it has further to go. */
  step(atOnce) {
    const isOff = (name) => Math.abs(this.#goal[name] - this.now[name]) > (name[1] ? 0.001 : 0.2);
    const names = Object.keys(this.now), goesOn = !atOnce && names.some(isOff);
    for (const name of names) this.now[name] += (this.#goal[name] - this.now[name]) * (goesOn ? EASE : 1);
    return goesOn;
  }
}
