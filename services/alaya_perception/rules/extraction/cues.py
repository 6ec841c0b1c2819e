"""What a cue is. Each is one piece of evidence, and a statement's score is their sum."""

import re
from dataclasses import dataclass

from alaya.vocabulary import Dimension
from alaya_perception.rules.extraction.patterns import lazy


@dataclass(frozen=True, slots=True)
class Cue:
    name: str
    weight: float  # For lasting if positive, and against if negative.
    pattern: re.Pattern[str]
    dimension: Dimension | None = None
    vote: float = 0  # How strongly it points to its dimension.


def choices(source: str) -> str:
    """A pattern for any of these, parted by bars. A line's end counts as a bar, even in a group."""
    return "(?:" + "|".join(line.strip() for line in source.strip().splitlines()) + ")"


def words(name: str, weight: float, source: str, **vote: float) -> Cue:
    """An English cue. It matches whole words of `plain.english`, where a comma opens a clause."""
    return _cue(name, weight, f" {choices(source)} ", vote)


def signs(name: str, weight: float, source: str, **vote: float) -> Cue:
    """A Chinese cue. It matches anywhere in `plain.chinese`, where a comma opens a clause."""
    return _cue(name, weight, choices(source), vote)


def _cue(name: str, weight: float, pattern: str, vote: dict[str, float]) -> Cue:
    for dimension in DIMENSIONS:
        if dimension in vote:
            return Cue(name, weight, lazy(pattern), dimension, vote[dimension])
    return Cue(name, weight, lazy(pattern))


# The earlier one wins a tie.
DIMENSIONS: tuple[Dimension, ...] = (
    "glossary",
    "decision",
    "hazard",
    "procedure",
    "preference",
    "constraint",
    "fact",
)
