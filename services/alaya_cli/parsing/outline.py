"""A file's symbols, and which of them holds each byte."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple, cast

from alaya.code import FILE, MOST_SYMBOLS, Symbol, SymbolKind, line_marks, shape_of
from alaya_cli.parsing.captures import Captured, Definition
from alaya_cli.parsing.names import is_fit

_OF_TESTS = re.compile(r"(?<![a-z])(?:unit)?(?:test|spec)(?:s|ing)?(?![a-z])|Test|Spec(?![a-z])")
_CODE = ("function", "method", "test")
_TYPES = ("class", "interface", "type", "module", "scope")


class Holder(NamedTuple):
    name: str  # Of the symbol that its facts come from, if there is one.
    kind: str
    end: int
    prefix: str = ""
    type_prefix: str = ""
    self: str = ""
    is_test: bool = False


class Outline:
    def __init__(
        self, path: str, text: bytes, found: Captured, is_late: Callable[[], bool]
    ) -> None:
        """It is incomplete once `is_late`."""
        self._text = text
        self._namespaces = found.namespaces
        self._is_of_tests = bool(_OF_TESTS.search(path))
        self._breaks = list(accumulate(len(line) + 1 for line in text.split(b"\n")))
        self._found: dict[str, tuple[SymbolKind, int, set[int]]] = {}
        self.marks = line_marks(text)
        # The bytes from each of `starts` to the next belong to that one of `holders`.
        self.starts = [0]
        self.holders = [Holder("", "file", len(text) + 1)]
        self._walk(found, is_late)
        self.symbols = [
            Symbol(name, kind, line, shape_of(marks))
            for name, (kind, line, marks) in self._found.items()
        ]
        self._places = {name: place for place, name in enumerate(self._found)}

    def line_of(self, byte: int) -> int:
        return bisect_right(self._breaks, byte) + 1

    def place_of(self, name: str) -> int:
        return self._places.get(name, FILE)

    def _walk(self, found: Captured, is_late: Callable[[], bool]) -> None:
        named = sorted(found.definitions)
        marked = {
            named[at] for one in found.markers if (at := bisect_right(named, one)) < len(named)
        }
        stack = self.holders[:]
        for one in sorted(found.definitions.values(), key=lambda one: (one.start, -one.end)):
            if is_late():
                break
            self._leave(stack, one.start)
            # Names that one statement declares together do not hold each other.
            if self.starts[-1] == one.start and stack[-1].end == one.end and len(stack) > 1:
                stack.pop()
            if holder := self._enter(one, stack[-1], one.named_at[0] in marked):
                stack.append(holder)
                self.starts.append(one.start)
                self.holders.append(holder)
        self._leave(stack, len(self._text))

    def _leave(self, stack: list[Holder], byte: int) -> None:
        while stack[-1].end <= byte:
            self.starts.append(max(stack.pop().end, self.starts[-1]))
            self.holders.append(stack[-1])

    def _enter(self, one: Definition, outer: Holder, is_marked: bool) -> Holder | None:
        kind, _, manner = one.role.partition(".")
        prefix = "" if manner == "top" else outer.type_prefix if kind in _TYPES else outer.prefix
        own = f"{one.owner}.{one.name}" if one.owner else one.name
        if "." in one.name:  # Only its spelling tells a namespace of another file from a class.
            *outers, owner, last = one.name.split(".")
            owners = [*(part for part in outers if not part.islower()), owner]
            own = ".".join([*(part for part in owners if part not in self._namespaces), last])
        name = prefix + own
        is_local = outer.kind in _CODE and manner != "top"
        if not one.name or not is_fit(name):
            return None
        if kind == "nothing" or (kind == "constant" and is_local):
            return None
        if manner == "named" and (is_local or not (self._is_of_tests or "Test" in prefix)):
            kind = "function"
        if kind in _CODE and is_marked:
            kind = "test"
        elif kind == "function" and ("." in own or (prefix and outer.kind in _TYPES)):
            kind = "method"
        if kind != "scope":
            if name not in self._found and len(self._found) == MOST_SYMBOLS:
                return None
            self._add(name, cast(SymbolKind, "interface" if kind == "module" else kind), one)
        inner = f"{name}."
        of_types = prefix if kind == "module" else inner
        is_test = outer.is_test or kind == "test"
        return Holder(name, kind, one.end, inner, of_types, one.self or outer.self, is_test)

    def _add(self, name: str, kind: SymbolKind, one: Definition) -> None:
        at, to = one.named_at
        first, line, last = self.line_of(one.start), self.line_of(at), self.line_of(one.end - 1)
        marks = self._found.setdefault(name, (kind, line, set()))[2]
        if first < last:
            marks.update(self.marks[first - 1 : line - 1], self.marks[line:last])
        else:
            start = self._breaks[line - 2] if line > 1 else 0
            marks.update(line_marks(self._text[start:at] + self._text[to : self._breaks[line - 1]]))
