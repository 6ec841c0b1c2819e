// Where the reviewer is in the queue, and what they have selected. It outlasts each refresh.

import { call } from "./api.js";
import { write } from "./toasts.js";

const GLANCE = 1000; // Milliseconds.

const all = (selector) => [...document.querySelectorAll(selector)];
const rows = () => all(".queue li:not([hidden])");
const rowOf = (id) => document.querySelector(`.queue li[data-item="${CSS.escape(id)}"]`);
const cardOf = (id) => document.querySelector(`article[data-item="${CSS.escape(id)}"]`);

export const picked = new Set();
const leaving = new Set(); // Decided here. The server may not have answered yet.
let current = null; // Its id, row and card, which are kept if it leaves the queue under the reviewer.
let wanted = location.hash.slice(1);
let unreadUntil = 0;

export const card = () => current?.card;
const words = () => card()?.querySelector(".statement, .sides").textContent;

/** The words before the reviewer have only just changed, and not by their own doing. */
export const isUnread = () => performance.now() < unreadUntil;

export function show(id) {
  all(".triage .gone").forEach((one) => one.dataset.item !== id && one.remove());
  const row = rows().find((one) => one.dataset.item === id) ?? rows()[0];
  const hadFocus = document.activeElement.closest(".triage");
  const isMoved = row?.dataset.item !== current?.id;
  current = row && { id: row.dataset.item, row, card: cardOf(row.dataset.item), place: rows().indexOf(row) };
  all(".queue li").forEach((one) => {
    one.classList.toggle("current", one === row);
    one.querySelector("a").ariaCurrent = one === row ? "true" : null;
  });
  all(".cards article").forEach((one) => (one.hidden = one !== card()));
  history.replaceState(null, "", current ? `#${current.id}` : location.pathname + location.search);
  if (!row || !isMoved) return;
  row.scrollIntoView({ block: "nearest" });
  if (hadFocus || document.activeElement === document.body) row.querySelector("a").focus({ preventScroll: true });
}

export function move(step) {
  const next = rows()[rows().indexOf(current?.row) + step];
  if (next) show(next.dataset.item);
  else if (!leaving.size && !picked.size) document.querySelector(`.pager [rel="${step > 0 ? "next" : "prev"}"]`)?.click();
}

/** At once, so that the next key finds the next item. */
export function leave(ids) {
  const after = rows().slice(rows().indexOf(current?.row));
  const next = [...after, ...rows().reverse()].find((one) => !ids.includes(one.dataset.item));
  ids.forEach((id) => (leaving.add(id), picked.delete(id)));
  draw();
  show(next?.dataset.item);
}

/** The server has answered. Whatever still waits is listed again; `id` is then gone to. */
export function settled(ids, id) {
  ids.forEach((one) => leaving.delete(one));
  if (id) wanted = id;
}

export function pick(ids, isPicked) {
  for (const id of ids) {
    if (isPicked && rowOf(id)?.querySelector("input")) picked.add(id);
    else picked.delete(id);
  }
  draw();
}

/** Less the reviewer's own, which they could not accept. */
export const listed = () => rows().filter((one) => !("yours" in one.dataset)).map((one) => one.dataset.item);

function draw() {
  for (const row of all(".queue li")) {
    row.hidden = leaving.has(row.dataset.item);
    const box = row.querySelector("input");
    if (box) box.checked = picked.has(row.dataset.item);
  }
  document.getElementById("batch").hidden = !picked.size;
  document.getElementById("picked").textContent = `${picked.size} selected`;
}

/** Somebody else has decided it. It stays in view, or a key would decide one that was never read. */
async function haunt({ id, row, card, place }) {
  const [list, cards] = [".queue ul", ".cards"].map((one) => document.querySelector(one));
  list.insertBefore(row, rows()[place] ?? null);
  cards.append(card);
  if (card.classList.contains("gone")) return;
  [row, card].forEach((one) => one.classList.add("gone"));
  row.querySelector("label")?.remove();
  const note = Object.assign(document.createElement("p"), { className: "note", role: "status" });
  card.querySelector("footer").replaceChildren(note);
  const how = await call("review.show", { id }).then(
    (item) => (item.deferred_until ? "It has been deferred." : "It still waits, further on in the queue."),
    (error) => error.words,
  );
  write(note, `${how} Go on with \`j\`.`);
}

let scrolled = [0, 0];
const scrolling = () => [document.querySelector(".queue"), card()?.querySelector(".body")];

function restore() {
  [...picked].filter((id) => !rowOf(id)).forEach((id) => picked.delete(id));
  draw();
  const id = wanted && rowOf(wanted) ? wanted : current?.id;
  wanted = null;
  if (current && id === current.id && !rowOf(id) && !leaving.has(id)) haunt(current);
  const [isSame, before] = [id === current?.id, words()];
  show(id);
  if (isSame && words() !== before) unreadUntil = performance.now() + GLANCE;
  scrolling().forEach((one, number) => one && isSame && (one.scrollTop = scrolled[number]));
}

document.addEventListener("scroll", () => (scrolled = scrolling().map((one) => one?.scrollTop ?? 0)), true);
document.addEventListener("refreshed", restore);
addEventListener("hashchange", () => show(location.hash.slice(1)));
restore();
unreadUntil = 0;
