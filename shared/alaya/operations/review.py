"""Operations on the review queue: listing it, sharing it out, and deciding."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from alaya import limits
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
from alaya.vocabulary import (
    Dimension,
    EdgeType,
    ItemKind,
    Origin,
    Scope,
    Standing,
    Suggestion,
    Verdict,
)

BATCH = limits.DECISIONS_PER_REQUEST


class Pending(Request):
    """List what waits for a decision, most important first, to show the user."""

    limit: int = Field(1000, ge=0, le=1000, description="The most items to list.")
    offset: int = Field(0, ge=0, le=10**9, description="How many items to skip.")
    kind: ItemKind | None = Field(None, description="Only items of this kind.")
    author: Name | Literal["(alaya)"] | None = Field(
        None, description="Only what this token or person asked for. The garden is `(alaya)`."
    )
    about: Id | None = Field(None, description="Only what concerns this memory.")
    mine: bool = Field(False, description="Only what is assigned to you.")
    deferred: bool = Field(False, description="What was put off, in place of what is due.")
    turns: bool = Field(False, description="Give more of each turn that is cited.")


class Beside(Reply):
    """A memory that bears on an item."""

    object_id: str
    text: str = Field(description="Its start.")
    standing: Standing
    author: str
    review_id: str | None = Field(None, description="The dispute or merge between the two.")


class Turn(Reply):
    """What was said around the sentence that a statement was drawn from."""

    speaker: str | None
    before: str
    passage: str = Field(description="Empty if no sentence is like the statement.")
    after: str


class Cited(Reply):
    ref: str
    turn: Turn | None = None
    text: str | None = Field(None, description="The passage, if it is here and you may read it.")


class Item(Reply):
    id: str
    kind: ItemKind
    object_id: str
    text: str = Field(description="The words that accepting would approve or affect.")
    summary: str
    dimension: Dimension | None
    other_id: str | None
    reason: str | None
    author: str
    created_at: datetime
    person: str
    stated_by: str = Field("", description="The memory's author. `author` is who asks.")
    standing: Standing
    origin: Origin | None
    scope: Scope
    path: str | None
    domain: str | None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    trust: float | None = Field(description="The author's, if it is an agent.")
    sources: int = Field(description="How many have said it.")
    evidence: list[Cited]
    replaces: Beside | None = Field(description="What accepting would retire or reword.")
    conflicts: list[Beside]
    duplicates: list[Beside]
    overrides: list[Beside] = Field(description="The broader memories that it is an exception to.")
    neighbours: list[Beside]
    edge_type: EdgeType | None = None
    ends: list[Beside] = Field([], description="Of a link: its source, and its target.")
    suggested_as: Suggestion | None = Field(None, description="If it is the garden's.")
    why: list[str] = Field(description="What moved it up or down the queue.")
    is_yours: bool = Field(description="The policy wants somebody else to accept it.")
    approvers: list[str]
    assignee: str | None
    deadline: datetime | None
    is_overdue: bool
    deferred_until: datetime | None
    expires_at: datetime | None


class Queue(Reply):
    items: list[Item]
    total_count: int
    deferred_count: int


class ShowItem(Request):
    """Show one item that waits, with its evidence, conflicts and neighbours."""

    id: Id = Field(description="An id from the review queue.")


class _Decide(Request):
    id: Id = Field(description="An id from the review queue.")
    reason: Text | None = Field(None, description="Why, for the record.")


class Accept(_Decide):
    """Accept a draft or a proposed change. Of a dispute, it keeps the later memory."""


class Reject(_Decide):
    """Reject a draft or a proposed change. Of a dispute, it lets both memories stand."""


class Settle(_Decide):
    """End a dispute, by keeping one of its memories or both."""

    keep: Id = Field(description="The id of the memory that is right, or `both`.")


class Decided(Written):
    id: str
    kind: ItemKind
    verdict: Verdict | Literal["pending"] = Field(
        description="`pending` while a quorum is short, or it turns out to oppose a lock."
    )
    object_id: str
    standing: Standing
    approvals_needed: int = 0
    conflicts_with: list[str] = Field(
        [], description="The memories that it is still in dispute with."
    )
    retired: list[str] = []
    erasure_id: str | None = Field(None, description="For its receipt, if words were destroyed.")


class DecideMany(Request):
    """Accept or reject several items at once. One that is refused holds up no other."""

    verdict: Literal["accept", "reject"]
    ids: Annotated[list[Id], Field(min_length=1, max_length=BATCH)]
    reason: Text | None = Field(None, description="Why, for the record.")


class Refusal(Reply):
    index: int = Field(description="Its place in `ids`.")
    status: int
    code: str
    message: str
    hint: str


class ManyDecided(Written):
    decided: list[Decided]
    refused: list[Refusal]


class Assign(Request):
    """Give an item to a reviewer, or a deadline, or both. With neither, it is nobody's again."""

    id: Id = Field(description="An id from the review queue.")
    person: Name | None = Field(None, description="Who should decide it.")
    deadline: EndTime | None = Field(None, description="As 2026-01-31, or ISO 8601.")


class Assigned(Reply):
    id: str
    assignee: str | None
    deadline: datetime | None


class Defer(_Decide):
    """Take an item out of the queue for a while."""

    until: Time | None = Field(None, description="As 2026-01-31, or ISO 8601; a week by default.")


class Deferred(Written):
    id: str
    until: datetime


class UndoDecision(Request):
    """Take back your own decision on an item within ten minutes, or end its deferral. It waits in
    the queue again. Later, use revert."""

    id: Id = Field(description="The item's id.")


class Reopened(Reply):
    id: str
    object_id: str
    standing: Standing


PENDING = Operation(
    "review.pending",
    Pending,
    Queue,
    "governance",
    effect="reads",
    flags={"author": "--from"},
    unlisted=("kind", "author", "about", "mine", "deferred", "turns"),
)
SHOW_ITEM = Operation(
    "review.show",
    ShowItem,
    Item,
    "governance",
    group="review",
    effect="reads",
    positional=("id",),
    example="3fa85f64",
)
ACCEPT = Operation(
    "review.accept",
    Accept,
    Decided,
    "governance",
    role="reviewer",
    positional=("id",),
    example="3fa85f64",
    effect="removes",
)
REJECT = Operation(
    "review.reject",
    Reject,
    Decided,
    "governance",
    role="reviewer",
    positional=("id",),
    example='3fa85f64 --reason "Only true on staging"',
    effect="removes",
)
DECIDE = Operation(
    "review.decide",
    DecideMany,
    ManyDecided,
    "governance",
    role="reviewer",
    group="review",
    effect="removes",
    positional=("verdict",),
    flags={"ids": "--id"},
    example="accept --id 3fa85f64 --id 9b1deb4d",
)
SETTLE = Operation(
    "review.settle",
    Settle,
    Decided,
    "governance",
    role="reviewer",
    group="review",
    effect="removes",
    positional=("id",),
    example="3fa85f64 --keep both",
)
ASSIGN = Operation(
    "review.assign",
    Assign,
    Assigned,
    "governance",
    role="reviewer",
    group="review",
    positional=("id", "person"),
    flags={"deadline": "--by"},
    example="3fa85f64 PERSON --by 2027-01-31",
)
DEFER = Operation(
    "review.defer",
    Defer,
    Deferred,
    "governance",
    role="reviewer",
    group="review",
    positional=("id",),
    example='3fa85f64 --until 2027-01-31 --reason "After the migration"',
)
UNDO = Operation(
    "review.undo",
    UndoDecision,
    Reopened,
    "governance",
    role="reviewer",
    tool=False,
    effect="removes",
    positional=("id",),
    example="3fa85f64",
)
