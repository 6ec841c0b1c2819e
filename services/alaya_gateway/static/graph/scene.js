// From the operations' replies to what is drawn: filtered, grouped and coloured.

import { shortened } from "./labels.js";
import { placeHubs } from "./layout.js";

export const HUES = 10;
const OPPOSED = ["contradicts", "incompatible_with"];
const CODE = ["file", "symbol", "external"];

/** The value of each facet that a node can be filtered by. */
export const FACETS = {
  standing: (node) => node.standing,
  kind: (node) => (node.standing ? node.kind : CODE.includes(node.type) ? "code" : "entity"),
  author: (node) => node.author,
};
const GROUPINGS = { ...FACETS, links: (node) => node.community, use: (node) => node.cluster };

export class Scenes {
  #nodes = new Map(); // By id. A node that stays keeps its place.
  #edges = [];
  #hues = { author: new Map(), kind: new Map(), standing: new Map([["active", 0], ["draft", 1], ["locked", 2]]) };
  #left = new Map(); // The places of those that have gone, for when the scrubber brings them back.

  get all() {
    return [...this.#nodes.values()];
  }

  /** `walked` are subgraphs, which add code and entities. `clusters` are the garden's. */
  take(map, walked, clusters) {
    const before = this.#nodes, clusterOf = new Map();
    for (const { cluster_id, members } of clusters) for (const id of members) clusterOf.set(id, cluster_id);
    this.#nodes = new Map();
    const further = walked.flatMap((one) => one.nodes).filter((node) => !node.standing);
    for (const { group, ...given } of [...map.nodes, ...further]) {
      if (this.#nodes.has(given.id)) continue;
      const name = given.type === "file" ? given.name.split("/").at(-1) || given.name : given.name;
      this.#nodes.set(given.id, Object.assign(before.get(given.id) ?? { ...this.#left.get(given.id) }, given, {
        community: group,
        cluster: clusterOf.get(given.id),
        isCode: CODE.includes(given.type),
        label: shortened(name, 28),
        longLabel: shortened(given.name, 56),
      }));
    }
    for (const { nodes } of walked) this.#enrol(nodes.flatMap(({ id }) => this.#nodes.get(id) ?? []));
    for (const { id, x, y, z } of before.values()) {
      if (x !== undefined && !this.#nodes.has(id)) this.#left.set(id, { x, y, z, vx: 0, vy: 0, vz: 0 });
    }
    const said = walked.flatMap((one) => one.edges).map((edge) => ({ ...edge, kind: "stated", weight: edge.confidence }));
    const edges = new Map([...said, ...map.edges].map((one) => [`${one.source}\n${one.predicate}\n${one.target}`, one]));
    this.#edges = [...edges.values()]
      .map(({ source, target, predicate, kind, weight }) => ({
        source: this.#nodes.get(source), target: this.#nodes.get(target), predicate, kind, weight,
        isOpposed: OPPOSED.includes(predicate),
      }))
      .filter(({ source, target }) => source && target && source !== target);
  }

  /** What only a walk has reached joins the community of the node that it started from. */
  #enrol(reached) {
    const strays = reached.filter((node) => node.community === undefined), [start] = reached;
    if (strays.length > 1) start.community ??= start.id;
    for (const node of strays) node.community = start.community;
  }

  /** `hidden` holds "FACET VALUE". `agents` were given memories, and get a hub though they wrote none. */
  compose({ hidden, floor, grouping, isDeep, agents, kept }) {
    const passes = (node) => Object.entries(FACETS).every(([name, of]) => !hidden.has(`${name} ${of(node)}`));
    const passing = new Set(this.all.filter(passes));
    const edges = this.#edges.filter(({ source, target, kind, weight }) =>
      passing.has(source) && passing.has(target) && weight >= floor && !hidden.has(`edge ${kind}`));
    for (const node of this.all) node.ties = [];
    for (const edge of edges) {
      edge.source.ties.push({ edge, other: edge.target });
      edge.target.ties.push({ edge, other: edge.source });
    }
    const nodes = [...passing].filter((node) => node.standing || node.ties.length || kept.has(node.id));
    for (const node of nodes) {
      node.radius = Math.min(3.6 + 0.8 * Math.sqrt(node.ties.length) + 0.9 * Math.log2(1 + (node.uses ?? 0)), 14);
    }
    const rank = (node) => node.radius + (node.standing === "locked" ? 2 : 0) + (node.standing ? 0 : 1.5);
    const byRank = nodes.toSorted((a, b) => rank(b) - rank(a));
    const groups = this.#group(byRank, grouping), hubs = isDeep ? this.#hubs(nodes, agents) : [];
    for (const node of nodes) node.hub = hubs.find((hub) => hub.name === node.author);
    return { nodes, byRank, edges, groups, hubs, isDeep, byId: new Map(nodes.map((one) => [one.id, one])) };
  }

  #hueOf(facet, value) {
    const hues = this.#hues[facet];
    if (!hues.has(value)) hues.set(value, hues.size % HUES);
    return hues.get(value);
  }

  #group(byRank, grouping) {
    const keyOf = (node) => (node.standing || grouping === "links" ? GROUPINGS[grouping](node) ?? null : null);
    const found = [...Map.groupBy(byRank, keyOf)].filter(([key]) => key !== null);
    const groups = found.sort((a, b) => b[1].length - a[1].length).map(([key, members]) => {
      const isCaptioned = grouping in FACETS;
      const lead = isCaptioned ? undefined : members.find((node) => !node.standing) ?? members[0];
      const name = lead?.name ?? key;
      const hue = isCaptioned ? this.#hueOf(grouping, key) : undefined;
      return { name, label: shortened(name, 24), members, lead, hue, isCaptioned };
    });
    if (!(grouping in FACETS)) inheritHues(groups);
    for (const node of byRank) node.group = undefined;
    for (const group of groups) for (const node of group.members) node.group = group;
    return groups;
  }

  #hubs(nodes, agents) {
    const written = Map.groupBy(nodes.filter((node) => node.author), (node) => node.author);
    const hubs = [...new Set([...written.keys(), ...agents])].sort().map((name) => ({
      name, label: shortened(name, 24), count: written.get(name)?.length ?? 0, radius: 0,
      hue: this.#hueOf("author", name),
    }));
    placeHubs(hubs);
    return hubs;
  }
}

/** A cluster keeps the colour that most of its members had, so it can be followed through time. */
function inheritHues(groups) {
  const taken = new Array(HUES).fill(0);
  for (const group of groups) {
    const had = group.members.filter((node) => node.group && !node.group.isCaptioned);
    const [hue] = [...Map.groupBy(had, (node) => node.group.hue)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    if (taken[hue] <= Math.floor(groups.length / (HUES + 1))) taken[group.hue = hue] += 1;
  }
  for (const group of groups.filter((one) => one.hue === undefined)) {
    taken[group.hue = taken.indexOf(Math.min(...taken))] += 1;
  }
}
