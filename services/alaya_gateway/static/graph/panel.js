// The side panel: all that the canvas shows, in words, and within reach of the keyboard.

import { url } from "../api.js";
import { byId, choice, clock, count, line, make, refill, shape, spoken } from "./elements.js";

const GROUPS = 5, TIES = 60;
const TONES = { active: "good", draft: "warn", locked: "lock" };

const sortOf = (node) => spoken(node.standing ? node.kind : node.type);
const lineOf = (node, note) => line(shape(node.group?.hue, node), node.name, note);

export class Panel {
  #list = byId("nodes");
  #listed = [];
  #groups = [];
  #selected;

  /** `actions` has `select`, `visit`, `expand`, `hover` and `stress`. */
  constructor(actions) {
    this.actions = actions;
    const idAt = ({ target }) => target.closest("[role=option]")?.dataset.id;
    this.#list.addEventListener("click", (event) => idAt(event) && actions.visit(idAt(event)));
    this.#list.addEventListener("pointerover", (event) => actions.hover(idAt(event)));
    this.#list.addEventListener("pointerleave", () => actions.hover());
    this.#list.addEventListener("keydown", (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity }[event.key];
      if (by) this.step(by);
      else if (event.key === "Enter" && this.#selected) actions.expand(this.#selected);
      else return;
      event.preventDefault();
    });
  }

  step(by) {
    const place = this.#listed.findIndex((node) => node.id === this.#selected) + by;
    const node = this.#listed[Math.min(Math.max(place, 0), this.#listed.length - 1)];
    if (node) this.actions.visit(node.id);
  }

  /** With `matches`, only those are listed, in their order. */
  list(scene, matches) {
    this.#listed = matches ? [...matches].flatMap((id) => scene.byId.get(id) ?? []) : scene.byRank;
    byId("nodes-title").textContent = matches ? count(this.#listed.length, "match", "matches") : count(this.#listed.length, "node");
    this.#list.hidden = !this.#listed.length;
    refill(this.#list, this.#listed.map((node, place) => {
      const note = node.standing && node.standing !== "active" ? node.standing : sortOf(node);
      const option = make("div", { className: "item", role: "option", id: `node-${place}` }, ...lineOf(node, note));
      option.dataset.id = node.id;
      return option;
    }));
  }

  groups(scene, title) {
    this.#groups = scene.groups;
    const shown = scene.groups.slice(0, scene.groups[0]?.isCaptioned ? undefined : GROUPS);
    const more = shown.length < scene.groups.length ? `, the largest of ${scene.groups.length}` : "";
    byId("groups-title").textContent = shown.length ? title + more : `${title}: none`;
    refill(byId("groups"), shown.map((group, place) => choice(
      line(shape(group.hue), group.name, String(group.members.length)),
      () => this.actions.stress(this.#groups[place].members.map((node) => node.id)),
    )));
  }

  show(node) {
    const isNew = node?.id !== this.#selected, hadFocus = byId("detail").contains(document.activeElement);
    this.#selected = node?.id;
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const option = this.#list.children[this.#listed.indexOf(node)];
    option?.setAttribute("aria-selected", "true");
    if (option) this.#list.setAttribute("aria-activedescendant", option.id);
    else this.#list.removeAttribute("aria-activedescendant");
    if (option && isNew) this.#reveal(option);
    byId("detail").hidden = !node;
    byId("overview").hidden = Boolean(node);
    refill(byId("detail"), node ? this.#detail(node) : []);
    if (isNew) byId("detail").scrollTop = 0;
    if (isNew && hadFocus) (node ? byId("detail") : this.#list).focus({ preventScroll: true });
  }

  // Not `scrollIntoView`, which on a narrow screen would take the canvas out of sight.
  #reveal(option) {
    const own = option.getBoundingClientRect(), room = this.#list.getBoundingClientRect();
    this.#list.scrollTop += Math.min(own.top - room.top, 0) + Math.max(own.bottom - room.bottom, 0);
  }

  #detail(node) {
    const badge = (word, tone = "") => word && make("span", { className: `badge ${tone}` }, word);
    const facts = Object.entries({
      "Stated by": node.author,
      Stated: node.created_at && clock(node.created_at),
      Used: node.standing && (node.uses ? count(node.uses, "time") : "Not yet"),
      "Last used": node.last_used_at && clock(node.last_used_at),
      Kind: !node.standing && node.kind,
      Where: node.place,
    }).filter(([, value]) => value);
    const close = { className: "plain", ariaLabel: "Select nothing", onclick: () => this.actions.select() };
    const parts = [
      make("header", {},
        make("div", { className: "meta" }, badge(node.standing, TONES[node.standing]), badge(node.stale && "stale", "warn"), sortOf(node)),
        make("button", close, "×")),
      make("h2", {}, make("bdi", {}, node.name)),
      make("div", { className: "buttons" },
        node.standing && make("a", { id: "open", className: "button primary", href: url("memories", node.id) }, "Open memory"),
        make("button", { onclick: () => this.actions.expand(this.#selected) }, "Expand")),
      facts.length > 0 && make("dl", { className: "facts" },
        ...facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, make("bdi", {}, value))])),
      ...this.#ties(node),
    ];
    return parts.filter(Boolean);
  }

  #ties(node) {
    const strongest = node.ties.toSorted((a, b) => b.edge.weight - a.edge.weight).slice(0, TIES);
    const title = ({ edge }) => {
      const isOwn = edge.source === node || edge.isOpposed || edge.predicate === "used_with";
      return isOwn ? `${spoken(edge.predicate)} …` : `… ${spoken(edge.predicate)} this`;
    };
    return [...Map.groupBy(strongest, title)].map(([words, ties]) => make("section", {},
      make("h3", {}, words),
      make("ul", {}, ...ties.map(({ edge, other }) => {
        const row = choice(lineOf(other, edge.weight.toFixed(2)), () => this.actions.visit(other.id));
        row.dataset.id = other.id;
        return row;
      }))));
  }
}
