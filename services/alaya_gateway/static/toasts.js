// Telling the person what happened.

const SECONDS = { good: 6, bad: 10 };
const CARRIED = "alaya-toast";

/** Puts Alaya's words in an element, with what they have in backticks set as code. */
export function write(element, words) {
  const parts = words.split("`").map((textContent, number) =>
    number % 2 ? Object.assign(document.createElement("code"), { textContent }) : textContent,
  );
  element.replaceChildren(...parts);
  return element;
}

/** A refusal, to put in a page. */
export const alertOf = (error) =>
  write(Object.assign(document.createElement("p"), { className: "alert", role: "alert" }), error.message);

/** It takes the place of the last one, unless that told of a refusal. `action` is a button. */
export function toast(words, { tone = "good", action } = {}) {
  const [box, toasts] = [document.createElement("div"), document.getElementById("toasts")];
  box.className = `toast ${tone}`;
  box.append(write(document.createElement("span"), words));
  if (action) {
    const button = Object.assign(document.createElement("button"), { textContent: action.label });
    button.addEventListener("click", action.run, { once: true });
    box.append(button);
  }
  toasts.replaceChildren(...[...toasts.querySelectorAll(".bad")].slice(-1), box);
  setTimeout(() => box.remove(), SECONDS[tone] * 1000);
}

export const complain = (error) => toast(error.message, { tone: "bad" });

/** For the page that comes next. */
export const carry = (words) => sessionStorage.setItem(CARRIED, words);

export function showCarried() {
  const words = sessionStorage.getItem(CARRIED);
  sessionStorage.removeItem(CARRIED);
  if (words) toast(words);
}

/** `said` is what was asked for. The reply tells whether the policy let it happen at once. */
export function outcome(said, reply) {
  const waits = reply.review_id || reply.waiting > 0;
  const more = reply.approvals_needed;
  const disputes = reply.conflicts_with?.length;
  let first = waits ? "It waits in the review queue, as the policy asks." : said;
  if (reply.verdict === "pending") {
    first = more ? `Approved. It needs ${more} more.` : "It opposes a lock, and waits until that is settled.";
  }
  return [
    first,
    disputes && `It is in dispute with ${disputes === 1 ? "another memory" : `${disputes} memories`}.`,
    reply.masked?.length && `Masked: ${reply.masked.join(", ")}.`,
  ].filter(Boolean).join(" ");
}
