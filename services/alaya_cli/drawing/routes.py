"""How each arrow runs between the boxes, and where along it the label goes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from alaya_cli.drawing.layout import Points, inside

_BENDS = (0, 30, -30, 60, -60, 100, -100, 150, -150)  # Pixels aside. The first that is clear wins.
_ALONG = np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82])
_SAMPLES = np.linspace(0.04, 0.96, 24)
_CLEARANCE = 3  # Between a box and an arrow's end. page.js has the same.
_HEAD = 9  # A label must not hide it.
_LOOP = 56


@dataclass(frozen=True, slots=True)
class Route:
    points: Points  # Of a quadratic curve: its start, its control and its end.
    bend: int
    along: float
    label: Points
    is_crowded: bool  # Its label found no free place.


def between(
    at: Points, sizes: Points, pairs: Sequence[tuple[int, int]], labels: Points
) -> list[Route]:
    """`labels` is the size of each one's."""
    taken: dict[tuple[int, int], list[int]] = defaultdict(list)
    # What a label must keep off: the boxes, and then each label that has been placed.
    spots, spans, count = np.vstack([at, labels]), np.vstack([sizes, labels]), len(at)
    routes = []
    for (source, target), size in zip(pairs, labels, strict=True):
        side, used = 1 if source <= target else -1, taken[min(source, target), max(source, target)]
        free = [bend for bend in _BENDS if bend not in used] or [max(used) + 40]
        best: tuple[int, Route] | None = None
        for bend in [_LOOP * (len(used) + 1)] if source == target else free:
            points = _curve(at, sizes, source, target, side * bend)
            crossed = inside(_on(points, _SAMPLES), at, sizes / 2 + 2)
            crossed[:, [source, target]] = False
            places = _on(points, _ALONG)
            is_free = ~inside(places, spots[:count], (spans[:count] + size) / 2).any(1)
            is_free &= (np.abs(places - points[2]) > size / 2 + _HEAD).any(1)
            first, is_crowded = is_free.argmax(), not is_free.any()
            cost = 2 * int(crossed.any(0).sum()) + 3 * is_crowded
            if best is None or cost < best[0]:
                best = cost, Route(points, side * bend, _ALONG[first], places[first], is_crowded)
            if not cost:
                break
        assert best
        routes.append(route := best[1])
        used.append(side * route.bend)
        if not route.is_crowded:
            spots[count], spans[count] = route.label, size
            count += 1
    return routes


def _curve(at: Points, sizes: Points, source: int, target: int, bend: float) -> Points:
    """page.js does the same while a box is dragged."""
    start, end = at[source], at[target]
    if source == target:
        top = start - (0, sizes[source][1] / 2 + _CLEARANCE)
        return np.asarray(top + np.array([(-16, 0), (0, -bend), (16, 0)]))
    x, y = (end - start) / np.hypot(*(end - start))
    control = (start + end) / 2 + (-y * bend, x * bend)
    start, end = _rim(start, sizes[source], control), _rim(end, sizes[target], control)
    return np.array([start, control if bend else (start + end) / 2, end])


def _rim(centre: Points, size: Points, towards: Points) -> Points:
    way = towards - centre
    return np.asarray(centre + way / max((np.abs(way) / (size / 2 + _CLEARANCE)).max(), 1e-9))


def _on(points: Points, along: Points) -> Points:
    t = along[:, None]
    return np.asarray((1 - t) ** 2 * points[0] + 2 * t * (1 - t) * points[1] + t**2 * points[2])
