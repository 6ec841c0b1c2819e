"""The symbols and facts of one file."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from time import monotonic, thread_time
from typing import NamedTuple

from tree_sitter import Node, Parser

from alaya.code import MOST_FACTS, Fact, Language, Relation, Symbol, shape_of
from alaya_cli.parsing.captures import Captured, captured
from alaya_cli.parsing.grammars import Grammar, grammar
from alaya_cli.parsing.languages import language_of
from alaya_cli.parsing.names import is_fit
from alaya_cli.parsing.outline import Outline
from alaya_cli.tree import Skip

SECONDS = 5.0  # Of the processor, for a file. The largest that is read takes about one.
_PIECE = 1024  # Bytes. Each predicate of a query copies a piece, so they are small.

_CPP = re.compile(
    rb"^[ \t]*+(?:class\s++\w[\w \t]*+\s*+[:{;]|namespace\s++[\w:]*+\s*+\{|template\s*<"
    rb"|(?:public|private|protected):|using\s+\w[\w: ]*[=;]|#\s*include\s*<\w+>)",
    re.MULTILINE,
)


class Parsed(NamedTuple):
    language: Language
    symbols: list[Symbol]
    facts: list[Fact]
    lines: int
    shape: int
    has_errors: bool


def parse(path: str, text: bytes) -> Parsed:
    """`text` is as `tree.as_text` gives it. Raises `Skip`."""
    language = language_of(path)
    if language is None:
        raise Skip("not code")
    if path.endswith(".h") and _CPP.search(text):
        language = "cpp"
    rules = grammar("tsx" if path.endswith(".tsx") else language)
    lines = text.count(b"\n") + (text[-1:] not in b"\n")
    if not text.isascii():  # Predicates fail on bytes that are not UTF-8.
        text = text.decode(errors="replace").encode()
    text += b"\n"  # Some grammars want a last line to end.
    is_late = _deadline()
    root = _root(rules, text, is_late)
    found = captured(rules, root, text, is_late)
    outline = Outline(path, text, found, is_late)
    if is_late():
        raise Skip("too complex")
    facts = _facts(found, outline, rules)
    return Parsed(language, outline.symbols, facts, lines, shape_of(outline.marks), root.has_error)


def _root(rules: Grammar, text: bytes, is_late: Callable[..., bool]) -> Node:
    if any(re.search(pattern.encode(), text) for pattern in rules.words.fatal):
        raise Skip("too complex")
    for pattern in rules.words.blank:
        text = re.sub(pattern.encode(), lambda found: b" " * len(found[0]), text)
    try:
        # Only a parser that reads through a function can be stopped.
        parser = Parser(rules.language)
        tree = parser.parse(lambda at, _: text[at : at + _PIECE], progress_callback=is_late)
    except ValueError:
        raise Skip("too complex") from None
    return tree.root_node


def _deadline() -> Callable[..., bool]:
    """A busy machine must not lose files, but the processor's clock is the dearer one to read."""
    wall, work = monotonic() + SECONDS, thread_time() + SECONDS
    return lambda *_: monotonic() > wall and thread_time() > work


def _facts(found: Captured, outline: Outline, rules: Grammar) -> list[Fact]:
    ignored, inline = _edges(found.ignored), _edges(found.inline)
    own = {symbol.name for symbol in outline.symbols}
    meant: dict[str, str] = {}
    facts: dict[tuple[int, Relation, str], int] = {}
    for start, relation, target in _once(found):
        holder = outline.holders[bisect_right(outline.starts, start) - 1]
        if relation == "imports":
            if bisect_right(inline, start) % 2 and target.partition(".")[0] == "super":
                target = f"self{target[5:]}".replace("self.super", "super", 1)
            if target == "self" or not is_fit(target):
                continue
        elif bisect_right(ignored, start) % 2:
            continue
        else:
            if holder.self and target.startswith(f"{holder.self}."):
                target = "self" + target[len(holder.self) :]
            if target not in meant:
                meant[target] = _meant(target, found, rules, own)
            target = meant[target]
            if not target or (relation == "uses" and (target == holder.name or len(target) == 1)):
                continue
            if relation == "calls" and holder.is_test:
                if rules.helpers.search(target):
                    continue
                relation = "tests"
        key = (outline.place_of(holder.name), relation, target)
        if key not in facts:
            facts[key] = outline.line_of(start)
    rows = list(facts.items())
    if len(rows) > MOST_FACTS:  # What joins files up goes last.
        rows = sorted(rows, key=lambda row: row[0][1] in ("calls", "uses", "tests"))[:MOST_FACTS]
    return [Fact(*key, line) for key, line in rows]


def _once(found: Captured) -> Iterator[tuple[int, Relation, str]]:
    """In order, with only the earliest pattern's reading of each piece of code."""
    last = (0, 0, 0)
    for start, end, pattern, relation, target in sorted(found.mentions):
        if start != last[0] or end != last[1] or pattern == last[2]:
            last = (start, end, pattern)
            yield start, relation, target


def _edges(spans: list[tuple[int, int]]) -> list[int]:
    """A byte is in one of the spans if an odd number of these are at or before it."""
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += (start, end)
    return edges


def _meant(target: str, found: Captured, rules: Grammar, own: set[str]) -> str:
    """As other files would know it, or empty if it says nothing."""
    words, builtins = rules.words, rules.builtins
    for sigil in words.sigil:
        target = target.replace(sigil, "")
    if target.startswith("@"):
        target = f"self.{target.lstrip('@')}"
    first, dot, rest = target.partition(".")
    if dot and f"*.{target.rpartition('.')[2]}" in builtins:
        return ""
    if first in words.self or first in words.super:
        target = dot and f"{'self' if first in words.self else 'super'}.{rest}"
    elif first in found.aliases:
        target = found.aliases[first] + dot + rest
    elif first not in own and (
        target in found.locals or target in builtins or f"{first}.*" in builtins
    ):
        return ""
    return target if is_fit(target) else ""
