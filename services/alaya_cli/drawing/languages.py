"""The graph in Mermaid and in DOT."""

import colorsys
import re

from alaya.sizes import cut
from alaya_cli.client import Json
from alaya_cli.drawing import figures
from alaya_cli.drawing.figures import HUES

# Mermaid looks for its own syntax even within quotes, and then reads a label as Markdown and as
# HTML. So only what is known to mean nothing is left as it is.
_MEANINGFUL = re.compile(
    r"[^\w .,/()…-]|(?<![^\W_])_|_(?![^\W_])|^-|(?<=\d)[.)](?= |$)|(?<=direction) |(?<=www)\.", re.I
)
_QUOTED = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_LONGEST = 80
_INK, _LINE = "#1f2328", "#6b7280"


def mermaid(reply: Json) -> str:
    boxes, arrows = figures.read(reply)
    lines = ["flowchart LR"]
    for place, box in enumerate(boxes):
        name = cut(figures.plain(box.node["name"]) or box.lines[0], _LONGEST)  # Mermaid wraps it.
        rows = box.rows if box.is_code else [name, *box.rows[len(box.lines) :]]
        label = "<br>".join(map(_coded, rows))
        lines.append(f'n{place}["{label}"]' if box.is_code else f'n{place}("{label}")')
    for one in arrows:
        line = "-.->" if one.is_draft or one.is_unsure else "-->"
        lines.append(f'n{one.source} {line}|"{_coded(one.label) or " "}"| n{one.target}')
    styles = {
        family: f"fill:{_tint(family, 0.92)},stroke:{_tint(family, 0.4)},color:{_INK}"
        for family in HUES
    }
    styles |= {
        "start": "stroke-width:4px,font-weight:bold",
        "draft": "stroke-dasharray:5 3",
        "stale": f"color:{_LINE},font-style:italic",
    }
    for name, style in styles.items():
        having = [
            f"n{place}"
            for place, box in enumerate(boxes)
            if name in (box.family, *box.marks, "start" * box.is_start)
        ]
        if having:
            lines += [f"classDef {name} {style}", f"class {','.join(having)} {name}"]
    return "\n  ".join(lines) + "\n"


def dot(reply: Json) -> str:
    boxes, arrows = figures.read(reply)
    lines = [
        "digraph alaya {",
        "rankdir=LR",
        'node [shape=box, fontname="Helvetica", fontsize=11, margin="0.14,0.06"]',
        f'edge [fontname="Helvetica", fontsize=9, color="{_LINE}", arrowsize=0.7]',
    ]
    for place, box in enumerate(boxes):
        style = ["filled"] + ["rounded"] * (not box.is_code) + ["dashed"] * ("draft" in box.marks)
        label = "\\n".join(row.translate(_QUOTED) for row in box.rows)
        lines.append(
            f'n{place} [label="{label}", style="{",".join(style)}", '
            f'fillcolor="{_tint(box.family, 0.92)}", color="{_tint(box.family, 0.4)}"'
            + ', penwidth=3, fontname="Helvetica-Bold"' * box.is_start
            + f', fontcolor="{_LINE}"' * ("stale" in box.marks)
            + "]"
        )
    for one in arrows:
        line = ", style=dashed" if one.is_draft else ", style=dotted" * one.is_unsure
        label = one.label.translate(_QUOTED)
        lines.append(f'n{one.source} -> n{one.target} [label="{label}"{line}]')
    return "\n  ".join(lines) + "\n}\n"


def _coded(text: str) -> str:
    return _MEANINGFUL.sub(lambda found: f"#{ord(found[0])};", text)


def _tint(family: str, lightness: float) -> str:
    hue = HUES[family]
    parts = colorsys.hls_to_rgb((hue or 0) / 360, lightness, 0.65 if hue else 0)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
