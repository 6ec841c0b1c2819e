"""Operations that say how far memory answers a question, and what it lacks."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from alaya.operations.graph import Edge, Node
from alaya.operations.shapes import Label, NotBlank, Operation, Reply, Request, Text, Written
from alaya.vocabulary import Feedback

Conclusion = Literal["SUFFICIENT", "PARTIAL", "UNCERTAIN", "INSUFFICIENT", "CONTRADICTORY"]
AxisKind = Literal[
    "contradiction",
    "stale",
    "unverified",
    "basics",
    "uncovered",
    "untested",
    "rationale",
    "hazards",
    "procedure",
    "alternatives",
    "currency",
]


class Reason(Request):
    """Walk from the memories and code that match a question, and say whether they answer it, what
    stands in the way, and who could settle that. The same memory gives the same answer."""

    query: Text = Field(description="A question.")
    hops: int = Field(2, ge=0, le=4, description="How far to walk from what matches.")
    limit: int = Field(20, ge=1, le=200, description="The most nodes to reach.")


class Hop(Edge):
    depth: int = Field(description="1 for an edge of something that matches.")


class Impasse(Reply):
    kind: Literal["gap", "tie", "constraint_failure"]
    role: Literal["researcher", "verifier", "reviewer"] = Field(description="Who can settle it.")
    summary: str
    next_step: str
    object_ids: list[str] = []


class Update(Reply):
    """The input of `feedback`. Nothing is changed until it is sent."""

    object_id: str
    verdict: Feedback
    reason: str


class Reasoned(Reply):
    verdict: Conclusion
    summary: str
    start: list[str] = Field(description="The nodes that match.")
    nodes: list[Node]
    hops: list[Hop]
    impasses: list[Impasse]
    suggested_updates: list[Update]
    delivery_id: str
    warnings: list[str]


class Wonder(Request):
    """Find what memory lacks on a topic, and get two to six research tasks. Claim each with
    garden_claim_task. Findings become speculative drafts, which expire unless promoted."""

    topic: Annotated[Label, NotBlank] = Field(description="A few words.")
    max_axes: int = Field(4, ge=2, le=6, description="The most tasks to open.")
    dry_run: bool = Field(False, description="Show the gaps, and open no task.")


class Axis(Reply):
    task_id: str | None
    kind: AxisKind
    question: str
    why: str
    object_ids: list[str]


class Wondered(Written):
    known: list[Node] = Field(description="What is remembered on it, best first.")
    axes: list[Axis]
    expires_at: datetime | None = Field(description="When the tasks lapse.")
    warnings: list[str]


REASON = Operation(
    "reason",
    Reason,
    Reasoned,
    "recall",
    group="graph",
    effect="reads",
    positional=("query",),
    example='"can checkout run without redis?"',
)
WONDER = Operation(
    "wonder",
    Wonder,
    Wondered,
    "recall",
    followed_by="perception",
    group="graph",
    positional=("topic",),
    example='"payment retries"',
)
OPERATIONS = (REASON, WONDER)
