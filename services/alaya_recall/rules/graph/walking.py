"""Walks over the graph. Each gives the same answer whenever the graph is the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import islice

from alaya import ontology
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.codebase import EXTERNAL, Link, Said
from alaya_recall.rules.graph.view import Graph, is_memory

Step = tuple[str, tuple[Link, ...]]  # Where it ends, and by what: two edges, through a hyperedge.

_LOOKED_AT = 5000  # Of one node's edges, for the best few.
OPPOSITE = {"outbound": "inbound", "inbound": "outbound", "both": "both"}
_IMPACT_HOPS = 3
_IMPACT_FLOOR = 0.3


@dataclass(frozen=True, slots=True)
class Way:
    """Which edges may be taken."""

    predicates: frozenset[str] = frozenset()  # With none, any.
    direction: str = "both"
    floor: float = 0


@dataclass(slots=True)
class Reached:
    depths: dict[str, int] = field(default_factory=dict)  # In the order that they were reached in.
    links: dict[Link, int] = field(default_factory=dict)
    truncated: bool = False


def steps(graph: Graph, node: str, way: Way, *, is_end: bool = False) -> Iterator[Step]:
    """`is_end` is for a node that was named. No walk goes on through what is external, since
    nearly everything calls something."""
    if not is_end and node.startswith(EXTERNAL):
        return
    predicates, floor = way.predicates, way.floor
    forward, back = way.direction != "inbound", way.direction != "outbound"
    authorship = "stated" in predicates or (is_end and not is_memory(node))
    for link in graph.said_of(node, authorship=authorship) if graph.may_be_named(node) else ():
        source, predicate, target, confidence, said = link
        if confidence < floor or (predicates and predicate not in predicates):
            continue
        is_leaving = source == node
        if type(said) is Said and said.role:
            yield target if is_leaving else source, (link,)
            for other in () if is_leaving else graph.stated_by(source):
                if other != link and type(other[4]) is Said and other[4].role:
                    yield other[2], (link, other)
        elif (forward if is_leaving else back) or predicate in ontology.MUTUAL:
            yield target if is_leaving else source, (link,)
    for link in graph.code.leaving.get(node, ()) if forward else ():
        if link[3] >= floor and (not predicates or link[1] in predicates):
            yield link[2], (link,)
    for link in graph.code.arriving.get(node, ()) if back else ():
        if link[3] >= floor and (not predicates or link[1] in predicates):
            yield link[0], (link,)


def _merit(step: Step) -> tuple[bool, bool, bool, float, str, str]:
    """What people said, then the project's own code, the surest first."""
    node, (link, *_) = step
    is_code = type(link[4]) is int
    return link[1] == "stated", node.startswith(EXTERNAL), is_code, -link[3], _name(node), link[1]


def _name(node: str) -> str:
    """To sort by. Memories keep their order, which is not that of their random ids."""
    return "" if is_memory(node) else node


def _in_turns(found: list[Step]) -> list[Step]:
    """Each kind of edge has its turn, so that a limit does not leave only the commonest."""
    turns, ranked = Counter[tuple[str, bool]](), []
    for place, step in enumerate(sorted(found, key=_merit)):
        node, (link, *_) = step
        turns[kind := (link[1], node == link[2])] += 1
        ranked.append((_merit(step)[:3], turns[kind], place, step))
    return [one[3] for one in sorted(ranked)]


def expand(graph: Graph, start: Sequence[str], way: Way, hops: int, limit: int) -> Reached:
    reached = Reached(dict.fromkeys(start[:limit], 0), truncated=len(start) > limit)
    frontier = list(reached.depths)
    for depth in range(1, hops + 1):
        found: list[Step] = []
        for node in frontier:
            found += islice(steps(graph, node, way, is_end=depth == 1), _LOOKED_AT)
            if len(found) >= _LOOKED_AT:
                reached.truncated = True
                break
        frontier = []
        best = _in_turns(found)[: 4 * limit]
        reached.truncated |= len(best) < len(found)
        for _, links in best:
            new = {end: depth for link in links for end in (link[0], link[2])}
            new = {end: depth for end in new if end not in reached.depths}
            if len(reached.depths) + len(new) > limit:
                reached.truncated = True
                continue
            reached.depths |= new
            frontier += new
            for link in links:
                reached.links.setdefault(link, depth)
        if len(reached.depths) == limit and reached.truncated:
            break
    return reached


def with_members(graph: Graph, start: Sequence[str]) -> list[str]:
    """A file or a class stands for all that it defines, and a folder for its files."""
    found = dict.fromkeys(start)
    for path, name in map(names.parts_of, filter(names.is_node, start)):
        inside = [path] if path in graph.code.files else sorted(graph.code.inside.get(path, ()))
        for file in map(graph.code.files.__getitem__, inside):
            its = (one for one in file.symbols if not name or one.startswith(f"{name}."))
            found |= dict.fromkeys([names.of_file(file.path)] * (not name))
            found |= dict.fromkeys(names.of_symbol(file.path, one) for one in its)
    return list(found)


def around(graph: Graph, start: Sequence[str], way: Way, hops: int, limit: int) -> Reached:
    """Like `expand`, from these and their members. A member with no such edge is left out."""
    members = with_members(graph, start)[:_LOOKED_AT]
    found = expand(graph, members, way, hops, len(members) + limit)
    reached = Reached(dict.fromkeys(start[:limit], 0), truncated=found.truncated)
    # What joins two members says little of the whole, so it comes last.
    for link in sorted(
        found.links, key=lambda one: not found.depths[one[0]] + found.depths[one[2]]
    ):
        ends = {end: found.depths[end] for end in (link[0], link[2])}
        if len(reached.depths) + len(ends.keys() - reached.depths.keys()) > limit:
            reached.truncated = True
        else:
            reached.depths |= ends
            reached.links[link] = found.links[link]
    return reached


def impact(graph: Graph, start: Sequence[str], floor: float, limit: int) -> Reached:
    """What depends on these, however indirectly: their callers, their tests, and those of those."""
    way = Way(ontology.closure("depends_on"), "inbound", max(floor, _IMPACT_FLOOR))
    return around(graph, start, way, _IMPACT_HOPS, limit)


def path(
    graph: Graph, sources: Sequence[str], targets: Sequence[str], way: Way, hops: int
) -> list[Step] | None:
    """From both ends at once, always on the side that has less to look at. Its first step is its
    start, and has no edges."""
    ways = (way, Way(way.predicates, OPPOSITE[way.direction], way.floor))
    trails: list[dict[str, Step | None]] = [dict.fromkeys(sources), dict.fromkeys(targets)]
    ends, frontiers = {*sources, *targets}, [list(sources), list(targets)]
    meeting = next((node for node in sources if node in trails[1]), None)
    for _ in range(hops):
        if meeting or not all(frontiers):
            break
        side = int(_size(graph, frontiers[1], ways[1]) < _size(graph, frontiers[0], ways[0]))
        ours, theirs, frontier = trails[side], trails[1 - side], []
        for node in frontiers[side]:
            meetings = []
            for other, links in steps(graph, node, ways[side], is_end=node in ends):
                if other in ours or (other.startswith(EXTERNAL) and other not in ends):
                    continue
                if other in theirs:
                    meetings.append((other, links))
                else:
                    ours[other] = (node, links)
                    frontier.append(other)
            if meetings:
                meeting, links = min(meetings, key=_merit)
                ours[meeting] = (node, links)
                break
        frontiers[side] = sorted(frontier, key=_name)
    return _joined(trails, meeting) if meeting else None


def _size(graph: Graph, frontier: Sequence[str], way: Way) -> int:
    sides: dict[str, Mapping[str, Sized]] = {
        "outbound": graph.code.leaving,
        "inbound": graph.code.arriving,
    }
    taken = [side for name, side in sides.items() if way.direction in (name, "both")]
    return len(frontier) + sum(len(side.get(node, ())) for side in taken for node in frontier)


def _joined(trails: Sequence[dict[str, Step | None]], meeting: str) -> list[Step]:
    chain, node = list[Step](), meeting
    while before := trails[0][node]:
        chain.insert(0, (node, before[1]))
        node = before[0]
    chain.insert(0, (node, ()))
    node = meeting
    while after := trails[1][node]:
        node = after[0]
        chain.append((node, after[1][::-1]))
    return chain


def goes_both_ways(chain: Sequence[Step]) -> bool:
    """Of the edges that have a direction."""
    single = ((node, links[0]) for node, links in chain if len(links) == 1)
    return len({node == link[2] for node, link in single if link[1] not in ontology.MUTUAL}) > 1


def as_reached(chain: Sequence[Step]) -> Reached:
    reached = Reached()
    for depth, (node, links) in enumerate(chain):
        through = [links[0][0]] if len(links) > 1 else []
        reached.depths |= {one: depth for one in (*through, node) if one not in reached.depths}
        reached.links |= dict.fromkeys(links, depth)
    return reached
