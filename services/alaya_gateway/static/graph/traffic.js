// Following deliveries, so that what an agent is given lights up.

import { call } from "../api.js";
import { byId, choice, clock, count, line, refill } from "./elements.js";

const EVERY = 1500; // Milliseconds.
const ASKED = 12, LISTED = 3;

export class Traffic {
  agents = [];
  #known = null; // Null until the first answer, and after a look at the past: none of that is news.
  #until;

  /** `light` shows a delivery. `changed` is called when `agents` has. */
  constructor(light, changed) {
    Object.assign(this, { light, changed });
  }

  async follow() {
    // The frame tells of an outage, and this goes on when it is over.
    if (!document.hidden && !this.#until) await this.look().catch(() => {});
    setTimeout(() => this.follow(), EVERY);
  }

  async look(until) {
    this.#until = until;
    const { deliveries } = await call("deliveries", { limit: ASKED, until });
    if (until !== this.#until) return;
    const news = until || !this.#known ? [] : deliveries.filter((one) => !this.#known.has(one.delivery_id));
    this.#known = until ? null : new Set(deliveries.map((one) => one.delivery_id));
    const agents = [...new Set(deliveries.map((one) => one.agent))].sort();
    if (String(agents) !== String(this.agents)) {
      this.agents = agents;
      this.changed();
    }
    refill(byId("deliveries"), deliveries.slice(0, LISTED).map((one) => {
      const parts = line(null, `${one.agent} got ${one.object_ids.length}`, clock(one.time));
      const row = choice(parts, () => this.light(one));
      row.firstChild.title = `Light up ${count(one.object_ids.length, "memory", "memories")}`;
      row.dataset.id = one.delivery_id;
      return row;
    }));
    byId("undelivered").hidden = deliveries.length > 0;
    byId("following").hidden = Boolean(until);
    for (const one of news.reverse()) await this.light(one);
  }
}
