"""The `soul.*` operations on the review queue: proposing, listing and deciding."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from alaya.operations.shapes import (
    Content,
    DeliveryIds,
    Id,
    Labels,
    Operation,
    Ratio,
    Reply,
    Request,
    Text,
    Time,
    Written,
)
from alaya.vocabulary import (
    EdgeTrigger,
    EdgeType,
    ItemKind,
    Retention,
    Tier,
    Verdict,
)

_Limit = Annotated[int, Field(ge=1, le=100)]


class Changes(Request):
    content: Content | None = None
    domain_tags: Labels | None = None
    evidence_refs: Annotated[list[Id], Field(max_length=100)] | None = None
    storage_tier: Tier | None = None
    confidence: Ratio | None = None
    retention_state: Retention | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("name at least one change")
        return self


class ProposeUpdate(Request):
    """Propose an edit to a memory's wording, tags or keeping. If the fact itself has changed, use
    supersede. A person decides."""

    target_object_id: Id
    proposed_changes: Changes
    reason: Text
    source_delivery_ids: DeliveryIds | None = None


class UpdateProposed(Written):
    proposal_id: str
    status: Literal["created"] = "created"


class _Reviewed(Request):
    verdict: Literal["accept", "reject"]
    reason: Text | None = None
    reviewer_identity: Id | None = Field(None, description="Ignored: the token says who reviews.")
    reviewer_token: Id | None = Field(None, description="Ignored.")


class ReviewProposal(_Reviewed):
    """Accept or reject a draft or proposal. Only for a reviewer's token."""

    proposal_id: Id


class ProposalReviewed(Written):
    proposal_id: str
    resolution_state: Verdict | Literal["pending"]


class ListProposals(Request):
    """List drafts and proposed changes that wait for review. Use it to check on yours."""

    since: Time | None = None
    limit: _Limit = 50


class Proposal(Reply):
    proposal_id: str
    kind: ItemKind
    target_object_id: str
    target_object_kind: str
    created_at: datetime
    proposed_change_summary: str
    proposed_changes: dict[str, Any] | None
    assigned_reviewer_identity: str | None = None
    assigned_at: datetime | None = None
    deadline_at: datetime | None = None
    is_overdue: bool = False


class Proposals(Reply):
    total_count: int
    proposals: list[Proposal]


class ProposeEdge(Request):
    """Propose a typed link from one memory to another, as when one supports or contradicts it. A
    person decides."""

    source_memory_id: Id
    target_memory_id: Id
    edge_type: EdgeType
    confidence: Ratio = 0.5
    reason: Text | None = None


class EdgeProposed(Written):
    proposal_id: str
    status: Literal["pending", "accepted"]


class ListEdges(Request):
    """List proposed links that wait for review. For accepted ones, use soul_explore_graph."""

    edge_type: EdgeType | None = None
    trigger_source: EdgeTrigger | None = None
    min_confidence: Ratio | None = None
    since: Time | None = None
    limit: _Limit = 50


class EdgeProposal(Reply):
    proposal_id: str
    source_memory_id: str
    target_memory_id: str
    edge_type: EdgeType
    trigger_source: EdgeTrigger
    confidence: float
    reason: str | None
    source_signal_id: str | None
    run_id: str | None
    created_at: datetime
    expires_at: datetime | None


class EdgeProposals(Reply):
    total_count: int
    proposals: list[EdgeProposal]


class EdgeFilter(ListEdges):
    """Which proposed links to decide."""

    limit: _Limit = 100
    proposal_ids: Annotated[list[Id], Field(min_length=1, max_length=100)] | None = None


class ReviewEdges(_Reviewed):
    """Accept or reject the proposed links that match a filter. Only for a reviewer's token."""

    filter: EdgeFilter


class EdgesReviewed(Written):
    accepted_count: int
    rejected_count: int
    reviewed_proposal_ids: list[str]


PROPOSE_UPDATE = Operation(
    "soul.propose_memory_update", ProposeUpdate, UpdateProposed, "governance"
)
LIST_PROPOSALS = Operation(
    "soul.list_pending_proposals", ListProposals, Proposals, "governance", effect="reads"
)
REVIEW_PROPOSAL = Operation(
    "soul.review_memory_proposal",
    ReviewProposal,
    ProposalReviewed,
    "governance",
    role="reviewer",
    effect="removes",
)
PROPOSE_EDGE = Operation(
    "soul.propose_edge",
    ProposeEdge,
    EdgeProposed,
    "governance",
    positional=("source_memory_id", "edge_type", "target_memory_id"),
)
LIST_EDGES = Operation(
    "soul.list_pending_edge_proposals", ListEdges, EdgeProposals, "governance", effect="reads"
)
REVIEW_EDGES = Operation(
    "soul.batch_review_edge_proposals",
    ReviewEdges,
    EdgesReviewed,
    "governance",
    role="reviewer",
    effect="removes",
)
