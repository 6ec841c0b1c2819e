// A form with `data-op` calls that operation with its fields. One with `data-posts` posts them to
// that page, and shows the page's answer in the element that `data-into` names.

import { call, load } from "./api.js";
import { refresh } from "./live.js";
import { alertOf, carry, complain, outcome, toast } from "./toasts.js";

/** Blank fields are left out. `data-json` is spread, and `data-list` gathers a list. */
export function fields(form, submitter) {
  const body = {};
  for (const field of form.elements) {
    const { name, type, value, checked } = field;
    if ("json" in field.dataset) Object.assign(body, JSON.parse(value));
    else if (!name || field.disabled || (type === "submit" && field !== submitter)) continue;
    else if ("list" in field.dataset) {
      const some = type === "checkbox" ? [checked && value] : value.split(",").map((one) => one.trim());
      body[name] = [...(body[name] ?? []), ...some.filter(Boolean)];
    } else if (type === "checkbox") body[name] = checked;
    else if (value.trim() && (type !== "radio" || checked)) {
      body[name] = type === "number" ? Number(value) : value;
    }
  }
  return body;
}

/** In a dialog, where a toast would be behind it; and what was typed is kept. */
export function refuse(form, error) {
  if (!form.closest("dialog[open]")) return complain(error);
  form.querySelector(".alert")?.remove();
  form.lastElementChild.before(alertOf(error));
}

async function ask(form) {
  const { posts, into } = form.dataset;
  const page = await load(posts, fields(form));
  const answer = page.getElementById(into)?.childNodes ?? page.querySelectorAll("main .alert");
  document.getElementById(into).replaceChildren(...answer);
}

async function submit(form, submitter) {
  if (form.dataset.posts) return ask(form);
  const { op, said, then } = { ...form.dataset, ...submitter?.dataset };
  const reply = await call(op, fields(form, submitter));
  form.closest("dialog")?.close();
  const words = outcome(said ?? "Done.", reply);
  const next = then?.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(reply[name] ?? "\0"));
  if (next && !next.includes("%00")) {
    carry(words);
    location.assign(next);
  } else {
    toast(words);
    form.reset();
    await refresh({ whole: true }).catch(complain);
    document.dispatchEvent(new CustomEvent("called", { detail: { op, reply } }));
  }
}

export function serveForms() {
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.dataset.op && !form.dataset.posts) return;
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    await submit(form, event.submitter).catch((error) => refuse(form, error));
    form.ariaBusy = null;
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".filters select")) target.form.requestSubmit();
  });
  document.addEventListener("keydown", (event) => {
    const isSending = event.key === "Enter" && !event.isComposing && !event.shiftKey;
    if (isSending && event.target.matches("dialog textarea, textarea[data-sends]")) {
      event.preventDefault();
      event.target.form.requestSubmit();
    }
  });
}
