"""The graph as SVG. Its looks are in page.css, and page.js reads its `data-` attributes."""

from collections.abc import Sequence
from html import escape

import numpy as np

from alaya_cli.drawing import layout, routes
from alaya_cli.drawing.figures import Arrow, Box, cells, plain

# Pixels. The font has a fixed pitch, so that a label's width is known without a browser.
_CELL, _ROW, _SMALL_CELL, _SMALL_ROW = 7.9, 16, 6.7, 14
_MARGIN = 30
_HEADS = "".join(
    f'<marker id="{name}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9" '
    'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 1L10 5L0 9z"/></marker>'
    for name in ("head", "lit-head")
)


def draw(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> str:
    sizes = np.array(
        [(max(map(cells, one.rows)) * _CELL + 20, len(one.rows) * _ROW + 12) for one in boxes]
    )
    labels = np.array([(cells(one.label) * _SMALL_CELL + 4, _SMALL_ROW) for one in arrows])
    pairs = [(one.source, one.target) for one in arrows]
    at = layout.centres(sizes, pairs).round()
    ways = routes.between(at, sizes, pairs, labels.reshape(-1, 2))
    corners = np.vstack([at - sizes / 2, at + sizes / 2, *(way.label for way in ways)])
    low, span = corners.min(0) - _MARGIN, np.ptp(corners, axis=0) + 2 * _MARGIN
    return "\n".join(
        (
            f'<svg id="graph" viewBox="{_numbers(*low, *span)}"><defs>{_HEADS}</defs>',
            *map(_edge, arrows, ways),
            *map(_label, arrows, ways),
            *map(_node, boxes, at, sizes),
            "</svg>",
        )
    )


def _node(box: Box, at: layout.Points, size: layout.Points) -> str:
    node, (width, height) = box.node, size
    classes = " ".join(("node", box.family, *box.marks, *["start"] * box.is_start))
    about = (node["type"], node.get("kind"), node.get("standing"), "stale" * ("stale" in box.marks))
    data = _data(
        name=node["name"],
        about=" · ".join(filter(None, about)),
        place=node.get("place") or "",
        id=node["id"],
        box=_numbers(*at, *size),
    )
    rows = "".join(
        f'<text y="{_ROW * (row - (len(box.rows) - 1) / 2):g}"'
        + ' class="mark"' * (row >= len(box.lines))
        + f">{escape(text)}</text>"
        for row, text in enumerate(box.rows)
    )
    return (
        f'<g class="{classes}" transform="translate({_numbers(*at)})" tabindex="0" {data}>'
        f'<rect x="{-width / 2:.1f}" y="{-height / 2:.1f}" width="{width:.1f}" '
        f'height="{height:.1f}" rx="{3 if box.is_code else 12}"/>{rows}</g>'
    )


def _edge(arrow: Arrow, way: routes.Route) -> str:
    edge, (start, control, end) = arrow.edge, way.points
    about = (
        f"{edge['confidence']:.0%}" * (edge["confidence"] < 1),
        "draft" * arrow.is_draft,
        edge.get("place"),
    )
    data = _data(
        route=f"{arrow.source} {arrow.target} {way.bend:g} {way.along:g}",
        says=edge["predicate"] + f" ({edge.get('role')})" * bool(edge.get("role")),
        about=" · ".join(filter(None, about)),
    )
    classes = "edge" + " draft" * arrow.is_draft + " unsure" * arrow.is_unsure
    return f'<path class="{classes}" d="M{_numbers(*start)}Q{_numbers(*control, *end)}" {data}/>'


def _label(arrow: Arrow, way: routes.Route) -> str:
    classes, (x, y) = "label" + " crowded" * way.is_crowded, way.label
    return f'<text class="{classes}" x="{x:.1f}" y="{y:.1f}">{escape(arrow.label)}</text>'


def _data(**values: str) -> str:
    return " ".join(f'data-{name}="{escape(plain(value))}"' for name, value in values.items())


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.1f}" for value in values)
