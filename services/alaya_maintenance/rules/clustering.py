"""Communities of memories that are used together, and the chains that could be cut short."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from statistics import fmean

from alaya import communities, ids
from alaya.communities import Graph
from alaya.events.garden import Cluster

CAPSULE_SIZE, CAPSULE_WEIGHT = 5, 0.30
_SMALLEST = 3
_STRONG = 0.5
_BRANCHES = 4  # Of a memory's strong links, whose far ends are paired.


def clusters(graph: Graph) -> list[Cluster]:
    if len(graph) < _SMALLEST:
        return []
    found = [one for one in communities.of(graph) if len(one) >= _SMALLEST]
    home = {id: place for place, members in enumerate(found) for id in members}
    return sorted((_cluster(graph, one, home) for one in found), key=lambda one: one.id)


def _cluster(graph: Graph, members: set[str], home: Mapping[str, int]) -> Cluster:
    bridges = (id for id in members if any(o in home and o not in members for o in graph[id]))
    return Cluster(
        id=ids.derive("cluster", min(members)),
        members=tuple(communities.most_central_first(graph, members)),
        bridges=tuple(sorted(bridges)),
        weight=mean_weight(graph, members),
    )


def mean_weight(graph: Graph, members: set[str]) -> float:
    inside = [weight for id in members for other, weight in graph[id].items() if other in members]
    return round(fmean(inside), 3) if inside else 0


def is_same(old: Cluster, new: Cluster) -> bool:
    """Weights fade every day, which is no news."""
    shape = (set(old.members), old.bridges) == (set(new.members), new.bridges)
    return shape and abs(old.weight - new.weight) < 0.1


def shortcuts(graph: Graph) -> Iterator[tuple[str, str, float]]:
    """The ends of each chain of two strong links, where nothing joins them."""
    for middle in sorted(graph):
        links = graph[middle]
        strong = sorted((id for id in links if links[id] >= _STRONG), key=lambda id: -links[id])
        for first, last in combinations(sorted(strong[:_BRANCHES]), 2):
            if last not in graph[first]:
                yield first, last, round(links[first] * links[last], 3)
