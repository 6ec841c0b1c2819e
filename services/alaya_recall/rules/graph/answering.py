"""Answering from the graph: a question, a pattern of edges, or a few words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain, islice
from typing import NamedTuple, get_args

from alaya import ontology
from alaya.errors import Invalid
from alaya.vocabulary import EdgeType
from alaya_recall.rules.graph import names, walking
from alaya_recall.rules.graph.claims import ENTITY, entity
from alaya_recall.rules.graph.codebase import Link, Said
from alaya_recall.rules.graph.questions import Asked
from alaya_recall.rules.graph.view import Graph, is_memory
from alaya_recall.rules.graph.walking import Reached, Step, Way

MOST_STARTS = 20
_PATH_HOPS = 6
_WORDS_READ = 60
_BETWEEN_MEMORIES = frozenset(get_args(EdgeType))
# How much a memory counts in recall, by how far from the question what it names is.
_NEARNESS = (1.0, 0.7, 0.5, 0.35)
_BESIDE = 0.5  # For a memory about something in the file or class that is named.
_BROUGHT = 32
_MISSPELT = 0.8


class Answer(NamedTuple):
    start: list[str]
    reached: Reached
    note: str


def predicates(graph: Graph, given: Iterable[str]) -> frozenset[str]:
    """With all that they cover."""
    found = set[str]()
    for one in given:
        if known := ontology.known(one):
            found |= ontology.closure(known[0])
            continue
        structures = (graph.claims.of[id].structure for id in graph.memories())
        own = sorted({one.predicate for one in structures if one})
        if (name := ontology.spelled(one)) not in own:
            like = " or ".join(ontology.suggestions(one, own))
            raise Invalid(
                "That predicate is not in the ontology, and no memory here has it.",
                hint=f"Did you mean {like}? " * bool(like) + "`alaya predicates` lists them.",
                code="UNKNOWN_PREDICATE",
            )
        found.add(name)
    return frozenset(found)


def named_in(graph: Graph, text: str) -> dict[str, list[str]]:
    """The code and the entities that a text names, by the words that name them."""
    found = {name: graph.find(name) for name in names.in_text(text)}
    words = re.findall(r"\w[\w.+#-]*\w\+*|\w", text)[:_WORDS_READ]
    for length in (3, 2, 1):
        for start in range(len(words)):
            phrase = " ".join(words[start : start + length])
            if not found.get(phrase) and graph.describe(entity(phrase)):
                found[phrase] = [entity(phrase)]
    return {name: some[:MOST_STARTS] for name, some in found.items() if some}


def meant(graph: Graph, text: str) -> list[str]:
    found = graph.find(text) or chain.from_iterable(named_in(graph, text).values())
    return list(dict.fromkeys(found))[:MOST_STARTS]


def did_you_mean(graph: Graph, given: str) -> str:
    """A sentence and a space, or nothing."""
    name = names.plain(ontology.entity(given)[1]).rpartition("/")[2]
    entities = (known for _, known in listed(graph, code=False))
    files = (key for key, paths in graph.code.named.items() if paths)
    alike = {
        one
        for one in chain(graph.code.defined, files, entities)
        if abs(len(one) - len(name)) < 3 and (one[:1] == name[:1] or one[-2:] == name[-2:])
    }
    found = get_close_matches(name, sorted(alike), 3, _MISSPELT)
    return f"Did you mean {' or '.join(found)}? " * bool(found)


def answer(
    graph: Graph, asked: Asked, matching: Sequence[str], floor: float, limit: int
) -> Answer | None:
    """`matching` is the memories that its subject's words match. None if nothing is its subject."""
    start = meant(graph, asked.about)
    way = Way(predicates(graph, filter(None, [asked.predicate])), asked.direction, floor)
    if asked.predicate in _BETWEEN_MEMORIES and not any(map(is_memory, start)):
        start = [*matching] or [id for node in start for id in graph.naming(node)][:MOST_STARTS]
    if not start:
        return None
    if asked.kind == "impact":
        found = with_memories(graph, walking.impact(graph, start, floor, limit), limit)
        return Answer(
            start, found, "What depends on it, within three hops, and what is said of that."
        )
    if asked.kind == "path":
        ends = meant(graph, asked.other)
        steps = joining(graph, start, ends, way, _PATH_HOPS) if ends else None
        note = "A shortest chain." if steps else unjoined(graph, start, ends, way, _PATH_HOPS)
        reached = walking.as_reached(steps) if steps else Reached(dict.fromkeys([*start, *ends], 0))
        return Answer([*start, *ends], reached, note) if ends else None
    reached = spread(graph, start, way, 1, limit)
    side = "to" if asked.direction == "inbound" else "from"
    return Answer(
        start, reached, f"{'Edges' if reached.links else 'No edge'} `{asked.predicate}` {side} it."
    )


def _takes_members(way: Way) -> bool:
    """What calls a method calls its class and its file, but does not define them."""
    return bool(way.predicates) and way.predicates <= ontology.closure("depends_on") | {"about"}


def spread(graph: Graph, start: Sequence[str], way: Way, hops: int, limit: int) -> Reached:
    walk = walking.around if _takes_members(way) else walking.expand
    return walk(graph, start, way, hops, limit)


def joining(
    graph: Graph, sources: Sequence[str], targets: Sequence[str], way: Way, hops: int
) -> list[Step] | None:
    if _takes_members(way):
        sources, targets = (walking.with_members(graph, some) for some in (sources, targets))
    return walking.path(graph, sources, targets, way, hops)


def unjoined(
    graph: Graph, sources: Sequence[str], targets: Sequence[str], way: Way, hops: int
) -> str:
    if way.direction == "both":
        return f"Nothing joins them within {hops} hops."
    other_way = ", but one leads the other way" * bool(joining(graph, targets, sources, way, hops))
    return f"No chain leads that way within {hops} hops{other_way}."


def among(graph: Graph, reached: Reached, way: Way) -> Reached:
    """With the code's other edges between what was reached, which a drawing would lack."""
    for link in (one for node in reached.depths for one in graph.code.leaving.get(node, ())):
        is_wanted = link[3] >= way.floor and link[1] in (way.predicates or [link[1]])
        if is_wanted and link[2] in reached.depths:
            reached.links.setdefault(link, reached.depths[link[2]])
    return reached


def matching_pattern(
    graph: Graph, sources: Sequence[str], way: Way, targets: Sequence[str], limit: int
) -> Reached:
    if sources and targets:
        ends = set(walking.with_members(graph, targets))
        starts = walking.with_members(graph, sources)
        steps = (
            s
            for n in starts
            for s in walking.steps(graph, n, replace(way, direction="outbound"), is_end=True)
        )
        return collected((link for node, links in steps if node in ends for link in links), limit)
    if start := sources or targets:
        return spread(
            graph, start, replace(way, direction="outbound" if sources else "inbound"), 1, limit
        )
    said = (
        link for id in graph.memories() for link in chain(graph.stated_by(id), graph.between(id))
    )
    links = chain(said, *graph.code.leaving.values())
    return collected((o for o in links if o[1] in way.predicates and o[3] >= way.floor), limit)


def collected(links: Iterable[Link], limit: int, start: Iterable[str] = ()) -> Reached:
    reached = Reached(dict.fromkeys(start, 0))
    for link in links:
        ends = {end: 1 for end in (link[0], link[2]) if end not in reached.depths}
        if len(reached.depths) + len(ends) > limit:
            return replace(reached, truncated=True)
        reached.depths |= ends
        reached.links[link] = 1
    return reached


def by_words(graph: Graph, query: str, matching: Sequence[str], floor: float, limit: int) -> Answer:
    """What it names, the memories that match, and then names that hold each of its words."""
    words = query.casefold().split()
    like = (node for node, name in listed(graph) if all(one in name.casefold() for one in words))
    found = list(dict.fromkeys(chain(meant(graph, query), matching, islice(like, limit + 1))))
    start, kept = found[:limit], set(found[:limit])
    stated = (link for id in matching for link in graph.stated_by(id) if link[1] != "stated")
    among = (o for node in start for o in graph.code.leaving.get(node, ()) if o[2] in kept)
    between = (o for id in matching for o in graph.between(id))
    reached = collected((o for o in chain(among, stated, between) if o[3] >= floor), limit, start)
    reached.truncated |= len(found) > limit
    return Answer(start, reached, "" if start else unmatched(graph, query))


def unmatched(graph: Graph, query: str) -> str:
    return f"No node matches those words. {did_you_mean(graph, query)}".rstrip()


def listed(graph: Graph, *, code: bool = True) -> Iterator[tuple[str, str]]:
    """Each entity, file and symbol, with its name."""
    for node in sorted(key for key in graph.claims.naming if key.startswith(ENTITY)):
        if found := graph.describe(node):
            yield node, found[1]
    paths = sorted(graph.code.files) if code else []
    yield from ((names.of_file(path), path) for path in paths)
    for path in paths:
        yield from ((names.of_symbol(path, name), name) for name in graph.code.files[path].symbols)


def _about(graph: Graph, nodes: Iterable[str]) -> Iterator[Link]:
    for node in nodes:
        for id in () if is_memory(node) else graph.naming(node):
            for link in graph.stated_by(id):
                if link[0] == id and link[2] == node and link[1] != "cites":
                    yield link


def with_memories(graph: Graph, reached: Reached, limit: int) -> Reached:
    for link in islice(_about(graph, list(reached.depths)), limit):
        reached.depths.setdefault(link[0], reached.depths[link[2]] + 1)
        reached.links.setdefault(link, reached.depths[link[0]])
    return reached


def _holding(node: str) -> Iterator[str]:
    """A symbol's classes, and its file."""
    if node.startswith(names.SYMBOL):
        path, name = names.parts_of(node)
        while name := name.rpartition(".")[0]:
            yield names.of_symbol(path, name)
        yield names.of_file(path)


def bearing(graph: Graph, start: Sequence[str], reached: Reached) -> dict[str, tuple[float, str]]:
    """The memories that a question leads to, each with how much it counts and what it is about."""
    weights = dict.fromkeys(walking.with_members(graph, start), _BESIDE)
    for node, depth in (*reached.depths.items(), *((node, 0) for node in start)):
        weight = _NEARNESS[min(depth, len(_NEARNESS) - 1)]
        for one in (node, *_holding(node)):
            weights[one] = max(weights.get(one, 0), weight if one == node else weight * _BESIDE)
    found: dict[str, tuple[float, str]] = {}
    for link in islice(
        _about(graph, sorted(weights, key=lambda n: (-weights[n], n))), 4 * _BROUGHT
    ):
        found.setdefault(link[0], (weights[link[2]], link[2]))
    for link, depth in reached.links.items():  # A statement that is itself an edge of the answer.
        if isinstance(said := link[4], Said) and said.memory_id and link[1] != "about":
            edge = (_NEARNESS[min(depth, len(_NEARNESS)) - 1], link[2])
            found[said.memory_id] = max(found.get(said.memory_id, edge), edge)
    return dict(sorted(found.items(), key=lambda one: -one[1][0])[:_BROUGHT])
