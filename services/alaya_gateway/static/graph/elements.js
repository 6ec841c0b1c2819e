// Small parts of the page. Words only ever go in as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const spoken = (name) => name.replaceAll("_", " ");

export function clock(time) {
  const date = new Date(time), isThisYear = date.getFullYear() === new Date().getFullYear();
  const parts = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  return date.toLocaleString("en-GB", { ...parts, ...(isThisYear ? { second: "2-digit" } : { year: "numeric" }) });
}

/** The mark that the canvas draws for a node; or with no node, a dot. */
export function shape(hue, node = { standing: "active" }) {
  const form = { draft: "hollow", locked: "ringed", active: "" }[node.standing] ?? (node.isCode ? "square" : "diamond");
  const mark = make("i", { className: `shape ${form}` });
  if (hue !== undefined) mark.style.setProperty("--hue", `var(--hue-${hue})`);
  return mark;
}

/** One line of a list: a mark, some words, and a note at the right. */
export const line = (mark, words, note) => [mark, make("bdi", { title: words }, words), note && make("small", {}, note)];

export const choice = (parts, onclick) => make("li", {}, make("button", { className: "item", onclick }, ...parts));

/** Replaces an element's children if they differ, and keeps the focus at the same place. */
export function refill(element, children) {
  const old = [...element.children];
  if (old.length === children.length && old.every((one, place) => one.isEqualNode(children[place]))) return;
  const controls = () => [...element.querySelectorAll("button, a, input")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...children);
  if (focused >= 0) (controls()[focused] ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}
