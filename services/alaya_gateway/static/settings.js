// What the settings' forms do besides being sent.

import { call } from "./api.js";
import { complain, toast } from "./toasts.js";

// A form with unsaved changes says so by its button.
document.addEventListener("input", ({ target }) => target.form?.querySelector("footer button")?.classList.add("primary"));

document.addEventListener("change", ({ target }) => {
  const fills = JSON.parse(target.selectedOptions?.[0]?.dataset.fills ?? "{}");
  for (const [name, value] of Object.entries(fills)) target.form.elements[name].value = value;
});

async function count() {
  const { changed, kinds } = await call("privacy.scan", { dry_run: true });
  if (!changed) return toast("Today’s terms change nothing that is stored.");
  const each = Object.entries(kinds).map(([kind, texts]) => `${kind.replace("_", " ")} in ${texts.toLocaleString()}`);
  const texts = `${changed.toLocaleString()} ${changed === 1 ? "text" : "texts"} would be masked`;
  document.getElementById("scanned").textContent = `${[texts, each.join(", ")].filter(Boolean).join(": ")}.`;
  document.getElementById("masking").showModal();
}

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "scan" || target.parentElement.ariaBusy === "true") return;
  target.parentElement.ariaBusy = "true";
  await count().catch(complain);
  target.parentElement.ariaBusy = null;
});
