// What is asked of Alaya. Everything that is drawn comes through `map`, but for the code around it.

import { call } from "../api.js";

// Five walks of forty nodes are as many as `map` takes by name. Earlier ones are let go.
const WALKS = 5, STEPS = 36, MOST_LIT = 20;

const memoriesIn = ({ nodes, edges }) =>
  [...nodes.filter((node) => node.standing).map((node) => node.id), ...edges.flatMap((edge) => edge.memory_id ?? [])];

export class Sources {
  #walks = []; // Each is a subgraph, with the memory that it started from.
  #lit = [];
  #latest = 0;

  constructor(hasSnapshots) {
    this.hasSnapshots = hasSnapshots;
  }

  #keep(walk) {
    this.#walks = [...this.#walks, walk].slice(-WALKS);
    return walk;
  }

  /** Brings a memory and those tied to it, with no need of the whole graph. */
  pin(id) {
    this.#keep({ nodes: [], edges: [], around: id });
  }

  async expand(id, isMemory) {
    return this.#keep({ ...(await call("expand", { node: id, limit: STEPS })), around: isMemory ? id : undefined });
  }

  async search(query) {
    return this.#keep(await call("search", { query, limit: STEPS }));
  }

  /** For memories that were delivered. */
  include(ids) {
    this.#lit = [...new Set([...ids, ...this.#lit])].slice(0, MOST_LIT);
  }

  /** Null if a later call has overtaken it. Without the garden, it has `problem` and no clusters. */
  async load(limit, as_of) {
    const number = ++this.#latest, walks = this.#walks;
    const walked = walks.flatMap((walk) => [...new Set(memoriesIn(walk))].slice(0, STEPS));
    const around = walks.flatMap((walk) => walk.around ?? []);
    const map = await call("map", { limit, as_of, around, including: [...this.#lit, ...walked] });
    const memories = map.nodes.filter((node) => node.standing).map((node) => node.id);
    const none = { clusters: [], times: [] };
    const garden = this.hasSnapshots
      ? await call("garden.snapshot", { memories, as_of }).catch((problem) => ({ ...none, problem }))
      : none;
    // A walk is of today's graph, and its statements may have been taken back since.
    const stand = new Set(memories), isStanding = (edge) => !edge.memory_id || stand.has(edge.memory_id);
    const further = walks.map(({ nodes, edges }) => ({
      nodes,
      edges: edges.filter((edge) => isStanding(edge) && !(stand.has(edge.source) && stand.has(edge.target))),
    }));
    return number === this.#latest ? { map, walks: as_of ? [] : further, ...garden } : null;
  }
}
