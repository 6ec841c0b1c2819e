"""Whether an extracted statement is new, repeats a memory, or gives it another value."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Choice:
    action: Literal["store", "update", "skip"]
    of: str | None = None  # The memory that it updates or repeats.


def choose(text: str, known: Mapping[str, str], *, corrects: bool = False) -> Choice:
    for id, other in known.items():
        if other.casefold().rstrip(".。").split() == text.casefold().rstrip(".。").split():
            return Choice("skip", id)
    return Choice("store")
