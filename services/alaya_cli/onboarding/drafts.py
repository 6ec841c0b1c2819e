"""What every kind of source is given, and what it yields."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from alaya.vocabulary import Dimension


@dataclass(frozen=True, slots=True)
class Draft:
    key: str  # What it is about. An edit that keeps this replaces the draft.
    text: str
    dimension: Dimension
    evidence: tuple[str, ...]
    score: float  # From 0 to 10.
    folder: str = ""  # Where it holds, if not everywhere.
    is_scoped: bool = False  # It is recalled only for that folder.
    commands: tuple[str, ...] = ()
    topic: str = ""  # Of the drafts on one topic, the first few are enough.
    is_quoted: bool = False  # In the project's own words.


class File(NamedTuple):
    path: str
    text: str
    folder: str = ""  # The part of the project that it speaks for.
    paths: frozenset[str] = frozenset()  # The project's files.

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def has_beside(self, name: str) -> bool:
        return self.path.removesuffix(self.name) + name in self.paths

    def cite(self, line: int) -> tuple[str]:
        return (f"{self.path}:{line}",)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def line_of(self, *patterns: str) -> int:
        """Of the last pattern, with each looked for after the one before."""
        offset = 0
        for pattern in patterns:
            if found := re.compile(pattern, re.M).search(self.text, offset):
                offset = found.start()
        return self.line_at(offset)

    def states(
        self, topic: str, text: str, line: int, dimension: Dimension = "fact", score: float = 5
    ) -> Draft:
        key = f"{self.path}#{topic}"
        return Draft(key, text, dimension, self.cite(line), score, self.folder, topic=topic)


def listed(names: Iterable[str], last: str = "and") -> str:
    *most, final = names
    return f"{', '.join(most)} {last} {final}" if most else final


def coded(names: Iterable[str], last: str = "and") -> str:
    return listed((f"`{name}`" for name in names), last)
