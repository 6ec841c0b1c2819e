// Drawing one frame. Colours come from the style sheet, so they follow the theme.

import { Room } from "./labels.js";
import { HUES } from "./scene.js";

const TAU = 2 * Math.PI;
const DIM = 0.16;
const LIT_LABELS = 3;
const HURRIED_EDGES = 700; // While the picture moves, only the strongest are drawn. Edges are most of a frame's cost.
const WIDTHS = { stated: 1, linked: 1.6, learned: 6 }; // Pixels, for a weight of 1.
const INKS = { stated: ["edge", 0.42], linked: ["edge", 0.85], learned: ["accent", 0.5] };

export function paletteOf(element) {
  const style = getComputedStyle(element), read = (name) => style.getPropertyValue(`--${name}`).trim();
  const names = ["card", "ink", "quiet", "line", "edge", "accent", "danger", "warn", "glow"];
  const hues = Array.from({ length: HUES }, (_, hue) => read(`hue-${hue}`));
  return { ...Object.fromEntries(names.map((name) => [name, read(name)])), hues, font: style.fontFamily };
}

/** `look` has what is selected, hovered and stressed, and the pulses. Nodes gain `at` and `size`. */
export function paint(pen, camera, palette, scene, look) {
  const zoom = Math.min(camera.now.scale ** 0.6, 1.9), frame = { pen, camera, palette, scene, look, zoom };
  for (const one of [...scene.nodes, ...scene.hubs]) {
    one.at = camera.project(one);
    one.size = Math.max(one.radius * zoom * one.at.near, 2);
  }
  pen.clearRect(0, 0, camera.width, camera.height);
  pen.lineJoin = "round";
  (scene.isDeep ? paintFloor : paintGroups)(frame);
  paintEdges(frame);
  const inOrder = scene.isDeep ? scene.nodes.toSorted((a, b) => a.at.near - b.at.near) : scene.nodes;
  for (const node of inOrder) paintNode(frame, node);
  for (const pulse of look.pulses) paintPulse(frame, pulse);
  paintWords(frame);
}

const colourOf = (palette, group) => palette.hues[group?.hue] ?? palette.edge;
const isFaded = ({ stressed }, node) => stressed && !stressed.has(node);

function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TAU);
}

function stroke(pen, colour, alpha, width) {
  pen.strokeStyle = colour;
  pen.globalAlpha = alpha;
  pen.lineWidth = width;
  pen.stroke();
}

function fill(pen, colour, alpha) {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fill();
}

/** The convex hull, clockwise on the canvas, by Andrew's method. */
function hull(points) {
  const half = (sorted) => {
    const kept = [];
    for (const c of sorted) {
      for (let a, b; kept.length > 1; kept.pop()) {
        [a, b] = kept.slice(-2);
        if ((b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x)) break;
      }
      kept.push(c);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a.x - b.x || a.y - b.y);
  return [...half(sorted), ...half(sorted.reverse())];
}

function paintGroups({ pen, palette, scene, look, zoom }) {
  const way = (from, to) => Math.atan2(to.y - from.y, to.x - from.x) - TAU / 4;
  for (const group of scene.groups) {
    const corners = hull(group.members.map((node) => node.at));
    pen.beginPath();
    corners.forEach((at, place) => {
      const after = corners[(place + 1) % corners.length];
      pen.arc(at.x, at.y, 21 * zoom, way(corners.at(place - 1), at), way(at, after));
    });
    pen.closePath();
    fill(pen, colourOf(palette, group), look.stressed ? 0.035 : 0.085);
  }
}

function paintFloor({ pen, camera, palette, scene }) {
  const ring = ({ x, y }, radius) => {
    pen.beginPath();
    for (let step = 0; step < 72; step++) {
      const angle = step * TAU / 72;
      const at = camera.project({ x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle), z: 0 });
      pen.lineTo(at.x, at.y);
    }
    pen.closePath();
  };
  const reach = Math.max(0, ...scene.hubs.map((hub) => Math.hypot(hub.x, hub.y) + hub.reach));
  for (const share of [0.25, 0.5, 0.75, 1, 1.25]) {
    ring({ x: 0, y: 0 }, reach * share);
    stroke(pen, palette.line, 1.2 - share * 0.6, 1);
  }
  for (const hub of scene.hubs) {
    const colour = colourOf(palette, hub), foot = camera.project({ x: hub.x, y: hub.y, z: 0 });
    ring(hub, hub.reach * 0.7);
    fill(pen, colour, 0.08);
    stroke(pen, colour, 0.3, 1);
    pen.beginPath();
    for (const { x, y } of [foot, hub.at]) pen.lineTo(x, y);
    stroke(pen, colour, 0.35, 1);
    const { x, y, near } = hub.at, radius = hub.reach * camera.now.scale * near * 1.1;
    hub.caption = y < camera.height / 2 ? { x, y: y - radius * 0.75 - 12 } : { x: foot.x, y: foot.y + 8 };
    const haze = pen.createRadialGradient(x, y, 0, x, y, radius);
    haze.addColorStop(0, colour);
    haze.addColorStop(1, `${colour}00`);
    circle(pen, hub.at, radius);
    fill(pen, haze, 0.26);
    circle(pen, hub.at, 3);
    fill(pen, colour, 0.7);
  }
}

function paintEdges({ pen, palette, scene, look, zoom }) {
  const focus = look.hovered ?? look.selected, across = scene.isDeep ? 0.35 : 0.6;
  const edges = look.isHurried ? scene.edges.slice(0, HURRIED_EDGES) : scene.edges;
  for (const { source, target, kind, weight, isOpposed } of edges) {
    const [ink, usual] = isOpposed ? ["danger", 0.9] : INKS[kind];
    const isOwn = source === focus || target === focus;
    const isDim = !isOwn && (isFaded(look, source) || isFaded(look, target));
    const isAcross = scene.isDeep ? source.hub !== target.hub : source.group !== target.group;
    const alpha = isOwn ? 0.95 : usual * (isDim ? DIM : isAcross && !isOpposed ? across : 1);
    const width = Math.max((0.3 + weight * WIDTHS[kind]) * Math.min(zoom, 1.3), 0.5);
    if (isOpposed) pen.setLineDash([5, 4]);
    pen.beginPath();
    pen.moveTo(source.at.x, source.at.y);
    pen.lineTo(target.at.x, target.at.y);
    stroke(pen, palette[ink], alpha, width);
    if (isOpposed) pen.setLineDash([]);
    const hasWay = kind === "linked" ? !isOpposed : kind === "stated" && isOwn;
    if (hasWay && !isDim && (isOwn || zoom > 0.75)) {
      arrow(pen, source.at, target.at, target.size + (target === focus ? 8 : 2), 5 + width);
      fill(pen, palette[ink], alpha);
    }
  }
}

function arrow(pen, from, to, short, length) {
  const angle = Math.atan2(from.y - to.y, from.x - to.x);
  const x = to.x + short * Math.cos(angle), y = to.y + short * Math.sin(angle);
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [angle - 0.45, angle + 0.45]) {
    pen.lineTo(x + length * Math.cos(side), y + length * Math.sin(side));
  }
}

function paintNode({ pen, palette, scene, look }, node) {
  const { at, size } = node, colour = scene.groups.length ? colourOf(palette, node.group) : palette.hues[0];
  const alpha = isFaded(look, node) ? DIM : Math.min(at.near ** 2.5, 1);
  if (node.standing) {
    circle(pen, at, size);
  } else {
    pen.beginPath();
    const corners = node.isCode ? [[-1, -1], [1, -1], [1, 1], [-1, 1]] : [[0, -1.4], [1.4, 0], [0, 1.4], [-1.4, 0]];
    for (const [x, y] of corners) pen.lineTo(at.x + x * size * 0.85, at.y + y * size * 0.85);
    pen.closePath();
  }
  const isHollow = node.standing === "draft";
  if (!isHollow && size > 4.5) stroke(pen, palette.card, alpha, 2.5);
  fill(pen, isHollow ? palette.card : colour, isHollow ? 1 : alpha);
  if (isHollow) stroke(pen, colour, alpha, 1.6);
  const ring = (away, ink, width) => {
    circle(pen, at, size + away);
    stroke(pen, ink, alpha, width);
  };
  if (node.standing === "locked" || node.stale) ring(3, node.stale ? palette.warn : colour, 1.4);
  if (node === look.selected || node === look.hovered) ring(6.5, palette.ink, node === look.selected ? 2 : 1);
}

/** A memory flares, and a spark runs from it to the agent that was given it. */
function paintPulse({ pen, camera, palette, scene }, { node, agent, progress }) {
  const left = Math.min(3 * (1 - progress), 1), hub = scene.hubs.find((one) => one.name === agent);
  circle(pen, node.at, node.size + 4 + 14 * Math.sqrt(progress));
  fill(pen, palette.glow, 0.3 * (1 - progress));
  circle(pen, node.at, node.size + 0.5);
  fill(pen, palette.glow, left);
  if (!hub) return;
  const lift = Math.hypot(hub.x - node.x, hub.y - node.y) * 1.1 + 30;
  const along = (share) => {
    const [x, y, z] = ["x", "y", "z"].map((axis) => node[axis] + (hub[axis] - node[axis]) * share);
    return camera.project({ x, y, z: z + lift * share * (1 - share) });
  };
  const reached = 1 - (1 - Math.min(progress * 2, 1)) ** 2;
  pen.beginPath();
  for (let step = 0; step <= 24; step++) {
    const { x, y } = along(reached * step / 24);
    pen.lineTo(x, y);
  }
  stroke(pen, palette.glow, 0.8 * left, 1.6);
  circle(pen, along(reached), 3.2);
  fill(pen, palette.glow, left);
}

function paintWords({ pen, camera, palette, scene, look }) {
  const room = new Room(camera.width, camera.height);
  const isSeen = ({ at }) => at.x > 0 && at.y > 0 && at.x < camera.width && at.y < camera.height;
  const nodes = scene.byRank.filter((node) => isSeen(node) && !isFaded(look, node));
  for (const box of look.covered) room.take(box, 2);
  for (const { at, size } of nodes) {
    room.take({ x: at.x - size, y: at.y - size, width: 2 * size, height: 2 * size }, 1);
  }
  pen.textBaseline = "middle";
  const captions = scene.isDeep ? scene.hubs : scene.groups.filter((group) => group.isCaptioned);
  for (const one of captions) paintCaption(pen, palette, room, one);

  const lit = look.pulses.slice(0, LIT_LABELS).map((pulse) => pulse.node);
  const first = new Set([look.hovered, look.selected, ...lit].filter((node) => node && isSeen(node)));
  const leads = new Set(scene.groups.map((group) => group.lead).filter((node) => nodes.includes(node)));
  let left = room.allowance * (scene.isDeep && !look.stressed ? 0.5 : 1);
  for (const node of new Set([...first, ...leads, ...nodes])) {
    if (left <= 0) break;
    const isFocus = node === look.hovered || node === look.selected, isBold = isFocus || !node.standing;
    const text = (isFocus || camera.now.scale > 2.2) && camera.width > 600 ? node.longLabel : node.label;
    const font = `${isBold ? 600 : 400} ${isBold ? 12 : 11.5}px ${palette.font}`;
    if (node.measured?.[0] !== font + text) {
      pen.font = font;
      node.measured = [font + text, pen.measureText(text).width];
    }
    const mayCover = first.has(node) || (leads.has(node) && !node.standing);
    const leansLeft = node.ties.reduce((sum, { other }) => sum + Math.sign(other.at.x - node.at.x), 0) > 0;
    const box = room.beside(node.at, node.size + (isFocus ? 6 : 2), node.measured[1], { mayCover, leansLeft });
    if (!box) continue;
    left -= 1;
    Object.assign(pen, { font, globalAlpha: 0.9, strokeStyle: palette.card, lineWidth: 3.5 });
    pen.strokeText(text, box.x, box.y + box.height / 2);
    Object.assign(pen, { globalAlpha: 1, fillStyle: isBold || look.stressed ? palette.ink : palette.quiet });
    pen.fillText(text, box.x, box.y + box.height / 2);
  }
}

/** An agent's name is on the outer side of its memories, and a group's is above it. */
function paintCaption(pen, palette, room, one) {
  pen.font = `600 12px ${palette.font}`;
  const width = pen.measureText(one.label).width + 18, points = one.members?.map((node) => node.at);
  const x = one.caption?.x ?? points.reduce((sum, at) => sum + at.x, 0) / points.length;
  const y = one.caption?.y ?? Math.min(...points.map((at) => at.y)) - 24;
  const box = room.claim({ x: x - width / 2, y: y - 11, width, height: 22 });
  if (!box) return;
  pen.beginPath();
  pen.roundRect(box.x, box.y, width, box.height, 11);
  fill(pen, palette.card, 0.94);
  stroke(pen, colourOf(palette, one), 1, 1.5);
  pen.fillStyle = palette.ink;
  pen.fillText(one.label, box.x + 9, box.y + box.height / 2 + 0.5);
}
