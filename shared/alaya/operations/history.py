"""Operations that read the past: a memory's story, what was delivered, and what changed."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from alaya.operations.recall import Correction
from alaya.operations.shapes import (
    EndTime,
    Id,
    In,
    Label,
    Name,
    Operation,
    Out,
    Reply,
    Request,
    Time,
)
from alaya.vocabulary import Happening, Standing, Usage, Via


class Event(Reply):
    id: str
    type: str
    time: datetime
    actor: str = Field(description="A token's name.")
    person: str
    sentence: str
    kind: Happening
    decision_id: str | None = Field(description="What `revert` takes.")
    object_id: str | None = None
    other_id: str | None = None
    session: str | None = None
    rule: str | None = None
    reason: str | None = None


class Brief(Reply):
    object_id: str
    standing: Standing
    text: str | None = Field(description="Its start. Null once forgotten.")
    author: str
    quarantined: bool = False


class Evidence(Reply):
    """A turn or a memory here, or with only `ref`, something elsewhere."""

    object_id: str | None = None
    ref: str | None = None
    text: str | None = None
    standing: Standing | None = None
    speaker: str | None = None
    session: str | None = Field(None, description="The host's id for it.")
    time: datetime | None = None


class Handed(Reply):
    delivery_id: str
    agent: str
    person: str
    session: str | None
    time: datetime
    via: Via
    as_of: datetime | None = Field(description="Set if it was a search of the past.")
    usage: Usage | Literal["harmful"] | None = Field(description="Null if it never said.")


class Why(Request):
    """Tell a memory's whole story: who said it, who accepted it, its disputes, and who used it."""

    object_id: Id = Field(description="An id, or its first few digits.")
    limit: int = Field(100, ge=0, le=1000, description="The most deliveries to list.")


class Story(Brief):
    history: list[Event] = Field(description="In order. Of a very long one, both ends.")
    history_count: int
    evidence: list[Evidence]
    hidden_evidence: int = Field(description="How much more it cites that you may not see.")
    deliveries: list[Handed] = Field(description="The latest, in order.")
    more_deliveries: bool


class Impact(Request):
    """Say whom a memory reached: who received and used it, what was derived from it, and which
    commits followed."""

    object_id: Id = Field(description="An id, or its first few digits.")
    limit: int = Field(100, ge=0, le=1000, description="The most sessions to list.")


class Reached(Reply):
    agent: str
    person: str
    sessions: int
    used: bool


class Listener(Reply):
    session: str
    agent: str
    person: str
    first_at: datetime
    last_at: datetime
    used: bool
    told_at: datetime | None = Field(description="When it was told that the memory was withdrawn.")
    elsewhere: bool = Field(description="It is in another workspace.")


class Derived(Brief):
    source_id: str = Field(description="The memory that it cites, or was linked to.")


class Commit(Reply):
    object_id: str
    text: str
    time: datetime
    agent: str
    session: str
    same_session: bool = Field(description="If not, the same token made it within hours.")


class Reach(Brief):
    agents: list[Reached]
    sessions: list[Listener] = Field(description="Of those that were active last.")
    session_count: int
    derived: list[Derived]
    commits: list[Commit] = Field(description="Only your own: turns are their person's alone.")


class ReadDelivery(Request):
    """Read what one recall or prompt was given, in the words that it had then."""

    delivery_id: Id = Field(description="An id, or its first few digits.")


class Told(Reply):
    object_id: str
    text: str | None = Field(description="As it was given. Null once forgotten, or if private.")
    as_rule: bool
    standing: Standing = Field(description="Then.")
    standing_now: Standing
    usage: Usage | None


class Delivery(Reply):
    delivery_id: str
    agent: str
    person: str
    session: str | None
    time: datetime
    via: Via
    as_of: datetime | None
    afresh: bool = Field(description="The session had lost what it was given before.")
    objects: list[Told] = Field(description="Those that you may see, best first; then the rules.")
    corrections: list[Correction]


class ReadSession(Request):
    """List all that one session was told, in order."""

    session: Label = Field(description="As `impact` and `why` give it, or the host's id for it.")
    limit: int = Field(50, ge=1, le=200, description="The most deliveries; the latest are kept.")
    until: EndTime | None = Field(None, description="Nothing later.")


class Session(Reply):
    deliveries: list[Delivery] = Field(description="But for those that gave nothing.")
    more: bool = Field(description="There are earlier ones.")


class Diff(Request):
    """Say what the team came to believe between two times, and what it stopped believing."""

    since: Time = Field(description='As 2026-01-31, ISO 8601 or "2 days ago".')
    until: EndTime | None = Field(None, description="Now by default. A date includes its day.")
    limit: int = Field(200, ge=1, le=1000, description="The most in each list.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.until and self.since > self.until:
            raise ValueError("The first time must not be after the second")
        return self


class Shift(Reply):
    object_id: str
    text: str = Field(description="Its start.")
    how: str
    standing: Standing = Field(description="At the second time.")
    earlier_text: str | None = Field(None, description="If it was reworded.")
    successor: str | None = None


class Shifts(Reply):
    since: datetime
    until: datetime
    added: list[Shift]
    removed: list[Shift]
    changed: list[Shift]
    counts: dict[str, int]


class Feed(Request):
    """List what has happened in this workspace, in plain sentences."""

    person: Name | None = Field(None, description="Only what they and their agents did.")
    agent: Name | None = Field(None, description="Only what this token did.")
    kinds: list[Happening] = Field(
        [], max_length=20, description="By default, all but `capture` and `delivery`."
    )
    since: Time | None = Field(None, description='As 2026-01-31, ISO 8601 or "2 days ago".')
    until: EndTime | None = Field(None, description="A date includes its day.")
    limit: int = Field(50, ge=1, le=1000, description="The most to list; the latest are kept.")
    after: Id | None = Field(None, description="List what follows this `next`, or `start`.")
    before: Id | None = Field(None, description="List what came before the event with this id.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` must not be after `until`")
        return self


class Happenings(Reply):
    events: list[Event] = Field(description="In order.")
    more: bool = Field(description="There are earlier ones; or with `after`, later ones.")
    next: str = Field(description="Give it as `after` to follow the feed.")


def _reading(name: str, request: type[In], reply: type[Out], **more: Any) -> Operation[In, Out]:
    return Operation(name, request, reply, "recall", group="history", effect="reads", **more)


WHY = _reading("why", Why, Story, positional=("object_id",), example="3fa85f64")
IMPACT = _reading("impact", Impact, Reach, positional=("object_id",), example="3fa85f64")
DELIVERY = _reading(
    "delivery", ReadDelivery, Delivery, positional=("delivery_id",), example="3fa85f64"
)
SESSION = _reading("session", ReadSession, Session, positional=("session",), example="3fa85f64")
DIFF = _reading("diff", Diff, Shifts, positional=("since", "until"), example='"2 days ago" now')
FEED = _reading(
    "feed", Feed, Happenings, flags={"kinds": "--kind"}, example="--agent ci-bot --since today"
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (WHY, IMPACT, DELIVERY, SESSION, DIFF, FEED)
