// The graph's page: what is shown, and what each control does to it.

import { call } from "./api.js";
import { byId, count } from "./graph/elements.js";
import { Filters } from "./graph/filters.js";
import { listen } from "./graph/gestures.js";
import { Panel } from "./graph/panel.js";
import { Scenes } from "./graph/scene.js";
import { Sources } from "./graph/sources.js";
import { Stage } from "./graph/stage.js";
import { Timeline } from "./graph/timeline.js";
import { Traffic } from "./graph/traffic.js";
import { bind } from "./keys.js";
import { complain, toast } from "./toasts.js";

const TITLES = { links: "Clusters", use: "The garden's clusters", author: "Agents", kind: "Kinds", standing: "Standings" };
// How far the layout is shaken: by a few nodes more or less, and by a new arrangement.
const STIRRED = 0.25, SHAKEN = 0.8;

const asked = new URLSearchParams(location.search), { dataset } = byId("explorer");
const state = { selected: undefined, matches: null, query: "", isDeep: false, isCut: false, outline: "" };
const guarded = (act) => (...given) => act(...given).catch(complain);

/** The first walk of a large workspace builds its graph, which takes seconds. */
async function patiently(walk) {
  byId("waiting-for").hidden = false;
  try {
    return await walk;
  } finally {
    byId("waiting-for").hidden = true;
  }
}

const stage = new Stage(byId("canvas"), [byId("summary"), byId("zooms")]);
const scenes = new Scenes(), sources = new Sources("snapshots" in dataset);
const filters = new Filters((hasNewLimit) => (hasNewLimit ? load().catch(complain) : compose()));
const timeline = new Timeline(dataset.asOf || undefined, guarded(() => Promise.all([load(), traffic.look(timeline.asOf)])));
const traffic = new Traffic(guarded(light), () => state.isDeep && compose());
const panel = new Panel({ select, visit, stress, expand: guarded(expand), hover: (hovered) => stage.mark({ hovered }) });

async function load() {
  const loaded = await sources.load(filters.limit, timeline.asOf);
  if (!loaded) return;
  const { map, walks, clusters, times, problem } = loaded;
  if (problem && !state.problem) toast(`The garden's snapshots are missing. ${problem.message}`, { tone: "bad" });
  Object.assign(state, { problem, isCut: map.truncated });
  if (!timeline.asOf) timeline.lay(map, times);
  scenes.take(map, walks, clusters);
  filters.offer(scenes.all);
  compose();
  byId("nothing").hidden = Boolean(map.since) || scenes.all.length > 0;
}

function compose(heat = STIRRED) {
  const { hidden, floor } = filters, grouping = byId("grouping").value;
  const kept = new Set([state.selected, ...state.matches ?? []]);
  const scene = scenes.compose({ hidden, floor, grouping, kept, isDeep: state.isDeep, agents: traffic.agents });
  // A refresh that brings nothing new leaves everything where it is.
  const outline = String([[...scene.byId.keys()].sort(), scene.edges.length, scene.hubs.length]);
  stage.show(scene, outline === state.outline && heat === STIRRED ? 0 : heat);
  state.outline = outline;
  const memories = count(scene.nodes.filter((node) => node.standing).length, "memory", "memories");
  const summary = `${memories}${state.isCut ? ", the most telling" : ""} · ${count(scene.edges.length, "edge")}`;
  if (byId("summary").textContent !== summary) byId("summary").textContent = summary;
  panel.groups(scene, TITLES[grouping]);
  panel.list(scene, state.matches);
  select(state.selected);
}

/** The address holds the view, so that it can be sent to somebody. */
function keepInAddress() {
  const given = { node: state.selected, q: state.query, view: state.isDeep && "3d", as_of: timeline.asOf };
  const address = new URL(location.href);
  address.search = new URLSearchParams(Object.entries(given).filter(([, value]) => value));
  if (address.href !== location.href) history.replaceState(null, "", address);
}

function select(id) {
  state.selected = id;
  stage.mark({ selected: id, matches: state.matches });
  panel.show(stage.scene.byId.get(id));
  keepInAddress();
}

function visit(id) {
  select(id);
  stage.centre(id);
}

function match(ids) {
  state.matches = ids && new Set(ids);
  panel.list(stage.scene, state.matches);
  select(undefined);
}

/** Asked again, it lets them go. */
function stress(ids) {
  const isAgain = ids.length === state.matches?.size && ids.every((id) => state.matches.has(id));
  match(isAgain ? null : ids);
  stage.fit(isAgain ? undefined : ids);
}

async function expand(id) {
  const node = stage.scene.byId.get(id), before = stage.scene.byId;
  let walk = {};
  if (timeline.asOf && node?.standing) sources.pin(id); // Today's graph may no longer have it.
  else walk = await patiently(sources.expand(id, Boolean(node?.standing)));
  state.selected = id;
  await load();
  visit(id);
  const added = stage.scene.nodes.filter((one) => !before.has(one.id)).length;
  const more = walk.truncated ? " It has more neighbours than fit." : "";
  toast(added ? `Added ${count(added, "node")}.${more}` : more.trim() || "All of its neighbours are shown.");
}

function matchAsTyped() {
  const words = byId("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasAll = (node) => words.every((word) => node.name.toLowerCase().includes(word));
  state.query = "";
  match(words.length ? stage.scene.byRank.filter(hasAll).map((node) => node.id) : null);
}

async function search() {
  const query = byId("words").value.trim();
  matchAsTyped();
  if (!query) return stage.fit();
  const { start, nodes, note } = await patiently(sources.search(query));
  if (query !== byId("words").value.trim()) return;
  state.query = query;
  match([...start, ...nodes.map((node) => node.id), ...state.matches ?? []]);
  await load();
  const found = [...state.matches ?? []].filter((id) => stage.scene.byId.has(id));
  if (!found.length) return toast(note ?? "Nothing that is shown matches that.");
  visit(found[0]);
}

async function light({ agent, object_ids }) {
  if (state.isCut && object_ids.some((id) => !stage.scene.byId.has(id))) {
    sources.include(object_ids);
    await load();
  }
  stage.light(agent, object_ids.filter((id) => stage.scene.byId.has(id)));
}

function raise(isDeep) {
  if (isDeep === state.isDeep) return;
  state.isDeep = isDeep;
  byId("flat").ariaPressed = String(!isDeep);
  byId("deep").ariaPressed = String(isDeep);
  const [usual, wanted] = isDeep ? ["links", "author"] : ["author", "links"];
  if (byId("grouping").value === usual) byId("grouping").value = wanted;
  compose(SHAKEN);
}

/** A node's id has a colon, unless it is a memory's, of which the first digits are enough. */
async function open(given) {
  if (given.includes(":")) {
    await patiently(sources.expand(given, false));
    state.selected = given;
    await load();
    return visit(given);
  }
  const { object_id, standing } = await call("show", { object_id: given });
  sources.pin(object_id);
  await load();
  if (stage.scene.byId.has(object_id)) return visit(object_id);
  const why = standing === "retired" ? "It was retired. Go back in time to see it." : "Recall would not give it here.";
  select(object_id);
  toast(`That memory is not in this graph. ${why}`);
}

async function start() {
  const [node, query] = ["node", "q"].map((name) => asked.get(name)?.trim());
  raise(asked.get("view") === "3d");
  if (timeline.asOf) {
    const present = await sources.load(filters.limit);
    if (present) timeline.lay(present.map, present.times);
  }
  await Promise.all([load(), traffic.look(timeline.asOf)]);
  if (query) await search();
  if (node) await open(node);
}

const clicks = {
  flat: () => raise(false),
  deep: () => raise(true),
  closer: () => stage.move("zoom", 1.4),
  further: () => stage.move("zoom", 1 / 1.4),
  fit: () => stage.fit(),
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
byId("grouping").addEventListener("change", () => compose(state.isDeep ? 0 : SHAKEN));
byId("words").addEventListener("input", matchAsTyped);
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  search().catch(complain);
});
listen(stage, { select, expand: guarded(expand) });
bind({
  j: () => panel.step(1),
  k: () => panel.step(-1),
  e: () => state.selected && expand(state.selected).catch(complain),
  o: () => byId("open")?.click(),
  v: () => raise(!state.isDeep),
  f: () => stage.fit(),
  "[": () => timeline.step(-1),
  "]": () => timeline.step(1),
  Escape: () => {
    if (byId("filters").matches(":popover-open")) return byId("filters").hidePopover();
    if (state.selected) return select(undefined);
    byId("words").value = "";
    matchAsTyped();
  },
}, ["j", "k", "[", "]"]);

await start().catch(complain);
// The frame tells of an outage, and fires this again when it is over.
document.addEventListener("refreshed", () => timeline.asOf || load().catch(() => {}));
traffic.follow();
