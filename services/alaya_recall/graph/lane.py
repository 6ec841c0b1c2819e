"""The graph as a lane of an ordinary search: what the code that a query names leads to."""

import asyncio
from typing import NamedTuple

from alaya import anchors
from alaya.operations.graph import Subgraph
from alaya.runtime.decision import Reading
from alaya_recall import relations
from alaya_recall.graph import showing
from alaya_recall.graph.loading import Graphs, NotReady
from alaya_recall.rules.graph import answering, names, questions
from alaya_recall.rules.graph.view import Graph
from alaya_recall.rules.graph.walking import Reached
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Near

_NODES = 25
_NAMES = 4  # A prompt with more has pasted something.
_BUILDING = "The graph is still being built, so this did not follow it."


class Led(NamedTuple):
    near: Near = {}
    shown: Subgraph | None = None
    warning: str = ""
    words: str = ""  # What to match in place of the query, if the graph has answered it.


async def follow(
    graphs: Graphs, at: Reading, found: Matches, query: str, *, has_code: bool, patience: float
) -> Led:
    asked, named = questions.read(query), names.in_text(query) if has_code else []
    if not (asked or 0 < len(named) <= _NAMES):
        return Led()
    is_disputed = asked and asked.predicate == "contradicts"
    disputes = await relations.disputes_of(at, found.only, None) if is_disputed else {}
    until = asyncio.get_running_loop().time() + patience
    try:
        async with showing.opened(
            graphs, at, found, disputes, edges=bool(asked), until=until
        ) as graph:
            answer = asked and answering.answer(graph, asked, (), 0, _NODES)
            start = [
                node for name in named[:_NAMES] for node in graph.find(name) if names.is_node(node)
            ]
            bearing = answering.bearing(
                graph, *(answer[:2] if answer else (start[: answering.MOST_STARTS], Reached()))
            )
            warning = _unknown(graph, asked.about) if asked and not answer and has_code else ""
            is_shown = answer and answer.reached.links
            shown = (
                await showing.subgraph(at, found.only, graph, answer)
                if answer and is_shown
                else None
            )
    except NotReady:
        return Led(warning=_BUILDING)
    slots = found.corpus.slots
    near = {
        slots[id]: (weight, anchors.label(node))
        for id, (weight, node) in bearing.items()
        if id in slots
    }
    words = questions.without_frame(query, asked) if asked and shown else ""
    return Led({slot: near[slot] for slot in found.passing(list(near))}, shown, warning, words)


def _unknown(graph: Graph, name: str) -> str:
    like = answering.did_you_mean(graph, name) if names.is_code(name) else ""
    return like and f"The graph has no such name. {like}".rstrip()
