// The scrubber. It stops at each of the garden's snapshots, and at moments in between.

import { byId, clock, make } from "./elements.js";

const BETWEEN = 24; // Stops beside the snapshots.
const DWELL = 650; // Milliseconds at each stop of a replay.

/** While every memory is shown, each stop adds some. Otherwise the stops are evenly spaced. */
function moments(map) {
  const [first, last] = [map.since, map.time].map(Date.parse);
  const shares = Array.from({ length: BETWEEN }, (_, step) => step / BETWEEN);
  if (!map.since) return [];
  if (map.truncated || !map.nodes.length) return shares.map((share) => first + 1 + share * (last - first));
  // A millisecond later, since the log's times are finer than a browser's.
  const stated = map.nodes.flatMap((node) => (node.created_at ? Date.parse(node.created_at) + 1 : [])).sort((a, b) => a - b);
  return shares.map((share) => stated[Math.floor(share * stated.length)]);
}

export class Timeline {
  #stops = []; // The present is one past the last.
  #slider = byId("moment");
  #replay = null;
  #isLoading = false;

  /** `travel` shows the time that `asOf` then has. */
  constructor(asOf, travel) {
    Object.assign(this, { asOf, travel });
    this.#slider.addEventListener("input", () => {
      this.#pause();
      this.#go();
    });
    byId("play").addEventListener("click", () => (this.#replay ? this.#pause() : this.#play()));
  }

  /** From a map of the present. */
  lay(map, snapshots) {
    const stops = new Map(moments(map).map((time) => [new Date(time).toISOString(), false]));
    for (const time of snapshots) stops.set(time, true);
    if (this.asOf && !stops.has(this.asOf)) stops.set(this.asOf, false);
    this.#stops = [...stops].map(([time, isSnapshot]) => ({ time, isSnapshot }));
    this.#stops.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
    this.#slider.max = this.#stops.length;
    this.#slider.value = this.asOf ? this.#stops.findIndex((stop) => stop.time === this.asOf) : this.#stops.length;
    this.#slider.disabled = byId("play").disabled = !this.#stops.length;
    const ticks = [...this.#stops, {}].map((stop) => make("i", { className: stop.isSnapshot ? "snapshot" : "" }));
    byId("ticks").replaceChildren(...ticks);
    this.#tell();
  }

  step(by) {
    this.#pause();
    this.#slider.stepUp(by);
    this.#go();
  }

  #tell() {
    const stop = this.#stops[this.#slider.value];
    const parts = stop ? [clock(stop.time), stop.isSnapshot ? "garden snapshot" : "as it stood"] : ["Now", "following changes"];
    byId("when").replaceChildren(parts[0], make("small", {}, parts[1]));
    this.#slider.setAttribute("aria-valuetext", parts.join(", "));
  }

  /** One load at a time: a drag passes many stops, and only the last is wanted. */
  async #go() {
    this.#tell();
    if (this.#isLoading) return;
    this.#isLoading = true;
    for (let wanted; (wanted = this.#stops[this.#slider.value]?.time) !== this.asOf; ) {
      this.asOf = wanted;
      await this.travel();
    }
    this.#isLoading = false;
  }

  async #play() {
    const replay = (this.#replay = {});
    byId("play").textContent = "Pause";
    let place = this.asOf ? this.#slider.valueAsNumber + 1 : 0;
    for (; this.#replay === replay; place++) {
      this.#slider.value = place;
      await Promise.all([this.#go(), new Promise((resolve) => setTimeout(resolve, DWELL))]);
      if (!this.asOf && this.#replay === replay) this.#pause();
    }
  }

  #pause() {
    this.#replay = null;
    byId("play").textContent = "Replay";
  }
}
