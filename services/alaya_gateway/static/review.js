// Deciding from the keyboard. Each decision is sent at once, in order, and can be undone.

import { call } from "./api.js";
import { refuse } from "./forms.js";
import { bind } from "./keys.js";
import { refresh } from "./live.js";
import * as queue from "./queue.js";
import { complain, outcome, toast } from "./toasts.js";

const undoable = []; // The latest last: the calls that take it back, and the item to return to.
let sending = Promise.resolve();
let undoing = 0;

const offers = (does) => queue.card()?.querySelector(`[data-does="${does}"]`);
const isLive = () => queue.card() && !queue.card().classList.contains("gone");
const chosen = () => (queue.picked.size ? [...queue.picked] : isLive() ? [queue.card().dataset.item] : []);
const reopening = (ids) => ids.map((id) => ["review.undo", { id }]);

/** `work` returns what to say, and the calls that undo it: none, if nothing can. The items leave
 * the list meanwhile. */
function send(ids, work, failed = complain) {
  if (ids.length) queue.leave(ids);
  sending = sending.then(async () => {
    let back;
    try {
      const { said, undo, show } = await work();
      if (said && undo) undoable.push({ undo, id: ids[0] ?? show });
      if (said) toast(said, { action: undo?.length ? { label: "Undo", run: actions.undo } : null });
      back = show;
    } catch (error) {
      failed(error);
    }
    await refresh().catch(complain);
    queue.settled(ids, back);
    document.dispatchEvent(new Event("refreshed"));
  });
}

const targets = (verdict) => (queue.picked.size || offers(verdict) ? chosen() : []);

function decide(verdict, ids = targets(verdict), reason = null, failed = complain) {
  if (!ids.length) return;
  const done = verdict === "accept" ? "Accepted" : "Rejected";
  send(ids, async () => {
    const { decided, refused } = await call("review.decide", { verdict, ids, reason });
    if (refused.length) {
      const more = refused.length > 1 ? ` ${refused.length - 1} more were refused too.` : "";
      const { code, message, hint } = refused[0];
      failed(new Error(`${message} ${code === "ALREADY_DECIDED" ? "Nothing was changed." : hint}${more}`));
    }
    const said = decided.length > 1 ? `${done} ${decided.length}.` : decided.length && outcome(`${done}.`, decided[0]);
    return { said, undo: reopening(decided.map((one) => one.id).reverse()) };
  }, failed);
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
  explain: () => {
    const ids = targets("reject");
    if (ids.length) ask("explain", "", (reason, failed) => decide("reject", ids, reason, failed));
  },
  edit: () => offers("edit") && edit(),
  assign: () => offers("assign") && assign(),
  resume: () => each("review.undo", "Back in the queue.", (ids) => ids.map((id) => ["review.defer", { id }])),
  defer: () => (offers("resume") ? actions.resume() : each("review.defer", "Deferred for a week.", reopening)),
  clear: () => queue.pick([...queue.picked], false),
  undo,
};

function undo() {
  undoing++;
  send([], async () => {
    const last = undoable.pop();
    if (!last?.undo.length) return { said: last ? "That cannot be undone here." : "There is nothing to undo." };
    let done = 0;
    for (const [operation, body] of last.undo) {
      await call(operation, body).then(() => done++, (error) => {
        if (error.code !== "UNAVAILABLE") return complain(error);
        undoable.push(last); // For another try.
        throw error;
      });
    }
    return { said: done && "Undone.", show: last.id };
  });
  sending = sending.then(() => undoing--);
}

/** A key that was pressed for one item must not reach another that has just taken its place. */
const heeded = (run) => () =>
  undoing || queue.isUnread() ? toast("The item changed just then, so that key did nothing.") : run();

bind(
  {
    j: () => queue.move(1),
    k: () => queue.move(-1),
    ArrowDown: () => queue.move(1),
    ArrowUp: () => queue.move(-1),
    a: heeded(actions.accept),
    r: heeded(actions.reject),
    R: heeded(actions.explain),
    e: heeded(actions.edit),
    d: heeded(actions.defer),
    t: actions.assign,
    u: actions.undo,
    1: heeded(() => settle("this")),
    2: heeded(() => settle("other")),
    3: heeded(() => settle("both")),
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
