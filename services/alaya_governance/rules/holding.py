"""Which memories rest on quarantined agents alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Footing:
    """What a memory, or a turn, rests on."""

    author: str
    by_agent: bool = True
    # The other tokens that said it too. One that had been given it first is only an echo.
    voices: frozenset[str] = frozenset()
    is_checked: bool = False
    sources: frozenset[str] = frozenset()  # What it cites, or derives from.
    worded_by: str | None = None  # Whose proposal gave it its present words.

    def is_backed_beyond(self, agents: Collection[str]) -> bool:
        return self.is_checked or not self.voices.issubset((self.author, *agents))


def resting_on(agents: Collection[str], footings: Mapping[str, Footing]) -> set[str]:
    """Accepting a draft is no footing: the reviewer had only the agent's word for it."""
    held = {id for id, one in footings.items() if one.worded_by in agents}
    loose = {
        id: one for id, one in footings.items() if one.by_agent and not one.is_backed_beyond(agents)
    }
    while more := {
        id
        for id, one in loose.items()
        if id not in held and (one.author in agents or (one.sources and one.sources <= held))
    }:
        held |= more
    return held
