"""Operations that read one object by its id."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from alaya.operations.recall import Source
from alaya.operations.shapes import (
    Id,
    Operation,
    Reply,
    Request,
)
from alaya.vocabulary import (
    Dimension,
    EdgeType,
    Origin,
    Presence,
    Retirement,
    Scope,
    Sensitivity,
    Standing,
)


class Show(Request):
    """Read one memory or turn in full, with its standing, author and evidence. Use it to check
    where an id came from."""

    object_id: Id = Field(description="An id, or its first few digits.")


class Belief(Reply):
    """A Beta distribution, whose mean is the confidence."""

    alpha: float
    beta: float


class Shown(Reply):
    object_id: str
    text: str | None = Field(description="Null once forgotten.")
    standing: Standing
    presence: Presence
    author: str
    person: str
    created_at: datetime
    dimension: Dimension | None
    scope: Scope
    sensitivity: Sensitivity
    origin: Origin | None
    confidence: float
    tags: list[str]
    evidence: list[str]
    source: Source
    approved_by: str | None
    approved_under: str | None
    retired_as: Retirement | None
    retired_by: str | None
    reason: str | None
    supersedes: str | None
    superseded_by: str | None
    uses: int
    harms: int
    belief: Belief


class OpenPointer(Request):
    """Read the full text behind a cut-off result or an evidence pointer. For who said it and when,
    use show."""

    object_id: Id


class PointerContent(Reply):
    object_id: str
    object_kind: str
    schema_version: int = 1
    content: str | None
    domain_tags: list[str]
    evidence_refs: list[str]


class Pointer(Reply):
    object_id: str
    object_kind: str
    standing: Standing
    content: PointerContent


class ExploreGraph(Request):
    """List the memories that are one accepted link away from a memory. Use it to find what
    supports, contradicts or replaced one."""

    memory_id: Id
    edge_types: list[EdgeType] | None = Field(None, max_length=100)
    direction: Literal["inbound", "outbound", "both"] = "both"


class Neighbor(Reply):
    memory_id: str
    edge_type: EdgeType
    direction: Literal["inbound", "outbound"]
    edge_id: str


class Neighbors(Reply):
    source_memory_id: str
    neighbors: list[Neighbor]
    count: int


SHOW = Operation(
    "show", Show, Shown, "recall", positional=("object_id",), example="3fa85f64", effect="reads"
)
OPEN_POINTER = Operation(
    "soul.open_pointer", OpenPointer, Pointer, "recall", positional=("object_id",), effect="reads"
)
EXPLORE_GRAPH = Operation(
    "soul.explore_graph",
    ExploreGraph,
    Neighbors,
    "recall",
    positional=("memory_id",),
    effect="reads",
)
