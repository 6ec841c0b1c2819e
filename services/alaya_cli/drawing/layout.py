"""Where each box goes: near those that it is tied to, and over none. Nothing here is random."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

# The lengths are pixels, chosen by eye at 40 nodes.
_EDGE = np.array([170.0, 100.0])  # Wider than tall, as labels and screens are.
_GAP = np.array([44.0, 40.0])
_LABEL = np.array([84.0, 44.0])  # What an edge needs between its boxes, in one way or the other.
_APART = 60.0  # Between parts that no edge joins.
_SCREEN = 1.7
_ROUNDS, _WORK = 160, 30_000_000  # A round costs the square of the count, so many get fewer.
_FEW = 80  # With more boxes than this, untangling takes seconds and gains little.
_TURN = np.pi * (3 - np.sqrt(5))  # The golden angle, by which a spiral covers the plane evenly.


def centres(sizes: Points, pairs: Sequence[tuple[int, int]]) -> Points:
    graph = nx.Graph()
    graph.add_nodes_from(range(len(sizes)))
    graph.add_edges_from(pairs)
    for one, other, data in graph.edges(data=True):  # Room is needed where both ends are busy.
        data["weight"] = 0.45 + 0.45 * min(graph.degree[one], graph.degree[other]) ** 0.7
    parts = sorted(map(sorted, nx.connected_components(graph)), key=lambda part: (-len(part), part))
    placed = np.zeros_like(sizes)
    for part in parts:
        rough = _by_distance(_hops(graph, part), sizes[part] + _GAP)
        placed[part] = _cleared(rough, sizes[part] + _GAP * 0.8)
        if len(part) <= _FEW:
            ties = [(part.index(a), part.index(b)) for a, b in graph.edges(part) if a != b]
            placed[part] = _untangled(placed[part], sizes[part], ties)
    return _shelved(placed, sizes, parts)


def inside(points: Points, centres: Points, reach: Points) -> NDArray[np.bool_]:
    """By point and by box."""
    x, y = (np.abs(points[:, axis, None] - centres[:, axis]) < reach[:, axis] for axis in (0, 1))
    return np.asarray(x & y)


def _hops(graph: nx.Graph, part: list[int]) -> Points:
    lengths = (nx.single_source_dijkstra_path_length(graph, one) for one in part)
    return np.array([[its[other] for other in part] for its in lengths], float)


def _spiral(count: int) -> Points:
    steps = np.arange(count)
    ways = np.stack([np.cos(steps * _TURN), np.sin(steps * _TURN)], 1)
    return np.asarray(np.sqrt(steps)[:, None] * ways)


def _by_distance(hops: Points, sizes: Points) -> Points:
    """Stress majorization: distances on the page come to match those in the graph. From halfway
    on, two boxes that overlap are also drawn apart. networkx's own would need SciPy."""
    count = len(hops)
    if count < 3:
        return np.array([[0, 0], [sizes[:, 0].mean() + _EDGE[0] / 2, 0]])[:count]
    squared = hops**2
    centred = squared - squared.mean(0) - squared.mean(1)[:, None] + squared.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    at = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1])) + _spiral(count) / np.sqrt(count) / 4
    reach = [(side[:, None] + side) / 2 for side in (sizes / _EDGE).T]
    others = 1 - np.eye(count)
    usual = others / np.maximum(squared, 0.5)
    # A crowd needs more room than its few hops would give it.
    hops = hops * max(1, np.sqrt((sizes / _EDGE).prod(1).sum() / hops.mean() ** 2) / 1.5)
    rounds = min(_ROUNDS, _WORK // count**2 + 2)
    for round in range(rounds):
        x, y = (side[:, None] - side for side in at.T)
        apart = np.sqrt(x * x + y * y) + 1e-9
        weights, stretch = usual, hops / apart
        if round >= rounds // 2:
            clear = np.maximum(np.abs(x) / reach[0], np.abs(y) / reach[1]) + 1e-9
            weights = np.where(clear < 1, 4 * others, usual)
            stretch = np.where(clear < 1, 1.1 / clear, np.maximum(stretch, 1 / clear))
        pull = weights * stretch
        moved = weights @ at + np.stack([(pull * x).sum(1), (pull * y).sum(1)], 1)
        at = 0.2 * at + 0.8 * moved / weights.sum(1)[:, None]
    return np.asarray(at * _EDGE)


def _cleared(rough: Points, sizes: Points) -> Points:
    """From the middle outwards, each takes the nearest place that is free."""
    order = np.argsort((((rough - rough.mean(0)) / _EDGE) ** 2).sum(1), kind="stable")
    placed = rough.copy()
    for done, one in enumerate(order):
        before, step = order[:done], 6.0
        reach = (sizes[before] + sizes[one]) / 2
        while True:
            tried = rough[one] + _spiral(64) * step * (1.5, 1)
            free = ~inside(tried, placed[before], reach).any(1)
            if free.any():
                placed[one] = tried[free.argmax()]
                break
            step *= 1.5
    return placed


def _untangled(at: Points, sizes: Points, ties: list[tuple[int, int]]) -> Points:
    """Each box steps aside if fewer edges then pass behind a box, where they seem to end."""
    ends = np.array(ties, int).reshape(-1, 2)
    steps = _spiral(80) * (20, 14)
    for one in [*range(len(at))] * 2:
        tried, others = at[one] + steps, np.arange(len(at)) != one
        is_own = (ends == one).any(1)
        starts, stops = at[ends[~is_own].T]
        cost = np.hypot(*steps.T) / 200
        cost += _meets(starts, stops, tried[:, None], sizes[one]).sum(1)
        for far in ends[is_own].sum(1) - one:
            rest = others & (np.arange(len(at)) != far)
            cost += _meets(tried[:, None], at[far], at[rest], sizes[rest]).sum(1)
            room = np.abs(tried - at[far]) - (sizes[one] + sizes[far]) / 2
            cost += (room < _LABEL).all(1)
        reach = (sizes[others] + sizes[one]) / 2 + _GAP / 2
        cost[inside(tried, at[others], reach).any(1)] = np.inf
        at[one] = tried[cost.argmin()]
    return at


def _meets(starts: Points, stops: Points, centres: Points, sizes: Points) -> NDArray[np.bool_]:
    """Whether a segment meets a box: it does unless one of three axes parts them."""
    half, off, reach = (stops - starts) / 2, (starts + stops) / 2 - centres, sizes / 2 + 6
    across = np.abs(off[..., 0] * half[..., 1] - off[..., 1] * half[..., 0])
    is_near = (np.abs(off) < np.abs(half) + reach).all(-1)
    return np.asarray(is_near & (across < (reach * np.abs(half)[..., ::-1]).sum(-1)))


def _shelved(placed: Points, sizes: Points, parts: list[list[int]]) -> Points:
    """The parts in rows, about as wide as a screen is for its height."""
    lows = [(placed[part] - sizes[part] / 2).min(0) for part in parts]
    spans = [
        (placed[part] + sizes[part] / 2).max(0) - low + _APART
        for part, low in zip(parts, lows, strict=True)
    ]
    width = max([np.sqrt(_SCREEN * sum(s.prod() for s in spans)), *(s[0] for s in spans)])
    x = y = tallest = 0.0
    for part, low, span in zip(parts, lows, spans, strict=True):
        if x and x + span[0] > width:
            x, y, tallest = 0.0, y + tallest, 0.0
        placed[part] += (x, y) - low
        x, tallest = x + span[0], max(tallest, span[1])
    return placed
