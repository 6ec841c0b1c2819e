"""Communities of memories that are used together, and the chains that could be cut short."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from statistics import fmean

from alaya import ids
from alaya.events.garden import Cluster

Graph = Mapping[str, Mapping[str, float]]  # Each link's weight, from both of its ends.

CAPSULE_SIZE, CAPSULE_WEIGHT = 5, 0.30
_SMALLEST = 3
_STRONG = 0.5
_BRANCHES = 4  # Of a memory's strong links, whose far ends are paired.


def clusters(graph: Graph) -> list[Cluster]:
    """By Louvain's method. The same graph gives the same clusters, in whatever order it came."""
    if len(graph) < _SMALLEST:
        return []
    import networkx  # It is large, and most passes have no use for it.

    whole = networkx.Graph()
    whole.add_weighted_edges_from(
        (a, b, graph[a][b]) for a in sorted(graph) for b in sorted(graph[a]) if a < b
    )
    found: list[set[str]] = []
    # Each part by itself, or what goes on elsewhere would change how it is cut. Nodes are numbered,
    # since a set of strings has another order in each process.
    for part in map(sorted, networkx.connected_components(whole)):
        places = {id: place for place, id in enumerate(part)}
        numbered = networkx.Graph()
        numbered.add_weighted_edges_from(
            (places[a], places[b], graph[a][b]) for a in part for b in sorted(graph[a]) if a < b
        )
        communities = networkx.community.louvain_communities(numbered, seed=0)
        found += [{part[place] for place in one} for one in communities if len(one) >= _SMALLEST]
    home = {id: place for place, members in enumerate(found) for id in members}
    return sorted((_cluster(graph, one, home) for one in found), key=lambda one: one.id)


def _cluster(graph: Graph, members: set[str], home: Mapping[str, int]) -> Cluster:
    def pull(id: str) -> float:
        return round(sum(weight for other, weight in graph[id].items() if other in members), 6)

    bridges = (id for id in members if any(o in home and o not in members for o in graph[id]))
    return Cluster(
        id=ids.derive("cluster", min(members)),
        members=tuple(sorted(members, key=lambda id: (-pull(id), id))),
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
