"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const numbers = (text) => text.split(" ").map(Number);
const graph = byId("graph"), details = byId("details"), find = byId("find");
const CLEARANCE = 3;
const LEGIBLE = 0.5; // Below this scale, edges' labels are only noise.
const SLIP = 4; // Pixels that a pointer may move, and still have clicked.

const nodes = all(".node").map((element) => {
  const [x, y, width, height] = numbers(element.dataset.box);
  return { element, x, y, width, height, edges: [] };
});
const labels = all(".label");
all(".edge").forEach((element, place) => {
  const [source, target, bend, along] = numbers(element.dataset.route);
  const edge = { element, label: labels[place], source: nodes[source], target: nodes[target], bend, along };
  for (const node of new Set([edge.source, edge.target])) node.edges.push(edge);
});

// The point in the middle of the window, and how many pixels a unit takes.
const view = { x: 0, y: 0, scale: 1 };
let chosen = null;

function look(change) {
  const { x, y, scale } = Object.assign(view, change);
  const width = graph.clientWidth / scale, height = graph.clientHeight / scale;
  graph.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  graph.classList.toggle("far", scale < LEGIBLE);
}

function fit() {
  const { x, y, width, height } = graph.getBBox();
  const scale = Math.min(graph.clientWidth / (width + 40), graph.clientHeight / (height + 40), 1.3);
  if (scale > 0) look({ x: x + width / 2, y: y + height / 2, scale });
}

function zoom(factor, clientX, clientY) {
  const at = new DOMPoint(clientX, clientY).matrixTransform(graph.getScreenCTM().inverse());
  const scale = Math.min(Math.max(view.scale * factor, 0.03), 4), kept = view.scale / scale;
  look({ x: at.x + (view.x - at.x) * kept, y: at.y + (view.y - at.y) * kept, scale });
}

function rim(node, towards) {
  const x = towards.x - node.x, y = towards.y - node.y;
  const out = Math.max(
    Math.abs(x) / (node.width / 2 + CLEARANCE), Math.abs(y) / (node.height / 2 + CLEARANCE), 1e-9);
  return { x: node.x + x / out, y: node.y + y / out };
}

// As routes.py draws it.
function curve({ source, target, bend }) {
  if (source === target) {
    const { x } = source, y = source.y - source.height / 2 - CLEARANCE;
    return [{ x: x - 16, y }, { x, y: y - bend }, { x: x + 16, y }];
  }
  const middle = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const x = target.x - source.x, y = target.y - source.y, aside = bend / (Math.hypot(x, y) || 1);
  const control = middle(source, target);
  control.x -= y * aside;
  control.y += x * aside;
  const start = rim(source, control), end = rim(target, control);
  return [start, bend ? control : middle(start, end), end];
}

function move(node, x, y) {
  node.element.setAttribute("transform", `translate(${(node.x += x)} ${(node.y += y)})`);
  for (const edge of node.edges) {
    const [a, b, c] = curve(edge), t = edge.along;
    edge.element.setAttribute("d", `M${a.x} ${a.y}Q${b.x} ${b.y} ${c.x} ${c.y}`);
    for (const axis of "xy") {
      edge.label.setAttribute(axis, (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * b[axis] + t * t * c[axis]);
    }
  }
}

function light(someNodes, someEdges = []) {
  graph.classList.toggle("narrowed", someNodes !== null);
  for (const element of all(".lit")) element.classList.remove("lit");
  for (const node of someNodes ?? []) node.element.classList.add("lit");
  for (const { element, label } of someEdges) for (const one of [element, label]) one.classList.add("lit");
}

function matching() {
  const words = find.value.trim().toLowerCase();
  return words ? nodes.filter((node) => node.element.dataset.name.toLowerCase().includes(words)) : null;
}

function lightAround(node) {
  if (node) light([node, ...node.edges.flatMap((edge) => [edge.source, edge.target])], node.edges);
  else light(matching());
}

function add(parent, tag, text) {
  return text && parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

function choose(node) {
  chosen?.element.classList.remove("chosen");
  chosen = node;
  lightAround(node);
  details.hidden = !node;
  if (!node) return;
  node.element.classList.add("chosen");
  details.classList.toggle("left", (node.x - view.x) * view.scale > graph.clientWidth / 8);
  details.replaceChildren();
  const { name, about, place, id } = node.element.dataset;
  add(details, "h2", name);
  add(details, "p", about);
  add(details, "p", place);
  add(details, "small", id);
  const groups = new Map();
  for (const edge of node.edges) {
    const { says } = edge.element.dataset, heading = edge.source === node ? `${says} →` : `← ${says}`;
    groups.set(heading, [...(groups.get(heading) ?? []), edge]);
  }
  for (const [heading, some] of groups) {
    add(details, "h3", heading);
    for (const edge of some) {
      const other = edge.source === node ? edge.target : edge.source, its = other.element.dataset;
      const button = add(details, "button", its.name || its.id);
      add(button, "small", edge.element.dataset.about);
      button.onclick = () => visit(other);
    }
  }
}

function visit(node) {
  look({ x: node.x, y: node.y, scale: Math.max(view.scale, 0.9) });
  choose(node);
}

const nodeAt = (event) => nodes.find((node) => node.element.contains(event.target)) ?? null;
const pointers = new Map();
let held = null, travelled = 0;

graph.onpointerdown = (event) => {
  if (event.button) return;
  pointers.set(event.pointerId, event);
  graph.setPointerCapture(event.pointerId);
  held = nodeAt(event);
  travelled = pointers.size > 1 ? Infinity : 0;
};
graph.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  pointers.set(event.pointerId, event);
  const x = event.clientX - last.clientX, y = event.clientY - last.clientY;
  const other = [...pointers.values()].find((one) => one !== event);
  travelled += Math.hypot(x, y);
  if (other) {
    const from = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    zoom(from(event) / from(last), other.clientX, other.clientY);
  } else if (held) move(held, x / view.scale, y / view.scale);
  else look({ x: view.x - x / view.scale, y: view.y - y / view.scale });
};
graph.onpointerup = (event) => pointers.delete(event.pointerId) && travelled < SLIP && choose(held);
graph.onpointercancel = (event) => pointers.delete(event.pointerId);
graph.onpointerover = (event) => chosen || pointers.size || lightAround(nodeAt(event));
graph.onpointerleave = () => lightAround(chosen);
graph.onkeydown = (event) => event.key === "Enter" && nodeAt(event) && visit(nodeAt(event));
graph.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX, event.clientY);
}, { passive: false });

find.oninput = () => choose(null);
find.onkeydown = (event) => {
  const found = matching();
  if (event.key === "Enter" && found?.length) visit(found[(found.indexOf(chosen) + 1) % found.length]);
};
document.onkeydown = (event) => event.key === "Escape" && choose(null);
byId("fit").onclick = fit;
byId("theme").onclick = () => {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
};
window.onresize = () => look({});
fit();
