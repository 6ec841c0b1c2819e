"""Serving questions to the graph."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from alaya import ids, ontology
from alaya.access import Viewer
from alaya.errors import Invalid, NotFound
from alaya.operations import graph as ops
from alaya.operations.mapping import MAP
from alaya.runtime.calls import Call
from alaya_recall.graph import showing
from alaya_recall.graph.loading import paced
from alaya_recall.graph.mapping import draw_map
from alaya_recall.objects import worded
from alaya_recall.rules import gate, reasons
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.graph import answering, grouping, names, questions, walking
from alaya_recall.rules.graph.answering import Answer
from alaya_recall.rules.graph.codebase import EXTERNAL
from alaya_recall.rules.graph.view import Graph, is_memory
from alaya_recall.rules.graph.walking import Reached, Way
from alaya_recall.rules.ranking import Ranked, Tuning
from alaya_recall.searching.search import Search, Searching, Wanted
from alaya_recall.searching.searched import Searched

_MATCHES = 10
_SEEDS = 3
_BOTH_WAYS = "Its edges point both ways. The direction `outbound` follows them only forwards."
_AS_THEY_ARE = Tuning(without=frozenset({"graph", "paths"}))  # The walk is what follows edges.


@dataclass(frozen=True, slots=True)
class Browser:
    done: Searched
    graph: Graph

    @property
    def matching(self) -> list[Ranked]:
        """What matches the words well, best first."""
        ranked = self.done.ranked
        good = (
            o
            for o in ranked
            if o.lanes and not (reasons.is_weak(o) or gate.objection(o, ranked[0]))
        )
        return list(good)[:_MATCHES]

    @property
    def memories(self) -> list[str]:
        return [one.item.id for one in self.matching if self.graph.item(one.item.id)]

    def find(self, given: str, what: str) -> list[str]:
        found = self.graph.find(given)
        if not found:
            hint = answering.did_you_mean(self.graph, given)
            hint += "Look for it with `alaya search WORDS`."
            raise NotFound(
                f"The graph has no node with the name or id that was given as `{what}`.",
                hint=hint if self.graph.code.files else f"{hint} `alaya extract .` adds the code.",
            )
        if len(found) > answering.MOST_STARTS or (found[1:] and all(map(is_memory, found))):
            some = (ids.short(one) + one[8:14] if is_memory(one) else one for one in found[:3])
            raise Invalid(
                f"{len(found):,} nodes have the name or id that was given as `{what}`.",
                hint=f"Give more of it, as in {' or '.join(some)}.",
            )
        return found

    def way(self, predicates: Sequence[str], floor: float, direction: str = "both") -> Way:
        """A predicate that is named from its other end is followed the other way."""
        known = [ontology.known(one) for one in predicates]
        if known and all(one and one[1] for one in known):
            direction = walking.OPPOSITE[direction]
        return Way(answering.predicates(self.graph, predicates), direction, floor)

    async def nodes(self, some: Sequence[str]) -> list[ops.Node]:
        return await showing.nodes(self.done.at, self.done.found.only, self.graph, some)

    async def show(self, start: Sequence[str], reached: Reached, note: str = "") -> ops.Subgraph:
        answer = Answer([*start], reached, note)
        return await showing.subgraph(self.done.at, self.done.found.only, self.graph, answer)


@asynccontextmanager
async def browsing(
    search: Search, call: Call, words: str = "", only: Callable[[Viewer], Filter] = Filter
) -> AsyncIterator[Browser]:
    wanted = Wanted(words, only, _MATCHES, tuning=_AS_THEY_ARE, browsing=not words, walks=True)
    async with (
        search(call, wanted) as done,
        showing.opened(search.graphs, done.at, done.found, done.disputes) as graph,
    ):
        yield Browser(done, graph)


async def list_nodes(search: Search, call: Call, request: ops.ListNodes) -> ops.Nodes:
    async with browsing(search, call) as browser:
        graph, wanted = browser.graph, (request.name or "").casefold()
        typed = [
            (node, _type(graph, node))
            for node, name in answering.listed(graph)
            if wanted in name.casefold()
        ]
        if request.type == "external":
            outside = (one for one in sorted(graph.code.arriving) if one.startswith(EXTERNAL))
            typed += [
                (one, "external") for one in outside if wanted in one[len(EXTERNAL) :].casefold()
            ]
        kinds = {id: _type(graph, id) for id in graph.memories()}
        memories = [id for id, type in kinds.items() if type in ("goal", request.type)]
        if wanted:
            rows = await worded(browser.done.at, browser.done.found.only, memories)
            memories = [
                id for id in memories if id in rows and wanted in rows[id].body["text"].casefold()
            ]
        typed.sort(key=lambda one: not (wanted and _is_called(one[0], wanted)))
        typed[:0] = [(id, kinds[id]) for id in memories]
        found = [node for node, type in typed if request.type in (None, type)]
        shown = await browser.nodes(found[request.offset : request.offset + request.limit])
    counts = Counter(type for _, type in typed if request.type in (None, type))
    return ops.Nodes(nodes=shown, total_count=len(found), counts=counts)


def _is_called(node: str, name: str) -> bool:
    return node.casefold().endswith((f":{name}", f"/{name}"))


def _type(graph: Graph, node: str) -> str:
    if names.is_node(node):
        return node.partition(":")[0]
    if item := is_memory(node) and graph.item(node):
        return "goal" if item.kind.dimension == "goal" else "memory"
    return (graph.describe(node) or ["thing"])[0]


async def search_graph(search: Search, call: Call, request: ops.Search) -> ops.Subgraph:
    floor, limit = request.min_confidence, request.limit
    asked = questions.read(request.query) if request.query else None
    async with browsing(search, call, asked.about if asked else request.query or "") as browser:
        graph = browser.graph
        if request.query:
            answer = asked and answering.answer(
                graph, asked, browser.memories[:_SEEDS], floor, limit
            )
            words = asked.about if asked else request.query
            answer = answer or answering.by_words(graph, words, browser.memories, floor, limit)
            return await browser.show(*answer)
        ends = [
            browser.find(given, what) if given else []
            for what, given in (("subject", request.subject), ("object", request.object))
        ]
        way = browser.way([request.predicate] if request.predicate else [], floor, "outbound")
        sources, targets = ends if way.direction == "outbound" else ends[::-1]
        reached = answering.matching_pattern(graph, sources, way, targets, limit)
        return await browser.show(
            [*sources, *targets], reached, "No edge matches." * (not reached.links)
        )


async def expand(search: Search, call: Call, request: ops.Expand) -> ops.Subgraph:
    async with browsing(search, call) as browser:
        start = browser.find(request.node, "node")
        way = browser.way(request.predicates, request.min_confidence, request.direction)
        reached = answering.spread(browser.graph, start, way, request.hops, request.limit)
        return await browser.show(start, reached, "It has no such edge." * (not reached.links))


async def find_path(search: Search, call: Call, request: ops.FindPath) -> ops.Chain:
    async with browsing(search, call) as browser:
        sources, targets = (
            browser.find(request.source, "source"),
            browser.find(request.target, "target"),
        )
        way = browser.way(request.predicates, request.min_confidence, request.direction)
        steps = answering.joining(browser.graph, sources, targets, way, request.max_hops)
        reached = walking.as_reached(steps or ())
        if not steps:
            note = answering.unjoined(browser.graph, sources, targets, way, request.max_hops)
        else:
            note = _BOTH_WAYS * walking.goes_both_ways(steps)
        shown = await browser.show([*sources, *targets], reached, note)
    weakest = min((one.confidence for one in shown.edges), default=1.0) if steps else None
    hops = len(steps) - 1 if steps else None
    return ops.Chain(**dict(shown), found=bool(steps), hops=hops, confidence=weakest)


async def draw(search: Search, call: Call, request: ops.Graph) -> ops.Subgraph:
    asked, limit = questions.read(request.query), request.limit
    async with browsing(search, call, asked.about if asked else request.query) as browser:
        graph, seeds = browser.graph, browser.memories[:_SEEDS]
        way = browser.way(request.predicates, request.min_confidence)
        if asked and (answer := answering.answer(graph, asked, seeds, way.floor, limit)):
            return await browser.show(*answer)
        start = graph.find(request.query)[:limit]
        start = (
            start
            or answering.by_words(graph, request.query, browser.memories, 1, limit // 4 + 1).start
        )
        reached = answering.among(
            graph, answering.spread(graph, start, way, request.hops, limit), way
        )
        note = "" if start else answering.unmatched(graph, request.query)
        return await browser.show(start, reached, note)


async def list_communities(search: Search, call: Call, request: ops.Communities) -> ops.Groups:
    ties: grouping.Ties = {}
    async with browsing(search, call) as browser:
        await paced(
            grouping.gather(
                browser.graph, browser.way(request.predicates, request.min_confidence), ties
            )
        )
    found = await asyncio.to_thread(grouping.groups, ties)
    listed = []
    async with browsing(search, call) as browser:
        for members in found[: request.limit]:
            if shown := await browser.nodes(members[: request.members]):
                lead = next((one for one in shown if not is_memory(one.id)), shown[0])
                name = grouping.folder_of(members) or lead.name
                listed.append(ops.Community(name=name, size=len(members), members=shown))
    return ops.Groups(communities=listed, total_count=len(found))


async def list_predicates(*_: object) -> ops.Ontology:
    predicates = [
        ops.Predicate(
            name=name,
            holds=one.holds,
            aliases=one.aliases.split(),
            inverses=one.inverses.split(),
            covers=sorted(ontology.closure(name) - {name}),
        )
        for name, one in ontology.PREDICATES.items()
    ]
    return ops.Ontology(predicates=predicates, entity_types=[*ontology.ENTITY_TYPES])


HANDLERS: dict[str, Searching] = {
    ops.NODES.name: list_nodes,
    ops.SEARCH.name: search_graph,
    ops.EXPAND.name: expand,
    ops.PATH.name: find_path,
    ops.GRAPH.name: draw,
    ops.COMMUNITIES.name: list_communities,
    ops.PREDICATES.name: list_predicates,
    MAP.name: draw_map,
}
