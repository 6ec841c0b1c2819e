// Single keys, which do nothing while the person is typing or a dialog is open.

const bound = new Map();
let isGoing = false;

/** By `event.key`. A key that is held down repeats only if it is one of `repeating`. */
export function bind(actions, repeating = []) {
  for (const [key, run] of Object.entries(actions)) bound.set(key, [run, repeating.includes(key)]);
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const wasGoing = isGoing;
  isGoing = event.key === "g" && !wasGoing;
  if (wasGoing) return document.querySelector(`[data-go="${CSS.escape(event.key)}"]`)?.click();
  const [run, repeats] = bound.get(event.key) ?? [];
  if (!run) return;
  event.preventDefault();
  if (repeats || !event.repeat) run(event);
});
