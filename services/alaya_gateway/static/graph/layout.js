// One force layout for both views. The flat one is the floor of the other, with z pointing up.

// Chosen by eye, at 60 and at 600 nodes. Lengths are pixels at a scale of 1.
const LENGTH = 52, PUSH = 80, APART = 1.5, REACH = 420, GAP = 10, DRAG = 0.6;
const COOLING = 0.975, COLD = 0.008;
const TURN = Math.PI * (3 - Math.sqrt(5)); // By the golden angle, a spiral covers a disc evenly.

const onSpiral = (place, step) => {
  const radius = step * Math.sqrt(place + 0.5);
  return { x: radius * Math.cos(place * TURN), y: radius * Math.sin(place * TURN), z: 0 };
};

function middleOf(nodes) {
  const mean = (axis) => nodes.reduce((sum, node) => sum + node[axis], 0) / nodes.length;
  return { x: mean("x"), y: mean("y"), z: mean("z") };
}

/** Gives each agent a place above the floor, with room for its memories around it. */
export function placeHubs(hubs) {
  for (const hub of hubs) hub.reach = 34 + 15 * Math.sqrt(hub.count);
  const widest = Math.max(0, ...hubs.map((hub) => hub.reach));
  const round = hubs.reduce((sum, hub) => sum + hub.reach + 34, 0);
  const radius = hubs.length > 1 ? Math.max(round / Math.PI * 1.35, widest * 1.5) : 0;
  let passed = 0;
  for (const hub of hubs) {
    const share = (hub.reach + 34) / round, angle = 2 * Math.PI * (passed + share / 2);
    passed += share;
    Object.assign(hub, { x: radius * Math.cos(angle), y: radius * Math.sin(angle), z: widest + 16 });
  }
}

export class Layout {
  heat = 0;
  #scene = { nodes: [], edges: [], groups: [] };
  #wide = 1;

  get isMoving() {
    return this.heat > COLD;
  }

  /** `wide` is the stage's width over its height. A node that is new starts beside a neighbour. */
  take(scene, wide, heat) {
    [this.#scene, this.#wide] = [scene, Math.min(Math.max(wide, 0.6), 2)];
    const seeds = new Map(scene.groups.map((group, place) => [group, onSpiral(place, 90)]));
    const placed = new Set(scene.nodes.filter((node) => "x" in node));
    scene.nodes.forEach((node, place) => {
      if (!placed.has(node)) {
        const near = node.ties.map((tie) => tie.other).find((other) => placed.has(other));
        const far = onSpiral(place + (scene.groups.length && scene.nodes.length), 26), off = onSpiral(place % 23, 7);
        const { x, y, z } = node.hub ?? near ?? seeds.get(node.group) ?? far;
        Object.assign(node, { x: x + off.x + far.x / 99, y: y + off.y, z, vx: 0, vy: 0, vz: 0 });
      }
      if (scene.isDeep && Math.abs(node.z) < 1) node.z = 60 * Math.sin(place * 7.3);
    });
    this.warm(placed.size < scene.nodes.length / 2 ? 1 : heat);
  }

  warm(heat) {
    this.heat = Math.max(this.heat, heat);
  }

  step() {
    this.#pull();
    this.#gather();
    this.#push();
    for (const node of this.#scene.nodes) {
      const kept = node.isHeld ? 0 : DRAG;
      node.x += node.vx *= kept;
      node.y += node.vy *= kept;
      node.z = this.#scene.isDeep ? node.z + (node.vz *= kept) : node.z * 0.85;
    }
    this.heat *= COOLING;
  }

  #pull() {
    for (const { source: a, target: b, weight } of this.#scene.edges) {
      const x = b.x - a.x, y = b.y - a.y, z = b.z - a.z, far = Math.hypot(x, y, z) || 1;
      const isAcross = this.#scene.isDeep ? a.hub !== b.hub : a.group !== b.group;
      // Clusters follow the edges. Agents and kinds do not, so their edges must give way.
      const isImposed = this.#scene.isDeep || a.group?.isCaptioned || b.group?.isCaptioned;
      const slack = !isAcross ? 1 : isImposed ? 0.015 : 0.22;
      const length = LENGTH + a.radius + b.radius;
      const firm = (0.35 + 0.5 * weight) * slack / Math.min(a.ties.length, b.ties.length);
      const force = (far - length) / far * firm * this.heat;
      const share = a.ties.length / (a.ties.length + b.ties.length);
      nudge(b, x, y, z, -force * share);
      nudge(a, x, y, z, force * (1 - share));
    }
  }

  #gather() {
    const { nodes, groups, isDeep } = this.#scene, heat = this.heat;
    const towards = (node, { x, y, z }, force) =>
      nudge(node, x - node.x, y - node.y, z - node.z, force * heat);
    if (isDeep) {
      const centre = { x: 0, y: 0, z: this.#scene.hubs[0]?.z ?? 0 };
      for (const node of nodes) {
        const { hub } = node, far = hub && Math.hypot(hub.x - node.x, hub.y - node.y, hub.z - node.z);
        if (hub) towards(node, hub, 0.6 * (1 - 0.55 * hub.reach / (far + 1))); // Onto a shell around it.
        else towards(node, centre, 0.02);
      }
      return;
    }
    for (const { members, isCaptioned } of groups) {
      const middle = middleOf(members);
      for (const node of members) towards(node, middle, isCaptioned ? 0.16 : 0.075);
    }
    for (const node of nodes) {
      // What is in no group is lighter, and so floats to the rim.
      const force = (node.group || !groups.length ? 0.05 : 0.042) * heat;
      node.vx -= node.x * force / this.#wide ** 0.6;
      node.vy -= node.y * force * this.#wide ** 0.6;
    }
  }

  // Every pair is looked at: at the bound on nodes, a tree would save less than it costs.
  #push() {
    const { nodes, groups, isDeep } = this.#scene, count = nodes.length;
    const column = (read) => Float64Array.from(nodes, read);
    const [xs, ys, zs, radii] = ["x", "y", "z", "radius"].map((name) => column((one) => one[name]));
    const sides = column((node) => (isDeep ? 0 : groups.indexOf(node.group)));
    const [fx, fy, fz] = [0, 1, 2].map(() => new Float64Array(count));
    const push = PUSH * this.heat * (isDeep ? 1.2 : 1), reach = (isDeep ? REACH / 3 : REACH) ** 2;
    for (let a = 0; a < count; a++) {
      for (let b = a + 1; b < count; b++) {
        const x = xs[b] - xs[a], y = ys[b] - ys[a], z = zs[b] - zs[a];
        const squared = x * x + y * y + z * z + 1;
        if (squared > reach) continue;
        const room = radii[a] + radii[b] + GAP;
        let force = (sides[a] === sides[b] ? push : push * APART) / squared;
        if (squared < room * room) force += 0.3 * (room / Math.sqrt(squared) - 1);
        fx[a] -= x * force; fy[a] -= y * force; fz[a] -= z * force;
        fx[b] += x * force; fy[b] += y * force; fz[b] += z * force;
      }
    }
    nodes.forEach((node, place) => nudge(node, fx[place], fy[place], fz[place], 1));
  }
}

function nudge(node, x, y, z, force) {
  node.vx += x * force;
  node.vy += y * force;
  node.vz += z * force;
}
