"""Looking through memories and sessions, and trying a prompt. None of these is a delivery."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from alaya.operations.recall import Explanation, Here, LeftOut
from alaya.operations.shapes import (
    EndTime,
    Id,
    Label,
    Name,
    Operation,
    Query,
    Reply,
    Request,
    Time,
)
from alaya.vocabulary import Dimension, Presence, Retirement, Scope, Sensitivity, Standing


class ListMemories(Request):
    """List memories, the newest first. To search by meaning, use recall."""

    words: Label | None = Field(None, description="Only those that hold each of these; or an id.")
    standing: Literal["draft", "active", "locked", "retired"] | None = Field(
        None, description="By default, all but `retired`."
    )
    dimension: Dimension | None = Field(None, description="Only memories of this kind.")
    scope: Scope | None = Field(None, description="Only memories of this scope.")
    presence: Presence | None = Field(None, description="Only those in this tier.")
    author: Name | Literal["(alaya)"] | None = Field(
        None, description="Only what this token or person said. The garden is `(alaya)`."
    )
    since: Time | None = Field(None, description='As 2026-01-31, ISO 8601 or "2 days ago".')
    until: EndTime | None = Field(None, description="A date includes its day.")
    limit: int = Field(50, ge=1, le=500, description="The most memories to list.")
    after: Id | None = Field(None, description="The `next` of the page before.")


class Listed(Reply):
    object_id: str
    text: str | None = Field(description="Its start. Null once forgotten.")
    standing: Standing
    retired_as: Retirement | None
    dimension: Dimension
    scope: Scope
    sensitivity: Sensitivity
    presence: Presence
    quarantined: bool
    author: str
    person: str
    created_at: datetime
    uses: int


class Memories(Reply):
    memories: list[Listed]
    next: str | None = Field(description="Set if there are more.")


class ListSessions(Request):
    """List the sessions that were given something, the latest first."""

    agent: Name | None = Field(None, description="Only this token's.")
    limit: int = Field(20, ge=1, le=200, description="The most sessions to list.")


class Session(Reply):
    session: str = Field(description="What `session` takes.")
    agent: str
    person: str
    deliveries: int = Field(description="Among the last 1,000 that were asked about.")
    last_at: datetime


class Sessions(Reply):
    sessions: list[Session]


class Preview(Request):
    """Show what a new session of your agent would be given for a prompt, and what would be left
    out, each with its score. Nothing is recorded."""

    prompt: Query = Field(description="What the user would type, or the agent would ask.")
    via: Literal["context", "recall"] = Field(
        "context", description="By default `context`, which is what the prompt hook injects."
    )
    path: Here = ""
    as_of: EndTime | None = Field(None, description="As it would have been then.")
    why_not: Id | None = Field(None, description="Also say why this memory was left out.")

    @property
    def patience(self) -> float:
        return 55.0 if self.as_of else 0  # As for a recall.


class Candidate(LeftOut):
    text: str | None = Field(description="Its start, or the passage that is given.")
    standing: Standing
    dimension: Dimension | None


class Previewed(Reply):
    block: str = Field(description="For `context`, the very text.")
    given: list[Candidate]
    left_out: list[Candidate] = Field(description="The nearest misses.")
    empty_reason: str | None
    explanation: Explanation
    warnings: list[str]
    as_of: datetime | None


_READ: dict[str, Any] = {"owner": "recall", "role": "reviewer", "tool": False, "effect": "reads"}

MEMORIES = Operation(
    "memories",
    ListMemories,
    Memories,
    **_READ,
    positional=("words",),
    flags={"author": "--from"},
    example="deploy --standing locked",
)
SESSIONS = Operation("sessions", ListSessions, Sessions, **_READ, example="--agent ci-bot")
PREVIEW = Operation(
    "recall.preview",
    Preview,
    Previewed,
    **_READ,
    verb="recall-preview",
    positional=("prompt",),
    example='"add a retry to the payment client" --as-of yesterday',
)
OPERATIONS: tuple[Operation[Any, Any], ...] = (MEMORIES, SESSIONS, PREVIEW)
