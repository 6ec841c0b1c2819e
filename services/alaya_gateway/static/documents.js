// Uploading files one at a time, and taking an upload back.

import { call } from "./api.js";
import { bind } from "./keys.js";
import { complain, write } from "./toasts.js";

const [drop, files, classify, panel, template] = ["drop", "files", "classify", "uploads", "upload"].map((id) =>
  document.getElementById(id),
);
const { base, csrf } = document.documentElement.dataset;
const KEPT = `alaya-uploads ${base}`;
const TONES = { stored: "good", refused: "bad" };
const LINES = 5;

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentences = (...some) => some.filter(Boolean).join(" ");

// They outlast a visit to Review, so that Undo does; but not the sign-in.
const kept = JSON.parse(sessionStorage.getItem(KEPT));
const uploads = kept?.csrf === csrf ? kept.uploads : [];
const keep = () =>
  sessionStorage.setItem(KEPT, JSON.stringify({ csrf, uploads: uploads.filter((one) => one.state !== "waiting") }));

/** Adds its row, and gives a function that changes it. */
function list(upload) {
  const row = template.content.firstElementChild.cloneNode(true);
  const [name, badge, outcome, note, review, undo] = [".name", ".badge", ".outcome", ".note", "a", "button"].map(
    (selector) => row.querySelector(selector),
  );
  const change = (changes) => {
    Object.assign(upload, changes);
    name.textContent = upload.name;
    Object.assign(badge, { textContent: upload.state, className: `badge ${TONES[upload.state] ?? ""}` });
    write(outcome, upload.words ?? "");
    write(note, upload.warning ?? "").hidden = !upload.warning;
    review.hidden = !upload.review;
    if (undo) Object.assign(undo, { hidden: !upload.id, ariaLabel: `Undo ${upload.name}` });
    keep();
  };
  undo?.addEventListener("click", async () => {
    undo.disabled = true;
    await call("undo", { import_id: upload.id }).then((reply) => change(undone(reply)), complain);
    undo.disabled = false;
    (undo.hidden ? document.getElementById("choose") : undo).focus();
  });
  change({});
  panel.querySelector("ul").prepend(row);
  panel.hidden = false;
  return change;
}

function stored({ import_id, imported, skipped, unreadable, tasks, masked }, asked) {
  const lines = unreadable.slice(0, LINES).join(", ") + (unreadable.length > LINES ? ", …" : "");
  return {
    state: imported ? "stored" : "nothing new",
    id: import_id,
    review: tasks > 0,
    words: sentences(
      imported && `${count(imported, "passage")} stored.`,
      skipped && `${count(skipped, "passage")} skipped, as already stored or forgotten.`,
      tasks && "Drafts will come to Review once an agent or a model has read it.",
    ),
    warning: sentences(
      masked.length && `Masked: ${masked.join(", ")}.`,
      unreadable.length &&
        `Left out ${count(unreadable.length, "passage")} in another encoding, at line ${lines}. Save the file as UTF-8, and upload it again.`,
      asked && imported && !tasks && "No drafts will come, since Settings has neither agents nor a model reading here.",
    ),
  };
}

function undone({ evidence, drafts, retracted, waiting, kept }) {
  return {
    state: "undone",
    id: null,
    review: waiting > 0,
    warning: null,
    words: sentences(
      `Forgot ${count(evidence, "passage")}${drafts ? ` and ${count(drafts, "draft")}` : ""}.`,
      retracted && `Retracted ${count(retracted, "accepted draft")}.`,
      waiting && `Sent ${count(waiting, "retraction")} to Review.`,
      kept.length && `Kept ${kept.length}, as locked or also said elsewhere.`,
    ),
  };
}

/** The bytes go as they are, since the server reads encodings as `alaya import` does. */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("It cannot be read. For a folder, use `alaya import FOLDER`."));
    reader.readAsDataURL(file);
  });
}

async function send(file, asked) {
  const limit = Number(drop.dataset.limit);
  if (file.size > limit) {
    const sizes = `It is ${count(file.size, "byte")}, and the limit is ${limit.toLocaleString("en")}.`;
    throw new Error(`${sizes} Split it, or use \`alaya import FILE\`, which takes any size.`);
  }
  const body = { name: file.name, base64: await base64Of(file), classify: asked };
  return stored(await call("import.document", body), asked);
}

let line = Promise.resolve();

function take(chosen) {
  const asked = classify.checked;
  for (const file of chosen) {
    uploads.push({ name: file.name, state: "waiting" });
    const change = list(uploads.at(-1));
    line = line.then(() => send(file, asked)).then(change, (error) => change({ state: "refused", words: error.message }));
  }
}

uploads.forEach(list);
bind({ u: () => files.click() });
document.getElementById("choose").addEventListener("click", () => files.click());
files.addEventListener("change", () => {
  take(files.files);
  files.value = ""; // Or choosing the same file again would be no change.
});

// Anywhere on the page, since a browser leaves it for a file that misses.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files);
  });
}
addEventListener("beforeunload", (event) => {
  if (uploads.some((one) => one.state === "waiting")) event.preventDefault();
});
