"""The graph as one page, which loads nothing and runs only its own script."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.drawing import figures
from alaya_cli.drawing.figures import HUES, UNSURE, Arrow, Box

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header>
<div><h1>{title}</h1><p>{summary}</p></div>
<input id="find" type="search" placeholder="Find a node" aria-label="Find a node">
<button id="fit">Fit</button>
<button id="theme">Light or dark</button>
</header>
<main>
{graph}
<aside id="details" aria-live="polite" hidden></aside>
</main>
<footer>
<ul>{legend}</ul>
<p>Click a node for details. Drag to move, and scroll to zoom.</p>
</footer>
<script>{script}</script>
</body>
</html>
"""


def page(reply: Json, title: str) -> str:
    from alaya_cli.drawing import svg  # numpy and networkx are slow to import.

    boxes, arrows = figures.read(reply)
    style, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    style += "".join(f".{family} {{ --hue: {hue}; }}\n" for family, hue in HUES.items() if hue)
    summary = (
        f"{terminal.count(len(boxes), 'node')} and {terminal.count(len(arrows), 'edge')}.",
        "There is more than the limit let through." * bool(reply.get("truncated")),
        reply.get("note") or "",
    )
    return _PAGE.format(
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        title=escape(figures.plain(title)),
        summary=escape(figures.plain(" ".join(summary))),
        style=style,
        script=script,
        graph=svg.draw(boxes, arrows) if boxes else '<svg id="graph" viewBox="0 0 1 1"></svg>',
        legend=_legend(boxes, arrows),
    )


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _legend(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> str:
    """Of only what is drawn."""
    keys = {
        f"swatch {family}": ", ".join(sorted({b.node["type"] for b in boxes if b.family == family}))
        for family in HUES
    }
    keys["swatch start"] = "asked about" * any(one.is_start for one in boxes)
    for mark in ("draft", "stale"):
        keys[f"swatch {mark}"] = mark * any(mark in one.marks for one in boxes)
    keys["stroke draft"] = "draft edge" * any(one.is_draft for one in arrows)
    keys["stroke unsure"] = f"under {UNSURE:.0%} sure" * any(one.is_unsure for one in arrows)
    return "".join(
        f'<li><i class="{name}"></i>{escape(said)}</li>' for name, said in keys.items() if said
    )
