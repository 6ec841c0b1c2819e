"""What is known of one file of code. The command line reads it, and recall joins the files up."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple
from zlib import crc32

from alaya import limits

Language = Literal[
    "c",
    "cpp",
    "csharp",
    "go",
    "java",
    "javascript",
    "kotlin",
    "php",
    "python",
    "ruby",
    "rust",
    "swift",
    "typescript",
]
SymbolKind = Literal["function", "method", "class", "interface", "type", "constant", "test"]
# `defines` is not among these: a symbol's name says what holds it.
Relation = Literal["calls", "imports", "tests", "extends", "implements", "uses"]

FILE = -1  # The source of a fact that is in no symbol.
LONGEST_NAME = 300
MOST_SYMBOLS, MOST_FACTS = limits.SYMBOLS_PER_FILE, limits.FACTS_PER_FILE

_SAMPLED = 16  # Lines. Where four in five are kept, under 1% of samples would show only half.
_BITS = 16
SHAPE_BITS = _SAMPLED * _BITS
_LAYOUT = b" \t\r\f\"';,"  # What a formatter changes.
_MARKS = b"(){}[]/*#<>-=_`"


class Symbol(NamedTuple):
    name: str  # With whatever holds it, as in `Client.send`.
    kind: SymbolKind
    line: int
    shape: int


class Fact(NamedTuple):
    source: int  # A place among the file's symbols, or FILE.
    relation: Relation
    target: str  # As the code names it, which recall matches with a definition.
    line: int


def line_marks(text: bytes) -> list[int]:
    """A small hash of each line, whatever its layout; 0 for one that says nothing."""
    return [
        crc32(line) % ((1 << _BITS) - 1) + 1 if line.strip(_MARKS) else 0
        for line in text.translate(None, _LAYOUT).split(b"\n")
    ]


def shape_of(marks: Iterable[int]) -> int:
    """The least few marks, as one number. They are the same sample of lines in any version of a
    text, so two shapes tell how much was kept, and no line has to leave the machine."""
    shape = 0
    for mark in sorted(set(marks) - {0})[:_SAMPLED]:
        shape = shape << _BITS | mark
    return shape


def kept(old: int, new: int) -> float:
    """About what share of the old text's lines the new one still has."""
    before, after = marks_in(old), marks_in(new)
    if len(after) == _SAMPLED:  # It may have any of the greater ones.
        before = {mark for mark in before if mark <= max(after)}
    return len(before & after) / len(before) if before else 1.0


def marks_in(shape: int) -> set[int]:
    return {shape >> place & (1 << _BITS) - 1 for place in range(0, shape.bit_length(), _BITS)}


def packed(
    symbols: Sequence[tuple[str, SymbolKind, int, int]],
    facts: Sequence[tuple[int, Relation, str, int]],
) -> dict[str, Any]:
    """As stored: each name once, since every string is searched for secrets."""
    places: dict[str, int] = {}

    def of(name: str) -> int:
        return places.setdefault(name, len(places))

    return {
        "symbols": [one for s in symbols for one in (of(s[0]), of(s[1]), s[2], s[3])],
        "facts": [one for f in facts for one in (f[0], of(f[1]), of(f[2]), f[3])],
        "names": list(places),
    }


def symbols_in(body: Mapping[str, Any]) -> list[Symbol]:
    names, flat = body["names"], iter(body["symbols"])
    rows = zip(flat, flat, flat, flat, strict=True)
    return [Symbol(names[name], names[kind], line, shape) for name, kind, line, shape in rows]


def facts_in(body: Mapping[str, Any]) -> list[Fact]:
    names, flat = body["names"], iter(body["facts"])
    rows = zip(flat, flat, flat, flat, strict=True)
    return [Fact(source, names[how], names[target], line) for source, how, target, line in rows]
