"""What goes into a map of a workspace, and how it is cut into communities."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, zip_longest

from alaya import communities
from alaya.operations.mapping import Tie
from alaya.paths import Path
from alaya_recall.rules.graph.view import Graph, is_memory

# With these, the layout in a browser keeps up with its screen.
_MOST_NAMED, _MOST_EDGES = 200, 2500
_SMALLEST = 3
_LEARNED = {"together": "used_with", "instead": "passed_over_for"}


def in_turns(lanes: Iterable[Sequence[str]]) -> list[str]:
    """Each lane has its turn, so that a limit does not leave only the longest."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lanes)))))


def said(graph: Graph, memories: Sequence[str]) -> Iterator[Tie]:
    """Authorship is no edge here: it would put any two of a person's memories side by side."""
    for id in memories:
        for source, predicate, target, weight, _ in graph.stated_by(id):
            if target != id:
                yield Tie(
                    source=source, predicate=predicate, target=target, kind="stated", weight=weight
                )
        for source, predicate, target, weight, _ in graph.between(id):
            if source == id:
                yield Tie(
                    source=source, predicate=predicate, target=target, kind="linked", weight=weight
                )


def learned(
    graph: Graph, paths: Iterable[Path], held: frozenset[str], now: datetime
) -> Iterator[Tie]:
    """Those that recall would follow, between active or locked memories."""
    for path in paths:
        ends = [path.source, path.target]
        is_governed = all((item := graph.item(id)) and item.kind.is_governed for id in ends)
        if is_governed and not (path.is_retired(now) or (held and held.issuperset(path.teachers))):
            source, target = sorted(ends, key=graph.age) if path.kind == "together" else ends
            yield Tie(
                source=source,
                predicate=_LEARNED[path.kind],
                target=target,
                kind="learned",
                weight=round(path.weight_at(now), 3),
            )


def bounded(memories: Sequence[str], ties: Iterable[Tie]) -> tuple[list[str], list[Tie]]:
    """The nodes and the edges to show. Of what is named, what most edges meet is kept."""
    surest = sorted(ties, key=lambda one: one.weight)
    every = {(one.source, one.predicate, one.target): one for one in surest}
    met = Counter(end for key in every for end in key[::2] if not is_memory(end))
    named = sorted(met, key=lambda node: (-met[node], node))[:_MOST_NAMED]
    places = {node: place for place, node in enumerate((*memories, *named))}
    kept = [one for one in every.values() if one.source in places and one.target in places]
    kept.sort(key=lambda one: (-one.weight, places[one.source], places[one.target], one.predicate))
    return list(places), kept[:_MOST_EDGES]


def groups(nodes: Sequence[str], ties: Iterable[Tie]) -> dict[str, int]:
    """Each one's community, if it has one. Nodes go by their places, since ids are random."""
    places = {node: f"{place:04}" for place, node in enumerate(nodes)}
    links: dict[str, dict[str, float]] = defaultdict(dict)
    for one in ties:
        if (a := places[one.source]) != (b := places[one.target]) and one.weight:
            links[a][b] = links[b][a] = links[a].get(b, 0) + one.weight
    # A lone pair is too small to count, and each part that is cut costs about a millisecond.
    larger = {a: its for a, its in links.items() if any(len(links[b]) > 1 for b in (a, *its))}
    found = [sorted(one) for one in communities.of(larger) if len(one) >= _SMALLEST]
    found.sort(key=lambda one: (-len(one), one[0]))
    return {nodes[int(place)]: group for group, one in enumerate(found) for place in one}
