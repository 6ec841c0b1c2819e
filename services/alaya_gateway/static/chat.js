// The conversation, which is held here and sent with each message.

import { call, load, url } from "./api.js";
import { fields } from "./forms.js";
import { alertOf, complain } from "./toasts.js";

const TURNS = 12; // The server reads no more.

const [talk, form, afresh] = ["talk", "asking", "afresh"].map((id) => document.getElementById(id));
const field = form.elements.message;
let conversation;

function begin() {
  const session = crypto.getRandomValues(new Uint32Array(2)).join("-");
  conversation = { session, history: [], carried_ids: [] };
  talk.replaceChildren();
  form.ariaBusy = null;
  afresh.hidden = true;
}

function failure(error) {
  const alert = alertOf(error);
  alert.dataset.failed = "";
  return alert;
}

async function ask(message) {
  const [own, exchange] = [conversation, document.getElementById("exchange").content.firstElementChild.cloneNode(true)];
  exchange.querySelector(".asked").textContent = message;
  talk.append(exchange);
  exchange.scrollIntoView({ block: "nearest" });
  [form.ariaBusy, afresh.hidden, field.value] = ["true", false, ""];

  const reply = await load(url("chat"), { message, ...own }).then((page) => page.querySelector(".reply, .alert"), failure);
  if (own !== conversation) return;
  exchange.querySelector(".thinking").replaceWith(reply);
  exchange.scrollIntoView({ block: "start" });
  form.ariaBusy = null;
  if (!reply.matches(".reply:not([data-failed])")) {
    field.value ||= message; // So that it can be sent again.
    return;
  }
  const answer = reply.querySelector(".answer");
  own.history.push({ role: "user", text: message });
  if (answer) {
    own.history.push({ role: "assistant", text: answer.textContent });
    own.carried_ids = [...reply.querySelectorAll("[data-used]")].map((one) => one.dataset.used);
  }
  own.history = own.history.slice(-TURNS);
}

/** Ends the question of whether a draft is kept. */
function settle(choice, words) {
  choice.closest("li").querySelector("[data-fate]").textContent = words;
  choice.remove();
  field.focus({ preventScroll: true });
}

async function keep(choice) {
  const { standing } = await call("remember", fields(choice));
  choice.nextElementSibling.hidden = standing !== "draft";
  settle(choice, standing === "draft" ? "Kept as a draft that only you can see." : "It is remembered already.");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.ariaBusy !== "true" && field.value.trim()) ask(field.value.trim());
});
field.addEventListener("keydown", ({ key }) => key === "Escape" && field.blur());
afresh.addEventListener("click", () => (begin(), field.focus()));
talk.addEventListener("reset", ({ target }) => target.ariaBusy === "true" || settle(target, "Discarded. Nothing was kept."));
talk.addEventListener("submit", async (event) => {
  const choice = event.target;
  event.preventDefault();
  if (choice.ariaBusy === "true") return;
  choice.ariaBusy = "true";
  await keep(choice).catch(complain);
  choice.ariaBusy = null;
});

begin();
