"""The order of the queue: what does most harm by waiting comes first."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya.vocabulary import Dimension, ItemKind

# Points. A secret that waits to be erased, and a wrong memory that is being served, cost more than
# a right one that is not yet.
_KINDS: dict[ItemKind, float] = {
    "erasure": 100,
    "dispute": 70,
    "retraction": 60,
    "revert": 60,
    "lock": 50,
    "unlock": 40,
    "update": 30,
    "draft": 20,
    "evidence_refresh": 20,
    "stale": 15,
    "promotion": 15,
    "merge": 10,
    "edge": 0,
}
_DIMENSIONS: dict[Dimension | None, float] = {
    "hazard": 12,
    "constraint": 12,
    "decision": 8,
    "procedure": 8,
    "preference": 4,
    "episode": -4,
}
_SOURCE, _SOURCES = 8, 3  # For each further source, up to so many.
_BELIEF = 10  # For the author's trust, and again for the statement's confidence.
_AGE, _DAYS = 0.5, 30  # For each day, so that nothing waits for ever.
_SOON = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Facts:
    """`pending` must tell drafts apart by each of these, when it shortens a long queue."""

    kind: ItemKind
    created_at: datetime
    dimension: Dimension | None = None
    confidence: float = 1
    trust: float = 1
    sources: int = 1
    is_about_a_lock: bool = False
    challenges: bool = False  # It disputes, or would replace, something that was accepted.
    is_yours: bool = False
    is_gardens: bool = False  # Tidying, which does no harm by waiting.
    assignee: str | None = None
    deadline: datetime | None = None


def weigh(item: Facts, reader: str, now: datetime) -> tuple[float, list[str]]:
    """Its points for this reader, and the reasons worth telling them."""
    left = item.deadline - now if item.deadline else None
    reasons = {
        "overdue": 1000 * (left is not None and left <= timedelta()),
        "due within a day": 100 * (left is not None and timedelta() < left <= _SOON),
        "assigned to you": 60 * (item.assignee == reader),
        "concerns a lock": 25 * item.is_about_a_lock,
        "challenges an accepted memory": 25 * item.challenges,
        f"said by {item.sources} sources": _SOURCE * min(item.sources - 1, _SOURCES),
        "assigned to somebody else": -60 * (item.assignee not in (None, reader)),
        "needs another reviewer": -2000 * item.is_yours,
    }
    points = _KINDS["merge" if item.is_gardens else item.kind] + _DIMENSIONS.get(item.dimension, 0)
    points += _BELIEF * (item.trust + item.confidence)
    points += _AGE * min((now - item.created_at).days, _DAYS)
    return points + sum(reasons.values()), [why for why, worth in reasons.items() if worth]
