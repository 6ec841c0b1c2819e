"""Opening the graph for one caller, and putting what was reached into a reply."""

import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import cast

from alaya.operations.graph import Edge, Node, Subgraph
from alaya.runtime.decision import Reading
from alaya.sizes import cut
from alaya.vocabulary import NodeType, Standing
from alaya_recall.graph.loading import Graphs, paced
from alaya_recall.objects import stale_anchors, worded
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.answering import Answer
from alaya_recall.rules.graph.codebase import EXTERNAL, Link, Said
from alaya_recall.rules.graph.view import Graph, is_memory
from alaya_recall.rules.matches import Matches

_START = 300  # Characters of a memory that stands in a list.


@asynccontextmanager
async def opened(
    graphs: Graphs,
    at: Reading,
    found: Matches,
    disputes: Disputes,
    *,
    edges: bool = True,
    until: float = math.inf,
) -> AsyncIterator[Graph]:
    """Without `edges`, it has only the files and what they define."""
    only = found.only
    async with graphs(at.db, at.workspace, until) as index:
        await index.show(at.actor.person, only.held, until)
        if edges:
            await paced(index.code.match(), until)
        anchors = index.anchors_for(at.actor.person)
        yield Graph(index.code, index.claims, anchors, found.corpus, only, disputes)


async def nodes(at: Reading, only: Filter, graph: Graph, some: Iterable[str]) -> list[Node]:
    some = list(some)
    rows, found = await worded(at, only, filter(is_memory, some)), []
    for id in some:
        if row := rows.get(id):
            is_stale = bool(stale_anchors(row))
            found.append(stated(id, row.body["text"], row.dimension, row.standing, is_stale))
        elif not is_memory(id):
            found.append(named(graph, id))
    return found


def stated(id: str, text: str, dimension: str, standing: Standing, is_stale: bool) -> Node:
    type: NodeType = "goal" if dimension == "goal" else "memory"
    name = cut(text, _START)
    return Node(id=id, type=type, name=name, kind=dimension, standing=standing, stale=is_stale)


def named(graph: Graph, id: str) -> Node:
    if id.startswith(EXTERNAL):
        return Node(id=id, type="external", name=id.removeprefix(EXTERNAL))
    if not names.is_node(id):
        type, name = graph.describe(id) or ("thing", id.partition(":")[2])
        return Node(id=id, type=cast(NodeType, type), name=name)
    path, name = names.parts_of(id)
    if symbol := graph.code.symbol(id):
        return Node(
            id=id, type="symbol", name=name, kind=symbol.kind, place=f"{path}:{symbol.line}"
        )
    file = graph.code.files.get(path)
    return Node(id=id, type="file", name=path, kind=file.language if file else "folder")


def edge(link: Link) -> Edge:
    source, predicate, target, confidence, said = link
    place = None if isinstance(said, Said) else f"{names.parts_of(source)[0]}:{said}"
    by = said if isinstance(said, Said) else Said("evidence")
    return Edge(
        source=source,
        predicate=predicate,
        target=target,
        confidence=confidence,
        place=place,
        **by._asdict(),
    )


async def subgraph(at: Reading, only: Filter, graph: Graph, answer: Answer) -> Subgraph:
    found = await nodes(at, only, graph, answer.reached.depths)
    shown = {one.id for one in found}
    return Subgraph(
        nodes=found,
        edges=[edge(link) for link in answer.reached.links if {link[0], link[2]} <= shown],
        start=[id for id in answer.start if id in shown],
        truncated=answer.reached.truncated,
        note=answer.note or None,
    )
