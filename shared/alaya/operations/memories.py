"""Operations that state a memory, or change its standing."""

from typing import Literal, Self

from pydantic import Field, model_validator

from alaya.operations.shapes import Id, Operation, Reply, Request, Text, Time
from alaya.vocabulary import Dimension, Resolution, Scope, Sensitivity, Standing


class Remember(Request):
    """Keep one lasting statement for later sessions. Use it for a new fact, decision or preference;
    to replace an old one, use supersede. An agent's waits as a draft."""

    text: Text = Field(description="One statement that stands on its own.")
    dimension: Dimension | None = Field(None, description="What kind it is; `fact` by default.")
    scope: Scope | None = Field(None, description="`personal` keeps it from teammates.")
    sensitivity: Sensitivity | None = Field(None, description="Only `public` reaches agents.")


class _TextOrId(Request):
    text: Text | None = Field(None, description="The rule's words. Give these or an id.")
    object_id: Id | None = Field(None, description="A memory's id, in place of its words.")

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.text is None) == (self.object_id is None):
            raise ValueError("Give either `text` or `object_id`")
        return self


class Lock(_TextOrId):
    """Make a statement a binding rule, sent with every recall. Only for what the user says must
    always hold; otherwise use remember. An agent's waits for review."""


class Unlock(_TextOrId):
    """Turn a binding rule back into an ordinary memory. An agent's unlock waits for review."""


class Supersede(Request):
    """Replace an outdated memory with a newer statement. If nothing replaces it, use retract. An
    agent's waits as a draft."""

    object_id: Id = Field(description="The outdated memory.")
    text: Text = Field(description="What holds now.")
    dimension: Dimension | None = Field(
        None, description="If not the same. A goal that is reached becomes an episode."
    )


class Retract(Request):
    """Take back a memory that was wrong; its history stays. An agent's waits for review."""

    object_id: Id = Field(description="The memory that was wrong.")
    reason: Text | None = Field(None, description="Why, for the record.")


class Forget(Request):
    """Destroy the words of a memory or a turn, for good. Only for a secret, or when the user asks;
    otherwise use retract. Keep its words out of the reason. An agent's waits for review."""

    object_id: Id = Field(description="The memory or turn to destroy.")
    reason: Text | None = Field(None, description="Why. It is kept, so do not repeat the words.")


class Changed(Reply):
    object_id: str
    standing: Standing
    review_id: str | None = Field(None, description="Set while the change waits for review.")


class Remembered(Changed):
    duplicate_of: str | None = None
    conflicts_with: list[str] = []
    masked: list[str] = Field([], description="The kinds of secret that were masked.")


class Resolve(Request):
    """Answer a staged warning on a soul_recall result. Confirm or reject a draft, correct a memory,
    mark it stale or not relevant, or defer the question."""

    target_object_id: Id
    delivery_id: Id
    resolution: Resolution
    policy: str | None = Field(None, min_length=1, max_length=1024)
    policy_classification: (
        Literal["ask_now", "apply_silently", "track_only", "inspect_later"] | None
    ) = None
    correction: Text | None = Field(None, description="Needed for `correct`.")
    reason: Text | None = None
    defer_until: Time | None = Field(None, description="Needed for `defer`.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.resolution == "correct" and not self.correction:
            raise ValueError("`correct` needs a `correction`")
        if self.resolution == "defer" and not self.defer_until:
            raise ValueError("`defer` needs `defer_until`")
        return self


class Resolved(Reply):
    target_object_id: str
    resolution: Resolution
    status: Literal["applied", "deferred", "noop"]
    audit_event_type: str
    audit_event_id: str
    obligation_id: str | None = None
    activated_claim_id: str | None = None
    review_id: str | None = Field(None, description="What now waits for review, if anything.")


REMEMBER = Operation(
    "remember",
    Remember,
    Remembered,
    "governance",
    positional=("text",),
    example='"We deploy from the release branch" --dimension procedure',
)
LOCK = Operation(
    "lock", Lock, Remembered, "governance", positional=("text",), example='"Never push to main"'
)
UNLOCK = Operation(
    "unlock",
    Unlock,
    Remembered,
    "governance",
    positional=("text",),
    example="3fa85f64",
    effect="removes",
)
SUPERSEDE = Operation(
    "supersede",
    Supersede,
    Remembered,
    "governance",
    positional=("object_id", "text"),
    example='3fa85f64 "The retry limit is 5"',
    effect="removes",
)
RETRACT = Operation(
    "retract",
    Retract,
    Changed,
    "governance",
    positional=("object_id",),
    example='3fa85f64 --reason "That was never our rule"',
    effect="removes",
)
FORGET = Operation(
    "forget",
    Forget,
    Changed,
    "governance",
    positional=("object_id",),
    example="3fa85f64",
    effect="removes",
)
RESOLVE = Operation(
    "soul.resolve",
    Resolve,
    Resolved,
    "governance",
    followed_by="maintenance",
    positional=("delivery_id", "target_object_id", "resolution"),
    effect="removes",
)
