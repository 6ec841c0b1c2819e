"""A memory as the garden sees it, and how much of it is retained on a given day.

The half-lives, floors and karma are those of the `soul.*` tools.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import inf

from alaya.access import EVERYONE
from alaya.paths import FAINT, Path
from alaya.vocabulary import (
    ACCEPTED,
    Dimension,
    Fading,
    Origin,
    Presence,
    Retention,
    Scope,
    Standing,
)

DAY = timedelta(days=1)
PATTERN = 3  # Times that make one.
# A half-life in days, and a floor.
PROFILES: dict[Dimension, tuple[float, float]] = {
    "glossary": (inf, 0.8),
    "goal": (inf, 0.8),
    "hazard": (365, 0.5),
    "preference": (90, 0.3),
    "constraint": (90, 0.3),
    "procedure": (90, 0.3),
    "decision": (30, 0.1),
    "fact": (30, 0.1),
    "episode": (7, 0.05),
}
_ACCEPTED, _EVIDENCE, _REUSE, _CONTRADICTED, _HARMFUL = 0.15, 0.1, 0.05, -0.2, -0.3
_REUSES = 3  # That earn karma. Or what was once in daily use would never cool.
# Activation's other two terms compare a memory with a query, and the garden has none.
_RETAINED, _FRESH, _FRESH_DAYS = 0.27, 0.19, 30
_LADDER = [2**step for step in range(12)]  # Days.


@dataclass(frozen=True, slots=True)
class Loss:
    """What became of something that a memory cites."""

    id: str
    how: str
    time: datetime


@dataclass(slots=True)
class Memory:
    id: str
    created_at: datetime
    stirred_at: datetime
    standing: Standing = "active"
    dimension: Dimension = "fact"
    origin: Origin = "agent_inferred"
    confidence: float = 0.6
    audience: str = EVERYONE
    scope: Scope = "project"
    text: str = ""
    stirred: int = 0
    endorsed: bool = False
    verified_at: datetime | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    quarantined: bool = False
    successor: str | None = None
    members: Sequence[str] | None = None
    covers: Sequence[str] | None = None
    harms: int = 0
    presence: Presence = "hot"
    why: Fading | None = None
    moved_at: datetime | None = None
    seen: int = 0
    retention: Retention = "working"
    graded_at: datetime | None = None
    uses: int = 0
    kept_at: datetime | None = None  # By `keep`, or by an answer to "does this still hold?".
    # The rest come from what is around it.
    said: int = 0  # Further sources.
    cites: bool = False
    has_edges: bool = False
    paths: Sequence[Path] = ()
    losses: Sequence[Loss] = ()
    is_disputed: bool = False
    question: str | None = None  # The open review item that asks whether it still holds.
    rivals: Sequence["Memory"] = ()  # Later ones, accepted, that contradict it.
    neighbours: Sequence["Memory"] = ()
    # When somebody credible last used or upheld it, and what such have used in its place since.
    upheld_at: datetime | None = None
    passed_for: Counter[str] = field(default_factory=Counter)
    capsule: str | None = None  # The live one that wholly covers it.

    @property
    def is_governed(self) -> bool:
        return self.standing in ACCEPTED

    @property
    def is_vital(self) -> bool:
        return self.standing == "locked" or self.dimension in ("hazard", "goal")

    @property
    def has_source(self) -> bool:
        """A person's word is one, and so is the review of a person."""
        return self.cites or self.endorsed or self.origin in ("transcript", "document")

    @property
    def reinforcements(self) -> int:
        return self.uses + self.said + bool(self.kept_at)

    def is_linked(self, now: datetime) -> bool:
        """A path that leads away from it, to what was used instead, is nothing in its favour."""
        towards = (one for one in self.paths if one.kind == "together" or one.target == self.id)
        return self.has_edges or any(one.weight_at(now) > FAINT for one in towards)

    def preferred(self, others: Iterable["Memory"]) -> str | None:
        """The later one of these that keeps being used in its place."""
        later = (one for one in others if one.created_at > self.created_at)
        count, id = max(((self.passed_for[one.id], one.id) for one in later), default=(0, None))
        return id if count >= PATTERN else None

    def idle_days(self, now: datetime) -> float:
        return max((now - self.stirred_at) / DAY, 0)

    def retained(self, now: datetime) -> float:
        half_life, floor = PROFILES[self.dimension]
        karma = (
            _ACCEPTED * self.endorsed
            + _EVIDENCE * bool(self.cites or self.said)
            + _REUSE * min(self.uses, _REUSES)
            + _CONTRADICTED * bool(self.rivals)
            + _HARMFUL * (self.harms > self.uses)
        )
        left: float = self.confidence * 0.5 ** (self.idle_days(now) / half_life)
        return min(max(floor, left + karma), 1)

    def activation(self, now: datetime) -> float:
        fresh = max(1 - self.idle_days(now) / _FRESH_DAYS, 0)
        return (_RETAINED * self.retained(now) + _FRESH * fresh) / (_RETAINED + _FRESH)


def next_change(
    of: Callable[[datetime], object], now: datetime, milestones: Iterable[datetime] = ()
) -> datetime | None:
    """The first day on which an answer would differ, if nothing else happened; or, if it is
    sooner, the first milestone that makes it differ. Until then it need not be asked."""
    present, last = of(now), now
    later = (one for one in milestones if one > now)
    for time in sorted({*later, *(now + days * DAY for days in _LADDER)}):
        if of(time) != present:
            while (days := (time - last) // DAY) > 1:
                middle = last + days // 2 * DAY
                last, time = (middle, time) if of(middle) == present else (last, middle)
            return time
        last = time
    return None
