// Deciding from the keyboard. Each decision is sent at once, in order, and can be undone.

import { call } from "./api.js";
import { refuse } from "./forms.js";
import { bind } from "./keys.js";
import { refresh } from "./live.js";
import * as queue from "./queue.js";
import { complain, outcome, toast } from "./toasts.js";

// The latest last: the calls that take it back, and the item to return to. It lasts as the tab does.
const KEPT = `alaya-undo ${document.documentElement.dataset.base}`;
const undoable = JSON.parse(sessionStorage.getItem(KEPT) ?? "[]");
const NAMED = 48; // Characters of an item, in a toast.
let sending = Promise.resolve();
let undoing = 0;

const offers = (does) => queue.card()?.querySelector(`[data-does="${does}"]`);
const isLive = () => queue.card() && !queue.card().classList.contains("gone");
const chosen = () => (queue.picked.size ? [...queue.picked] : isLive() ? [queue.card().dataset.item] : []);
const named = (ids) => {
  const text = document.querySelector(`#row-${ids[0]} bdi`).textContent.replaceAll("`", "");
  return ids.length > 1 ? `${ids.length} items` : `“${text.slice(0, NAMED)}${text.length > NAMED ? "…" : ""}”`;
};
const misfit = () => queue.card() && toast("That key does not apply to this item. Its buttons show those that do.");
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
    sessionStorage.setItem(KEPT, JSON.stringify(undoable.slice(-20)));
    await refresh().catch(complain);
    queue.settled(ids, back);
    document.dispatchEvent(new Event("refreshed"));
  });
}

const targets = (verdict) => (queue.picked.size || offers(verdict) ? chosen() : []);

function decide(verdict, { ids = targets(verdict), name = ids.length && named(ids), reason, failed = complain } = {}) {
  if (!ids.length) return misfit();
  const done = verdict === "accept" ? "Accepted" : "Rejected";
  send(ids, async () => {
    const { decided, refused } = await call("review.decide", { verdict, ids, reason });
    if (refused.length) {
      const more = refused.length > 1 ? ` ${refused.length - 1} more were refused too.` : "";
      const { code, message, hint } = refused[0];
      failed(new Error(`${message} ${code === "ALREADY_DECIDED" ? "Nothing was changed." : hint}${more}`));
    }
    const disputed = decided.filter((one) => one.conflicts_with.length).length;
    const many = `${done} ${decided.length} of ${name}.${disputed ? ` Now in dispute: ${disputed}.` : ""}`;
    const said = decided.length && (ids.length > 1 ? many : outcome(`${done} ${name}`, decided[0]));
    return { said, undo: reopening(decided.map((one) => one.id).reverse()) };
  }, failed);
}

function settle(does, section) {
  if (!isLive() || !offers(does)) return misfit();
  section ??= queue.card().querySelector("[data-dispute]");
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
      const waits = "Your wording waits for another reviewer. Until they accept it, this item stays too.";
      return { said: reply.review_id ? waits : outcome("Reworded.", reply), undo: twin || kind === "lock" ? [] : [["revert", { id }]] };
    }, failed);
  });
}

function assign() {
  const { item: id, deadline, assignee } = queue.card().dataset;
  const to = (person) => ["review.assign", { id, person: person || null, deadline: deadline || null }];
  ask("assign", "", (person, failed) =>
    send([], async () => {
      await call(...to(person));
      return { said: `Assigned to ${person || "nobody"}.`, undo: [to(assignee)], show: id };
    }, failed),
  );
}

function each(operation, said, undo) {
  const ids = chosen();
  if (!ids.length || !(offers("defer") || offers("resume") || queue.picked.size)) return misfit();
  const name = named(ids);
  send(ids, async () => {
    const done = [];
    for (const id of ids) await call(operation, { id }).then(() => done.push(id), complain);
    return { said: done.length && `${said} ${name}`, undo: undo(done) };
  });
}

const actions = {
  accept: () => (offers("erase") && !queue.picked.size ? offers("erase").click() : decide("accept")),
  reject: () => decide("reject"),
  explain: () => {
    const ids = targets("reject");
    if (!ids.length) return misfit();
    const name = named(ids);
    ask("explain", "", (reason, failed) => decide("reject", { ids, name, reason, failed }));
  },
  edit: () => (offers("edit") ? edit() : misfit()),
  assign: () => (offers("assign") ? assign() : misfit()),
  resume: () => each("review.undo", "Brought back", (ids) => ids.map((id) => ["review.defer", { id }])),
  defer: () => (offers("resume") ? actions.resume() : each("review.defer", "Deferred for a week:", reopening)),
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
