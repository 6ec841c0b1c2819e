"""Forgetting: asking for it, seeing first what would go, and the receipt."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from alaya.operations.shapes import Id, Label, Name, Operation, Reply, Request, Text, Written
from alaya.vocabulary import Standing

SHORTEST_PHRASE = 2
READING_ALL = 600.0  # Seconds to wait for an operation that reads every text of a workspace.

# How it was found: asked for, the same words, drawn from what goes, the turn that said what goes,
# an earlier version of it, or a duplicate.
Tie = Literal["named", "copy", "drawn", "source", "earlier", "duplicate"]


def _telling(phrase: str) -> str:
    if sum(map(str.isalnum, phrase)) < SHORTEST_PHRASE:
        raise ValueError(f"it needs at least {SHORTEST_PHRASE} letters or digits")
    return phrase


class Selection(Request):
    object_id: Id | None = Field(None, description="The memory or turn to destroy.")
    phrase: Annotated[Label, AfterValidator(_telling)] | None = Field(
        None, description="Whatever holds these words, in any letter case."
    )
    session: Label | None = Field(None, description="A session of yours, by the host's id for it.")
    person: Name | None = Field(None, description="All that they and their agents wrote here.")
    everything: bool = Field(False, description="The whole workspace. For admins.")
    everyone: bool = Field(
        False, description="With a phrase, also where only others can see it. For admins."
    )

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        chosen = (self.object_id, self.phrase, self.session, self.person, self.everything)
        if sum(map(bool, chosen)) != 1:
            raise ValueError("Give one of `object_id`, `phrase`, `session`, `person`, `everything`")
        if self.everyone and not self.phrase:
            raise ValueError("`everyone` goes with `phrase`")
        return self


class Forget(Selection):
    """Destroy the words of a memory or a turn, for good. Only for a secret, or when the user asks;
    otherwise use retract. Keep its words out of the reason. An agent's waits for review."""

    reason: Text | None = Field(None, description="Why. It is kept, unless it repeats the words.")


class Forgot(Written):
    object_id: str | None = Field(None, description="With its standing, if an id was given.")
    standing: Standing | None = None
    review_id: str | None = Field(None, description="Set while that one waits for review.")
    erasure_id: str | None = Field(None, description="For its receipt, if anything was forgotten.")
    forgotten: int = Field(
        0, description="Memories, turns and other texts, of those that you can see."
    )
    waiting: int = Field(0, description="Memories whose erasure now waits for review.")
    kept: list[str] = Field([], description="Related memories that stay. At most 50.")
    reason_kept: bool | None = None


class PreviewErasure(Selection):
    """List what `forget` would destroy, and change nothing."""


class Affected(Reply):
    object_id: str
    standing: Standing
    text: str
    tie: Tie | None = None


class ErasurePreview(Reply):
    """Each list holds at most 50."""

    needs_review: bool = Field(description="Nothing goes until a reviewer accepts it.")
    going: list[Affected]
    total: int = Field(description="All that would go, of what you can see.")
    hidden: int = Field(description="How much more, of a person or the workspace. For admins.")
    texts: int = Field(description="Your reasons, queries and earlier wordings that go too.")
    waiting: list[Affected] = Field(description="These would be sent to review.")
    total_waiting: int
    kept: list[Affected] = Field(description="These are related, and would stay.")


class ListErasures(Request):
    """List who erased what here, and when: your own erasures, or for an admin everybody's."""

    limit: int = Field(20, ge=1, le=200)


class Erasure(Reply):
    erasure_id: str
    agent: str = Field(description="The token that decided it.")
    person: str
    rules: list[str]
    requested_at: datetime
    finished_at: datetime | None
    objects: int


class Erasures(Reply):
    erasures: list[Erasure]


class ReadReceipt(Request):
    """Say which stores an erasure has cleared, and what is out of its reach."""

    id: Id = Field(description="The erasure's id, or that of something which it forgot.")


class Store(Reply):
    name: str
    state: Literal["cleared", "waiting", "not_cleared"]
    detail: str


class Receipt(Erasure):
    object_ids: list[str] = Field(description="The first 1,000.")
    stores: list[Store]
    out_of_reach: list[str]


_WIDER = ("phrase", "session", "person", "everything", "everyone")
FORGET = Operation(
    "forget",
    Forget,
    Forgot,
    "governance",
    positional=("object_id",),
    example="3fa85f64",
    effect="removes",
    unlisted=_WIDER,
    patience=READING_ALL,
)
PREVIEW = Operation(
    "erasure.preview",
    PreviewErasure,
    ErasurePreview,
    "governance",
    role="reviewer",
    tool=False,
    effect="reads",
    positional=("object_id",),
    example='--phrase "door code"',
    patience=READING_ALL,
)
LIST = Operation(
    "erasure.list", ListErasures, Erasures, "maintenance", "reviewer", tool=False, effect="reads"
)
RECEIPT = Operation(
    "erasure.receipt",
    ReadReceipt,
    Receipt,
    "maintenance",
    role="reviewer",
    tool=False,
    effect="reads",
    positional=("id",),
    example="3fa85f64",
)
