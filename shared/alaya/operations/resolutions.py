"""The operation by which a caller judges what it was given."""

from typing import Literal, Self

from pydantic import Field, model_validator

from alaya.operations.shapes import Id, Operation, Request, Text, Time, Written
from alaya.vocabulary import Resolution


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


class Resolved(Written):
    target_object_id: str
    resolution: Resolution
    status: Literal["applied", "deferred", "noop"]
    audit_event_type: str
    audit_event_id: str
    obligation_id: str | None = None
    activated_claim_id: str | None = None
    review_id: str | None = Field(None, description="What now waits for review, if anything.")


RESOLVE = Operation(
    "soul.resolve",
    Resolve,
    Resolved,
    "governance",
    followed_by="maintenance",
    positional=("delivery_id", "target_object_id", "resolution"),
    effect="removes",
)
