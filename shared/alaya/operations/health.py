"""What people are asked to look at: the health inbox, stale memories, and the weekly checkpoint."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from alaya.operations.shapes import Id, Operation, Reply, Request
from alaya.vocabulary import Dimension, Presence, Retention, Standing, Symptom


class Action(Reply):
    """An operation that settles it, with its input as far as that is known."""

    type: Literal["keep", "remove", "lock", "rewrite", "dispute", "state"]
    operation: str
    input: dict[str, Any]
    needs: list[str] = Field([], description="The fields that are left to fill in.")


class Listed(Reply):
    object_id: str
    text: str | None = Field(description="Its start.")
    standing: Standing
    dimension: Dimension | None
    why: str
    actions: list[Action] = Field(description="The likeliest first.")


class Health(Request):
    """List what the Auditor has found, by kind, each with the actions that would settle it."""

    kind: Symptom | None = Field(None, description="Only findings of this kind.")
    limit: int = Field(10, ge=1, le=200, description="The most findings of each kind.")


class Group(Reply):
    kind: Symptom
    summary: str
    count: int
    findings: list[Listed] = Field(description="The oldest first.")


class Inbox(Reply):
    groups: list[Group] = Field(description="The most harmful kind first.")
    total_count: int
    checkpoint_due: bool


class Stale(Request):
    """List the active memories that are old, and that nobody has used for a while."""

    older_than: int = Field(90, ge=0, le=36_500, description="Days since it was stated.")
    cold_for: int = Field(30, ge=0, le=36_500, description="Days since it was used or kept.")
    limit: int = Field(50, ge=1, le=1000, description="The most memories to list.")


class StaleMemory(Listed):
    presence: Presence
    retention: Retention
    retention_score: float
    created_at: datetime
    idle_since: datetime
    uses: int


class StaleMemories(Reply):
    memories: list[StaleMemory] = Field(description="The longest idle first.")
    total_count: int


class Keep(Request):
    """Say that a memory still holds and is wanted. It wakes, and its findings are cleared."""

    object_id: Id = Field(description="An id, or its first few digits.")


class KeptMemory(Reply):
    object_id: str
    woken: bool
    cleared: list[Symptom]


class Checkpoint(Request):
    """List the few memories that are most worth keeping, removing or locking this week."""

    limit: int = Field(10, ge=1, le=200, description="The most memories to list.")


class Agenda(Reply):
    memories: list[Listed]
    last_held: datetime | None
    due: bool


class Finish(Request):
    """Record that this week's checkpoint was held."""


class Finished(Reply):
    next_due: datetime


HEALTH = Operation(
    "health", Health, Inbox, "maintenance", "reviewer", group="health", effect="reads"
)
STALE = Operation(
    "stale",
    Stale,
    StaleMemories,
    "maintenance",
    "reviewer",
    group="health",
    effect="reads",
    example="--older-than 90 --cold-for 30",
)
KEEP = Operation(
    "keep",
    Keep,
    KeptMemory,
    "maintenance",
    "reviewer",
    group="health",
    positional=("object_id",),
    example="3fa85f64",
)
CHECKPOINT = Operation(
    "checkpoint.list", Checkpoint, Agenda, "maintenance", "reviewer", group="health", effect="reads"
)
FINISH = Operation("checkpoint.finish", Finish, Finished, "maintenance", "reviewer", group="health")
OPERATIONS = (HEALTH, STALE, KEEP, CHECKPOINT, FINISH)
