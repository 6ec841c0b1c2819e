"""A path: what receipts have taught of two objects. Maintenance learns it, and recall follows it.

Only the last change is stored. Its weight on any later day, and whether it has retired, follow from
that and the time. The figures are those of the `soul.*` tools.
"""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from alaya import ids

# `together`: both were used. `instead`: a search led with the source, and the target was used.
PathKind = Literal["together", "instead"]
Stability = Literal["volatile", "normal", "stable", "pinned"]
GovernanceClass = Literal["hint_only", "attention_only", "recall_allowed", "strictly_governed"]

DECAY = 0.97  # For each day.
FLOOR = 0.05
FAINT = 0.06  # A path this weak holds nothing in place.
PROPOSED = 3  # Supports.
_STABLE, _PINNED = 8, 50
_RETIRING = timedelta(days=30)
_DAY = timedelta(days=1)


def id_of(kind: PathKind, source: str, target: str) -> str:
    return ids.derive(kind, *(sorted((source, target)) if kind == "together" else (source, target)))


class Path(BaseModel, frozen=True):
    kind: PathKind
    source: str
    target: str
    weight: float
    time: datetime  # When it had that weight.
    used_at: datetime
    supports: int = 0
    teachers: tuple[str, ...] = ()  # The tokens whose receipts made it.
    through: int = 0  # The last receipt that has counted, by its place in the log.
    inherited: tuple[str, ...] = ()  # The memories whose paths were last merged into it.
    revived_at: datetime | None = None  # By a person.
    is_barred: bool = False  # A person retired it, or rejected it in review.

    @property
    def id(self) -> str:
        return id_of(self.kind, self.source, self.target)

    def weight_at(self, now: datetime) -> float:
        days = max((now - self.time) / _DAY, 0)
        return float(max(self.weight * DECAY**days, min(self.weight, FLOOR)))

    def is_retired(self, now: datetime) -> bool:
        is_spent = now - self.used_at >= _RETIRING and self.weight_at(now) <= FLOOR
        return self.is_barred or (is_spent and self.stability != "pinned")

    @property
    def stability(self) -> Stability:
        if self.supports >= _STABLE:
            return "pinned" if self.supports >= _PINNED else "stable"
        return "normal" if self.supports >= PROPOSED else "volatile"

    def governance_class(self, *, is_accepted: bool) -> GovernanceClass:
        """Use alone never reaches the last, which takes an accepted link between the two."""
        if is_accepted:
            return "strictly_governed"
        if self.supports >= _STABLE:
            return "recall_allowed"
        return "attention_only" if self.supports >= PROPOSED else "hint_only"
