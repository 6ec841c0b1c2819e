// What every page of the Inspector does.

import { post, url } from "./api.js";
import { serveForms } from "./forms.js";
import { bind } from "./keys.js";
import { follow, refresh } from "./live.js";
import { complain, showCarried } from "./toasts.js";

serveForms();
showCarried();
follow();

function step(by) {
  const links = [...document.querySelectorAll("main a.words, main a.quoted")];
  links[Math.max(links.indexOf(document.activeElement) + by, 0)]?.focus();
}

bind({ j: () => step(1), k: () => step(-1) }, ["j", "k"]);
bind({
  "?": () => document.getElementById("keys").showModal(),
  "/": () => {
    const field = document.querySelector("[data-search]");
    if (field) field.focus();
    else location.assign(`${url("memories")}#words`);
  },
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  if (target.closest("#sign-out")) post(url("sign-out")).then(() => location.reload(), complain);
});

// On a narrow screen the menu scrolls sideways.
const current = document.querySelector(".side [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;

// The server writes times, so it is told this browser's zone.
const minutes = -new Date().getTimezoneOffset();
if (String(minutes) !== document.documentElement.dataset.zone) {
  post(url("zone"), { minutes }).then(() => refresh(), complain);
}
