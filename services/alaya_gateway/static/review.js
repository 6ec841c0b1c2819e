// Deciding from the keyboard. Each decision is sent at once, in order, and can be undone.

import { call } from "./api.js";
import { refuse } from "./forms.js";
import { bind } from "./keys.js";
import { refresh } from "./live.js";
import * as queue from "./queue.js";
import { complain, outcome, toast } from "./toasts.js";

const undoable = []; // The latest last: the calls that take it back, and the item to return to.
let sending = Promise.resolve();

const offers = (does) => queue.card()?.querySelector(`[data-does="${does}"]`);
const isLive = () => queue.card() && !queue.card().classList.contains("gone");
const chosen = () => (queue.picked.size ? [...queue.picked] : isLive() ? [queue.card().dataset.item] : []);
const reopening = (ids) => ids.map((id) => ["review.undo", { id }]);

/** `work` returns what to say, and the calls that undo it. The items leave the list meanwhile. */
function send(ids, work, failed = complain) {
  if (ids.length) queue.leave(ids);
  sending = sending.then(async () => {
    let back;
    try {
      const { said, undo = [], show } = await work();
      if (undo.length) undoable.push({ undo, id: ids[0] ?? show });
      if (said) toast(said, { action: undo.length ? { label: "Undo", run: actions.undo } : null });
      back = show;
    } catch (error) {
      failed(error);
    }
    await refresh().catch(complain);
    queue.settled(ids, back);
    document.dispatchEvent(new Event("refreshed"));
  });
}

function decide(verdict, reason) {
  const ids = chosen();
  if (!ids.length || !(queue.picked.size || offers(verdict))) return;
  const done = verdict === "accept" ? "Accepted" : "Rejected";
  send(ids, async () => {
    const { decided, refused } = await call("review.decide", { verdict, ids, reason });
    if (refused.length) {
      const more = refused.length > 1 ? ` ${refused.length - 1} more were refused too.` : "";
      const { code, message, hint } = refused[0];
      complain(new Error(`${message} ${code === "ALREADY_DECIDED" ? "Nothing was changed." : hint}${more}`));
    }
    const said = decided.length > 1 ? `${done} ${decided.length}.` : decided.length && outcome(`${done}.`, decided[0]);
    return { said, undo: reopening(decided.map((one) => one.id).reverse()) };
  });
}

function settle(does, section = queue.card()?.querySelector("[data-dispute]")) {
  if (!isLive() || !section?.querySelector("button")) return;
  const { item, object, kind } = queue.card().dataset;
  const { dispute, rival } = section.dataset;
  const stays = does === "both" && kind !== "dispute";
  send(stays ? [] : [item], async () => {
    const reply = await call("review.settle", { id: dispute, keep: { this: object, other: rival, both: "both" }[does] });
    const said = { this: "Kept this one.", other: "Kept the other.", both: "Both stand." }[does];
    return { said: outcome(said, reply), undo: reopening([dispute]), show: stays && item };
  });
}

/** Opens a dialog, which stays open if what was typed is refused. */
function ask(id, words, then) {
  const dialog = document.getElementById(id);
  const form = dialog.querySelector("form");
  form.querySelector(".alert")?.remove();
  form.words.value = words;
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    then(form.words.value.trim(), (error) => (dialog.showModal(), refuse(form, error)));
  };
  dialog.showModal();
}

function edit() {
  const { item, object, kind } = queue.card().dataset;
  const before = queue.card().querySelector(".statement").textContent;
  ask("edit", before, (text, failed) => {
    if (text === before.trim()) return toast("Those are the same words, so nothing was changed.");
    send([item], async () => {
      let reply = await call("supersede", { object_id: object, text });
      const { object_id: id, duplicate_of: twin } = reply;
      if (id === object) return { said: "That says the same, so nothing was changed.", show: item };
      if (kind === "lock") reply = await call("lock", { object_id: id }); // New words alone would not bind.
      return { said: outcome("Reworded.", reply), undo: twin || kind === "lock" ? [] : [["revert", { id }]] };
    }, failed);
  });
}

function assign() {
  const { item, deadline } = queue.card().dataset;
  ask("assign", "", (person, failed) =>
    send([], async () => {
      await call("review.assign", { id: item, person: person || null, deadline: deadline || null });
      return { said: person ? `Assigned to ${person}.` : "It is nobody's again." };
    }, failed),
  );
}

function each(operation, said, undo) {
  const ids = chosen();
  if (!ids.length) return;
  send(ids, async () => {
    const done = [];
    for (const id of ids) await call(operation, { id }).then(() => done.push(id), complain);
    return { said: done.length && said, undo: undo(done) };
  });
}

const actions = {
  accept: () => (offers("erase") && !queue.picked.size ? offers("erase").click() : decide("accept")),
  reject: () => decide("reject"),
  explain: () => (queue.picked.size || offers("reject")) && ask("explain", "", (reason) => decide("reject", reason)),
  edit: () => offers("edit") && edit(),
  assign: () => offers("assign") && assign(),
  resume: () => each("review.undo", "Back in the queue.", () => []),
  defer: () => (offers("resume") ? actions.resume() : each("review.defer", "Deferred for a week.", reopening)),
  clear: () => queue.pick([...queue.picked], false),
  undo: () =>
    send([], async () => {
      if (!undoable.length) return { said: "There is nothing to undo." };
      const { undo, id } = undoable.pop();
      let done = 0;
      for (const [operation, body] of undo) await call(operation, body).then(() => done++, complain);
      return { said: done && "Undone.", show: id };
    }),
};

bind(
  {
    j: () => queue.move(1),
    k: () => queue.move(-1),
    ArrowDown: () => queue.move(1),
    ArrowUp: () => queue.move(-1),
    a: actions.accept,
    r: actions.reject,
    R: actions.explain,
    e: actions.edit,
    d: actions.defer,
    t: actions.assign,
    u: actions.undo,
    1: () => settle("this"),
    2: () => settle("other"),
    3: () => settle("both"),
    o: () => offers("open")?.click(),
    x: () => isLive() && queue.pick([queue.card().dataset.item], !queue.picked.has(queue.card().dataset.item)),
    X: () => queue.pick(queue.listed(), !queue.picked.size),
    Escape: actions.clear,
  },
  ["j", "k", "ArrowDown", "ArrowUp"],
);

document.addEventListener("click", ({ target }) => {
  const does = target.closest("button[data-does]")?.dataset.does;
  if (does) actions[does] ? actions[does]() : settle(does, target.closest("[data-dispute]"));
});
document.addEventListener("change", ({ target }) => {
  if (target.matches(".queue input")) queue.pick([target.closest("li").dataset.item], target.checked);
});
