"""Operations that read one object by its id."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from alaya.operations.recall import Placed, Source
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
    Retention,
    Retirement,
    Scope,
    Sensitivity,
    Standing,
)


class Show(Request):
    """Read one memory or turn in full, with its standing, author, evidence and disputes."""

    object_id: Id = Field(description="An id, or its first few digits.")


class Belief(Reply):
    """A Beta distribution, whose mean is the confidence."""

    alpha: float
    beta: float


class Shown(Placed):
    object_id: str
    text: str | None = Field(description="Null once forgotten.")
    standing: Standing
    presence: Presence
    retention: Retention = "working"
    members: list[str] = Field([], description="What it sums up, if it is a capsule.")
    author: str
    person: str
    created_at: datetime
    dimension: Dimension | None
    scope: Scope
    sensitivity: Sensitivity
    origin: Origin | None
    confidence: float
    tags: list[str]
    structure: dict[str, Any] | None = Field(None, description="Its predicate and participants.")
    evidence: list[str]
    hidden_evidence: int = Field(description="How much more it cites that you may not see.")
    sources: int = Field(description="How many sessions have said it.")
    people: int
    conflicts_with: list[str] = Field(description="The other sides of its open disputes.")
    exceptions: list[str] = Field(description="Narrower rules, which win where they hold.")
    exception_to: list[str]
    source: Source
    approved_by: str | None
    approved_under: str | None
    retired_as: Retirement | None
    retired_by: str | None
    reason: str | None
    supersedes: str | None
    superseded_by: str | None
    quarantined: bool = Field(False, description="It is held out of recall, with its agent.")
    uses: int
    harms: int
    belief: Belief


class OpenPointer(Request):
    """Read the full text of a cut-off result or an evidence pointer. For its author, use show."""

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
    quarantined: bool = False


class ExploreGraph(Request):
    """List what is one accepted link from a memory: what supports, contradicts or replaced it."""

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
