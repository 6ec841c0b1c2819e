"""The graph in the form that communities are found in: a file stands for its symbols."""

import heapq
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from alaya import communities
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.codebase import EXTERNAL, Link
from alaya_recall.rules.graph.view import Graph, is_memory
from alaya_recall.rules.graph.walking import Way

_STRONGEST = 8  # Of each node's ties. The others cost time, and only blur the borders.
_AGE = 10  # Digits.

Ties = dict[str, Counter[str]]


def gather(graph: Graph, way: Way, ties: Ties) -> Iterator[None]:
    """It yields after each file and each memory."""

    def whole(node: str) -> str:
        if is_memory(node):  # Ties are settled by name, and an id is random.
            return f"{graph.age(node):0{_AGE}}{node}"
        return names.of_file(names.parts_of(node)[0]) if node.startswith(names.SYMBOL) else node

    def of_memory(id: str) -> list[Link]:
        """A triple's own edge stands for its memory."""
        structure, stated = graph.claims.of[id].structure, graph.stated_by(id)
        return [*stated[: 1 if structure and structure.is_triple else None], *graph.between(id)]

    said = map(of_memory, graph.memories())
    leaving = graph.code.leaving
    of_code = (
        [o for n in file.nodes for o in leaving.get(n, ())] for file in graph.code.files.values()
    )
    for some in (said, of_code):
        for links in some:
            for source, predicate, target, confidence, _ in links:
                is_wanted = predicate in way.predicates if way.predicates else predicate != "stated"
                is_wanted &= confidence >= way.floor and not target.startswith(EXTERNAL)
                if is_wanted and (a := whole(source)) != (b := whole(target)):
                    # In hundredths, so that a sum is the same in any order.
                    ties.setdefault(a, Counter())[b] += round(100 * confidence)
                    ties.setdefault(b, Counter())[a] += round(100 * confidence)
            yield


def groups(ties: Ties) -> list[list[str]]:
    """The largest first, each with its most central first."""
    pruned: dict[str, dict[str, float]] = defaultdict(dict)
    for node, its in ties.items():
        for other in heapq.nsmallest(_STRONGEST, its, key=lambda one: (-its[one], one)):
            pruned[node][other] = pruned[other][node] = its[other] ** 0.5
    found = [communities.most_central_first(pruned, one) for one in communities.of(pruned)]
    found = sorted((one for one in found if len(one) > 1), key=lambda one: (-len(one), one[0]))
    return [[node[_AGE:] if is_memory(node) else node for node in one] for one in found]


def folder_of(members: Sequence[str]) -> str:
    """The one that holds the most of its files, if it is mostly files."""
    paths = [names.parts_of(one)[0] for one in members if names.is_node(one)]
    if 2 * len(paths) < len(members):
        return ""
    own = [path for path in paths if not names.is_test(path)] or paths
    return Counter(map(posixpath.dirname, own)).most_common(1)[0][0]
