"""Operations that say, and sum up, how well memory has served."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from alaya.operations.objects import Belief
from alaya.operations.shapes import Id, Operation, Reply, Request, Text, Time, Written
from alaya.vocabulary import Feedback, Miss, Standing, Via


class GiveFeedback(Request):
    """Say that a memory helped or did harm, such as one that a hook injected."""

    object_id: Id = Field(description="An id, or its first few digits.")
    verdict: Feedback
    reason: Text | None = Field(None, description="What happened, for the record.")


class FeedbackNoted(Written):
    object_id: str
    verdict: Feedback
    effect: Literal["counted", "repeated", "locked", "held"] = Field(
        description="An agent's `harmful` counts once, and its `used` once a session."
    )
    confidence: float
    belief: Belief


class Trust(Request):
    """Compare what was delivered with what was used, by memory and by agent."""

    since: Time | None = Field(None, description="Nothing earlier, as 2026-01-31 or ISO 8601.")
    limit: int = Field(20, ge=0, le=1000, description="The most memories to list.")
    over_time: bool = Field(False, description="Also count by period.")


class Tally(Reply):
    delivered: int
    used: int
    harmful: int


class MemoryTally(Tally):
    object_id: str
    standing: Standing
    text: str = Field(description="Its start.")
    confidence: float


class AgentTally(Tally):
    agent: str
    deliveries: int
    receipts: int = Field(description="How many of its deliveries it reported on.")


class Period(Tally):
    start: datetime


class TrustSummary(Tally):
    periods: list[Period] = Field([], description="From the first with anything to the last.")
    period_seconds: int | None = None
    memories: list[MemoryTally] = Field(description="The harmful first, then the most delivered.")
    agents: list[AgentTally]


class Misses(Request):
    """Sum up the recalls that found nothing, or little. ALAYA_LOG_MISSES=1 turns the log on."""

    since: Time | None = Field(None, description="Nothing earlier, as 2026-01-31 or ISO 8601.")


class MissGroup(Reply):
    via: Via
    reason: Miss
    count: int
    agents: dict[str, int]
    unknown_share: float = Field(description="How many of their terms the workspace lacked.")
    lexical: int = Field(description="How many were made without embeddings.")
    advice: str


class MissSummary(Reply):
    enabled: bool
    recalls: int
    misses: int
    groups: list[MissGroup]


FEEDBACK = Operation(
    "feedback",
    GiveFeedback,
    FeedbackNoted,
    "recall",
    positional=("object_id", "verdict"),
    example='3fa85f64 harmful --reason "The flag was renamed"',
)
TRUST = Operation(
    "trust", Trust, TrustSummary, "recall", role="reviewer", group="health", effect="reads"
)
MISSES = Operation(
    "recall.misses",
    Misses,
    MissSummary,
    "recall",
    "reviewer",
    group="health",
    effect="reads",
    verb="recall-misses",
)
