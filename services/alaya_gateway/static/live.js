// Keeping a page up to date, by asking for it again and swapping what has changed.

import { call, load } from "./api.js";
import { write } from "./toasts.js";

const PULSE = 1500; // Milliseconds.
const ANYWAY = 20; // Pulses. Counts and ages change with no event in the feed.

const served = new WeakMap(); // Each region's markup as it came, before any script touched it.
const regions = (page) => [...page.querySelectorAll("[data-live][id]")];
const remember = (page) => regions(page).forEach((one) => served.set(one, one.outerHTML));
const isTyping = (region) =>
  region.querySelector("dialog[open]") ||
  (region.contains(document.activeElement) && document.activeElement.matches("input:not([type=checkbox]), textarea, select")) ||
  (!getSelection().isCollapsed && region.contains(getSelection().anchorNode));
let [asked, shown] = [0, 0]; // Refreshes, by number. They may be answered out of order.

const isEdited = (field) =>
  field.options
    ? field.selectedIndex !== Math.max([...field.options].findIndex((one) => one.defaultSelected), 0)
    : field.matches("input, textarea") &&
      (["checkbox", "radio"].includes(field.type) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
const forms = (region) => [...region.querySelectorAll("form[data-op]:not(dialog form)")];
const shape = (form) => JSON.stringify([form.dataset.op, ...[...form.elements].map((one) => ("json" in one.dataset ? one.value : one.name))]);

/** A form that has been edited and not sent is carried over. */
function swap(old, region) {
  for (const form of forms(old).filter((one) => [...one.elements].some(isEdited))) {
    forms(region).find((one) => shape(one) === shape(form))?.replaceWith(form);
  }
  old.replaceWith(region);
}

/** Only the regions marked `data-live`; or with `whole`, the whole page. It fires `refreshed`.
 * Once it returns, the page is no older than the call. */
export async function refresh({ whole = false } = {}) {
  const number = ++asked;
  const page = await load(location.href);
  if (number < shown && !whole) return;
  if (!page.getElementById("main")) return location.reload(); // It is no longer signed in.
  if (!whole && page.querySelector("[data-retry]")) return;
  shown = Math.max(shown, number);
  const focused = document.activeElement?.id;
  remember(page);
  const fresh = regions(page).filter((one) => !(whole && one.closest("main")));
  for (const region of whole ? [...fresh, page.getElementById("main")] : fresh) {
    const old = document.getElementById(region.id);
    const isSame = served.has(region) && served.get(region) === served.get(old);
    if (old && !isSame && (whole || !isTyping(old))) swap(old, region);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("refreshed"));
}

async function pulse(last, count) {
  const outage = document.getElementById("outage");
  let now = last;
  try {
    if (document.querySelector("[data-retry]")) {
      if (count % 2 && !(await load(location.href)).querySelector("[data-retry]")) location.reload();
    } else if (!document.hidden) {
      const status = await call("feed", { limit: 1 });
      now = status.next;
      outage.hidden = true;
      const isDue = count % ANYWAY === 0 || document.querySelector("[data-awaits]");
      if (now !== last || isDue) await refresh();
    }
  } catch (error) {
    write(outage, `${error.message} Until then, this page is not kept up to date.`).hidden = false;
    if (error.code === "UNAUTHENTICATED") return;
    now = null;
  }
  setTimeout(pulse, PULSE, now, count + 1);
}

export function follow() {
  remember(document);
  setTimeout(pulse, PULSE, null, 1);
}
