"""Whether two statements say the same, cannot both hold, or are only about the same thing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from alaya_governance.rules.comparing import wording
from alaya_governance.rules.comparing.announcing import is_correction, without_announcement

__all__ = ["Neighbour", "Relation", "compare", "is_correction", "terms"]

Relation = Literal["duplicate", "conflict", "unsure", "related"]


@dataclass(frozen=True, slots=True)
class Neighbour:
    id: str
    relation: Relation
    similarity: float
    displaces: bool  # It gives the very same thing another value, or reverses it.


def terms(text: str) -> list[str]:
    return sorted(wording._read(text).topic)[:24]


def compare(text: str, known: Mapping[str, str], *, corrects: bool = False) -> list[Neighbour]:
    text, found = without_announcement(text), []
    relations: dict[str, Relation] = {"skip": "duplicate", "update": "conflict", "store": "related"}
    for id, other in known.items():
        action = wording.choose(text, {id: without_announcement(other)}, corrects=corrects).action
        share = wording._share(wording._read(text), wording._read(other))
        if action != "store" or share > 0.25:
            found.append(Neighbour(id, relations[action], share, action == "update"))
    return sorted(found, key=lambda one: -one.similarity)
