"""What every format shows of a node and of an edge."""

import re
import unicodedata
from dataclasses import dataclass

from alaya_cli import terminal
from alaya_cli.client import Json

# Each family of nodes has a hue, in degrees. What is external is grey.
HUES = {"memory": 42, "file": 212, "symbol": 268, "people": 340, "entity": 158, "external": None}
CODE = ("file", "symbol", "external")
UNSURE = 0.6  # Below it, an edge is little better than a toss of a coin.
_FAMILIES = {"person": "people", "team": "people"}
_COLUMNS, _LINES = 24, 3
# Where a name is best broken, and where next. A file's ending stays with it.
_BREAKS = (
    re.compile(r"(?:[^ /.:]|\.(?=\w{1,4}$))*[ /.:]*"),
    re.compile(r"[^_-]*[_-]*"),
    re.compile(r".[^A-Z]*"),
    re.compile("."),
)
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Box:
    node: Json
    family: str
    lines: list[str]
    marks: list[str]  # In words, since a style alone is lost on some readers.
    is_start: bool

    @property
    def is_code(self) -> bool:
        return self.family in CODE

    @property
    def rows(self) -> list[str]:
        return [*self.lines, *([f"({', '.join(self.marks)})"] if self.marks else [])]


@dataclass(frozen=True, slots=True)
class Arrow:
    edge: Json
    source: int  # Both are places among the boxes, so that no id need be written as one.
    target: int
    label: str
    is_draft: bool
    is_unsure: bool


def read(reply: Json) -> tuple[list[Box], list[Arrow]]:
    nodes, start = {one["id"]: one for one in reply["nodes"]}, set(reply.get("start", ()))
    places = {id: place for place, id in enumerate(nodes)}
    return [_box(one, id in start) for id, one in nodes.items()], [
        _arrow(one, places[one["source"]], places[one["target"]])
        for one in reply.get("edges", ())
        if one["source"] in places and one["target"] in places
    ]


def _box(node: Json, is_start: bool) -> Box:
    type, standing = node["type"], node.get("standing") or ""
    marks = [standing] * (standing in ("draft", "locked", "retired"))
    marks += ["stale"] * bool(node.get("stale"))
    name = plain(node["name"]) or plain(node["id"])
    lines = _wrapped(name)
    if len(lines) > _LINES and type in CODE:
        lines = [f"…{lines[-_LINES]}", *lines[1 - _LINES :]]  # A path says most at its end.
    elif len(lines) > _LINES:
        lines = [*lines[: _LINES - 1], f"{lines[_LINES - 1]}…"]
    family = type if type in HUES else _FAMILIES.get(type, "entity")
    return Box(node, family, lines, marks, is_start)


def _arrow(edge: Json, source: int, target: int) -> Arrow:
    is_draft, is_unsure = edge["standing"] == "draft", edge["confidence"] < UNSURE
    marks = ["draft"] * is_draft + [f"{edge['confidence']:.0%}"] * is_unsure
    label = terminal.start_of(plain(edge.get("role") or edge["predicate"]), 2 * _COLUMNS)
    label += f" ({', '.join(marks)})" * bool(marks)
    return Arrow(edge, source, target, label, is_draft, is_unsure)


def plain(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", terminal.one_line(text))


def cells(text: str) -> int:
    """Its width, in a font of fixed pitch."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else not unicodedata.combining(char)
        for char in text
    )


def _wrapped(name: str) -> list[str]:
    lines = [""]
    for piece in _pieces(name):
        if cells((lines[-1] + piece).rstrip()) > _COLUMNS:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _pieces(text: str, depth: int = 0) -> list[str]:
    if cells(text.rstrip()) <= _COLUMNS:
        return [text]
    return [piece for part in _BREAKS[depth].findall(text) for piece in _pieces(part, depth + 1)]
