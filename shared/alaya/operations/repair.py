"""Operations that undo a bad day: quarantining an agent, and reverting what was done."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from alaya.operations.history import Brief
from alaya.operations.shapes import (
    EndTime,
    Id,
    Name,
    Operation,
    Reply,
    Request,
    Text,
    Time,
    Written,
)
from alaya.vocabulary import Standing

LISTED = 200
_LONG = 300.0  # Seconds. Each memory that comes back is compared with the others again.


class _OfAgent(Request):
    agent: Name = Field(description="A token's name.")
    reason: Text | None = Field(None, description="Why, for the record.")


class Quarantine(_OfAgent):
    """Take all that rests on one agent alone out of recall here, accepted or not, and hold what it
    writes next. Nothing is lost."""


class Lift(_OfAgent):
    """End an agent's quarantine. What was held is in recall, and in the queue, again."""


class Quarantined(Written):
    """Of the live memories that you can see. Each list holds at most 200."""

    agent: str
    quarantined: bool
    changed: bool = Field(description="False if it was so already.")
    memories: int = Field(0, description="How many left recall, or came back.")
    object_ids: list[str] = []
    kept: list[str] = Field([], description="Its own, which somebody else has said or checked too.")
    replaced: list[str] = Field([], description="What its memories retired. `revert` restores it.")


class ListQuarantines(Request):
    """List the agents that are in quarantine here, and the memories that are held."""


class InQuarantine(Reply):
    agent: str
    quarantined_at: datetime
    quarantined_by: str
    reason: str | None


class Quarantines(Reply):
    agents: list[InQuarantine]
    memories: list[Brief] = Field(description="The latest 200.")
    total_count: int


class Span(Request):
    id: Id | None = Field(None, description="A decision or an import; or a memory, for its last.")
    agent: Name | None = Field(None, description="A token's name, for all that it did in a span.")
    since: Time | None = Field(None, description='As 2026-01-31, ISO 8601 or "2 hours ago".')
    until: EndTime | None = Field(None, description="Now by default. A date includes its day.")

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.id is None) == (self.agent is None):
            raise ValueError("Give either `id` or `agent`")
        if bool(self.agent) != bool(self.since) or (self.until and not self.agent):
            raise ValueError("`agent` needs `since`, and times go only with `agent`")
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` must not be after `until`")
        return self


class Revert(Span):
    """Undo a decision, an import or one agent's span of time. What it made is retracted, and what
    it changed is put back. Preview it first."""

    reason: Text | None = Field(None, description="Why, for the record.")


class PreviewRevert(Span):
    """List what `revert` would do, and change nothing."""


Action = Literal["retract", "restore", "unlink", "close", "keep"]


class Step(Reply):
    object_id: str
    action: Action
    standing: Standing = Field(description="Before.")
    becomes: Standing
    waits: bool = Field(False, description="The policy sends it to review.")
    review_id: str | None = None
    why: str | None = Field(None, description="For what is kept.")


class Reverted(Written):
    steps: list[Step] = Field([], description="The first 200, of what you can see.")
    counts: dict[Action, int] = {}
    waiting: int = 0
    turns: int = Field(0, description="Evidence that left recall, or came back. It has no steps.")


class PreviewedStep(Step):
    text: str | None = Field(description="Its start, as it would be.")


class RevertPreview(Reply):
    of: Literal["decision", "import", "agent"]
    steps: list[PreviewedStep]
    counts: dict[Action, int]
    waiting: int
    turns: int


_REVIEWERS: dict[str, Any] = {"owner": "governance", "role": "reviewer", "group": "history"}

QUARANTINE = Operation(
    "quarantine",
    Quarantine,
    Quarantined,
    **_REVIEWERS,
    verb="quarantine.add",
    effect="removes",
    positional=("agent",),
    example='ci-bot --reason "It read a poisoned issue"',
    patience=_LONG,
)
LIFT = Operation(
    "quarantine.lift",
    Lift,
    Quarantined,
    **_REVIEWERS,
    positional=("agent",),
    example="ci-bot",
    patience=_LONG,
)
LIST = Operation("quarantine.list", ListQuarantines, Quarantines, **_REVIEWERS, effect="reads")
REVERT = Operation(
    "revert",
    Revert,
    Reverted,
    **_REVIEWERS,
    effect="removes",
    positional=("id",),
    example='--agent ci-bot --since "2 hours ago"',
    patience=_LONG,
)
PREVIEW = Operation(
    "revert.preview",
    PreviewRevert,
    RevertPreview,
    **_REVIEWERS,
    effect="reads",
    positional=("id",),
    patience=_LONG,
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (QUARANTINE, LIFT, LIST, REVERT, PREVIEW)
