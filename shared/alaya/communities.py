"""Cutting a graph into communities, by Louvain's method."""

from collections.abc import Mapping

Graph = Mapping[str, Mapping[str, float]]  # Each link's weight, from both of its ends.


def of(graph: Graph) -> list[set[str]]:
    """The same graph gives the same ones, in whatever order it came."""
    import networkx  # It is large, and seldom needed.

    whole = networkx.Graph()
    whole.add_edges_from((a, b) for a in sorted(graph) for b in sorted(graph[a]) if a < b)
    found: list[set[str]] = []
    # Each part by itself, or what goes on elsewhere would change how it is cut. Nodes are numbered,
    # since a set of strings has another order in each process.
    for part in map(sorted, networkx.connected_components(whole)):
        places = {id: place for place, id in enumerate(part)}
        numbered = networkx.Graph()
        numbered.add_weighted_edges_from(
            (places[a], places[b], graph[a][b]) for a in part for b in sorted(graph[a]) if a < b
        )
        cut = networkx.community.louvain_communities(numbered, seed=0)
        found += [{part[place] for place in one} for one in cut]
    return found


def most_central_first(graph: Graph, members: set[str]) -> list[str]:
    def pull(id: str) -> float:
        return round(sum(weight for other, weight in graph[id].items() if other in members), 6)

    return sorted(members, key=lambda id: (-pull(id), id))
