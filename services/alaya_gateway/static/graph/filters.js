// The filters. Their choices are the values that the loaded nodes have.

import { byId, line, make, refill, spoken } from "./elements.js";
import { FACETS } from "./scene.js";

const TITLES = { standing: "Standing", kind: "Kind", author: "Stated by" };
const EDGES = { stated: "Names", linked: "Links and conflicts", learned: "Learned from use" };

export class Filters {
  hidden = new Set(); // Each is "FACET VALUE".
  floor = 0;
  limit = Number(byId("limit").value);

  /** `changed` is told whether the limit has. */
  constructor(changed) {
    const read = () => {
      const limit = this.limit;
      [this.floor, this.limit] = ["floor", "limit"].map((id) => Number(byId(id).value));
      const active = this.hidden.size + (this.floor > 0);
      Object.assign(byId("filtering"), { hidden: !active, textContent: active });
      byId("floor-shown").textContent = this.floor;
      changed(limit !== this.limit);
    };
    byId("filters").addEventListener("input", ({ target }) => {
      if (target.type === "checkbox") this.hidden[target.checked ? "delete" : "add"](target.value);
      read();
    });
    byId("filters").addEventListener("reset", () => {
      this.hidden.clear();
      setTimeout(read); // The fields are reset after this event.
    });
  }

  offer(nodes) {
    const box = (facet, value, words, note) => {
      const key = `${facet} ${value}`;
      const input = make("input", { type: "checkbox", value: key, defaultChecked: true, checked: !this.hidden.has(key) });
      return make("label", { className: "check" }, ...line(input, words, note));
    };
    const set = (title, boxes) => make("fieldset", {}, make("legend", {}, title), ...boxes);
    const sets = Object.entries(FACETS).map(([facet, of]) => {
      const found = [...Map.groupBy(nodes.filter(of), of)].sort(([a], [b]) => a.localeCompare(b));
      const boxes = found.map(([value, some]) => box(facet, value, facet === "author" ? value : spoken(value), String(some.length)));
      return boxes.length ? set(TITLES[facet], boxes) : [];
    });
    refill(byId("facets"), [...sets.flat(), set("Edges", Object.entries(EDGES).map((edge) => box("edge", ...edge)))]);
  }
}
