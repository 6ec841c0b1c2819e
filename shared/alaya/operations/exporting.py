"""Reading memories out, to be written as files. It appends nothing."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from alaya.operations.shapes import Id, Operation, Reply, Request, Text, Time
from alaya.vocabulary import Dimension, EdgeType, Scope, Sensitivity, Standing

# A draft replaces nothing until it is accepted, so it only `would_supersede`.
LinkType = Literal[EdgeType, "would_supersede", "disputes"]


class ExportNotes(Request):
    """List the live memories with the links among them: all, the recent, or those around a
    query."""

    since: Time | None = Field(None, description="Only those stated or decided since then.")
    around: Text | None = Field(None, description="Only its best matches, and their neighbours.")
    private: bool = Field(False, description="Also the caller's private and sensitive ones.")
    limit: int = Field(500, ge=1, le=10_000, description="The most memories, in all pages.")
    after: Id | None = Field(None, description="The `next` of the page before.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.since and self.around:
            raise ValueError("Give `since` or `around`, and not both")
        return self


class Link(Reply):
    type: LinkType
    target_id: str


class Structure(Reply):
    predicate: str
    participants: list[tuple[str, str, str]] = Field(description="Each one's role, type and name.")


class Note(Reply):
    object_id: str
    text: str
    standing: Standing
    dimension: Dimension
    scope: Scope
    sensitivity: Sensitivity
    author: str
    created_at: datetime
    origin: str | None = None
    dormant: bool = False
    path: str = ""
    domain: str = ""
    tags: list[str] = []
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    structure: Structure | None = None
    stale: str = Field("", description="Which code that it names was deleted or rewritten.")
    renamed: str = Field("", description="Which was renamed, and to what.")
    links: list[Link] = Field([], description="From it, to memories on any of the pages.")


class Notes(Reply):
    notes: list[Note]
    next: str | None = Field(None, description="Set if there are more.")
    left_out: int = Field(description="How many more there are than the limit let through.")
    warnings: list[str] = []


NOTES = Operation(
    "export.notes", ExportNotes, Notes, "recall", tool=False, effect="reads", patience=60
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (NOTES,)
