"""Operations that search memory, and report back on it."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alaya import limits
from alaya.anchors import Anchor
from alaya.operations.graph import Subgraph
from alaya.operations.shapes import (
    Domain,
    EndTime,
    Id,
    Ids,
    Label,
    Labels,
    NotBlank,
    Operation,
    Query,
    Ratio,
    Reply,
    RepoPath,
    Request,
    Text,
    Time,
    Written,
)
from alaya.places import Walk
from alaya.vocabulary import (
    Dimension,
    Factor,
    Notice,
    Origin,
    Scope,
    Standing,
    Usage,
)

MOST_RULES = 50

_Workspace = Annotated[str, Field(max_length=limits.WORKSPACE_NAME), NotBlank]
Here = Annotated[RepoPath, Field(description="From the repository's root.")]
Walking = Annotated[
    Walk | None,
    Field(description="Whose memories, from `path`. By default `ancestors`; with no path, `any`."),
]


class HostContext(Request):
    tokenizer_hint: Literal["cl100k", "o200k", "approx_chars_per_token"] | None = None


class Recall(Request):
    """Search memory before a task, or to learn what was decided, preferred or tried.
    Binding rules come as active_constraints."""

    query: Query = Field(description="A question, or a few words.")
    path: Here = ""
    walk: Walking = None
    domains: list[Domain] = Field([], max_length=32, description="Domains to search as well.")
    from_workspaces: list[_Workspace] = Field([], max_length=8, description="Others to read too.")
    scope_class: Scope | None = Field(None, description="Only memories of this scope.")
    dimension: Dimension | None = Field(None, description="Only memories of this kind.")
    domain_tags: Labels | None = Field(None, description="Only memories with one of these tags.")
    max_results: int = Field(10, ge=0, le=1000, description="The most results to return.")
    max_tokens: int = Field(2400, ge=1, le=200_000, description="The budget for all results.")
    since: Time | None = Field(None, description="As 2026-01-31, or ISO 8601.")
    until: EndTime | None = Field(None, description="A date includes its day.")
    as_of: EndTime | None = Field(None, description="Answer as it was then.")
    valid_at: Time | None = Field(None, description="What holds in the world then, and not now.")
    time_field: Literal["created_at", "last_used_at"] = Field(
        "created_at", description="What `since` and `until` go by."
    )
    host_context: HostContext | None = Field(None, description="Accepted, and not used.")
    recent_turn: Query | None = Field(None, description="The user's last message.")
    active_constraints_cap: int = Field(
        20, ge=0, le=MOST_RULES, description="The most rules to add."
    )
    source_observed_at: Time | None = Field(
        None, description='When it was asked, for words such as "yesterday". By default, now.'
    )
    graph_weight: Ratio | None = Field(
        None, description="0 leans wholly on meaning, 1 on links. By default the query decides."
    )
    without: list[Factor] = Field([], max_length=32, description="Factors to leave out.")
    explain: bool = Field(False, description="Say how the query was read and scored.")
    why_not: Id | None = Field(None, description="Say why this memory or turn was left out.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` must not be after `until`")
        return self

    @property
    def patience(self) -> float:
        return 55.0 if self.as_of else 0  # It builds an index. Clients wait for a minute.


class Source(Reply):
    ref: str | None = Field(description="The id given to the turn that this is, or came from.")
    session: str | None = None
    speaker: str | None = None


class BudgetState(Reply):
    token_estimate: int
    max_entries: int
    max_total_tokens: int
    remaining_entries: int
    remaining_tokens: int
    within_budget: bool = True


class StagedWarning(Reply):
    kind: Literal[
        "low_confidence", "contradiction_pending", "supersede_candidate", "evidence_missing"
    ]
    severity: Literal["info", "warning", "blocking"] = "warning"
    policy: str
    summary: str
    target_object_id: str
    resolution_options: list[str]


class Override(Reply):
    override_id: str
    original: str


class Placed(Reply):
    """Where a memory holds."""

    path: str = Field("", description="The folder or file that it is limited to, if any.")
    domain: str = ""
    holds: str = Field("", description="In words. Empty for the whole of this project.")
    read_only: bool = Field(False, description="Whether it belongs to another workspace.")
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    anchors: list[Anchor] = Field([], description="The code that it names, where that has moved.")
    stale: bool = Field(False, description="Some of that was deleted or rewritten.")


class Correction(Reply):
    """Something that this session was given earlier no longer stands as it did."""

    object_id: str
    kind: Notice
    successor: str | None = None
    notice: str


class Overriding(Reply):
    """A narrower rule, which wins where it holds."""

    object_id: str
    where: str
    here: bool = Field(description="Whether it holds at the path that was asked about.")


class Result(Placed):
    object_id: str
    object_kind: Literal["memory_entry", "synthesis_capsule"] = "memory_entry"
    standing: Standing
    dimension: Dimension | None
    scope_class: Scope
    workspace: str | None = Field(None, description="Its name, if it is one of `from_workspaces`.")
    origin: Origin | None
    author: str
    sources: int = Field(1, description="How many sessions have said it.")
    people: int = 1
    created_at: datetime
    source: Source
    relevance_score: float
    content_preview: str
    evidence_pointers: list[str]
    hidden_evidence: int = Field(0, description="How much more it cites that you may not see.")
    selection_reason: str
    source_channels: list[str]
    score_factors: dict[str, float]
    budget_state: BudgetState
    staged_warnings: list[StagedWarning]
    overridden_by: list[Overriding] = []
    override: Override | None = None
    stands_for: list[str] = Field([], description="Paraphrases and sources that share its slot.")
    pending_incomplete: bool = Field(False, description="Whether it is an open goal.")


class LeftOut(Reply):
    object_id: str
    stage: Literal["filter", "candidates", "score", "slot", "gate", "session", "budget", "included"]
    reason: str
    rank: int | None = None
    relevance_score: float | None = None
    score_factors: dict[str, float] | None = None


class Explanation(Reply):
    terms: dict[str, float] = Field(description="Each term searched for, with its weight.")
    unknown_words: list[str]
    speakers: list[str]
    period: str | None
    graph_weight: float
    searched: int = Field(description="How many objects passed the filter.")
    scored: int


class GovernanceState(Reply):
    claim_status: Literal["active"] = "active"
    governance_class: Literal["strictly_governed", "recall_allowed"]
    source_channels: list[str]


class Constraint(Placed):
    object_id: str
    object_kind: Literal["memory_entry"] = "memory_entry"
    standing: Standing
    content: str
    dimension: Dimension | None
    scope_class: Scope
    governance_state: GovernanceState
    staged_warnings: list[StagedWarning] = []
    overridden_by: list[Overriding] = []


class StrategyMix(Reply):
    deterministic_match: bool = True
    precomputed_rank: bool = False
    semantic_supplement: bool
    graph_support: bool = False
    path_plasticity: bool = False
    global_recall: bool = False


class Recalled(Reply):
    delivery_id: str
    corrections: list[Correction] = []
    results: list[Result]
    total_count: int
    strategy_mix: StrategyMix
    protocol_version: int = 1
    active_constraints: list[Constraint]
    active_constraints_count: int
    degradation_reason: str | None = None
    warnings: list[str]
    empty_reason: str | None = Field(description="Why there are no results, when there are none.")
    as_of: datetime | None = None
    explanation: Explanation | None = None
    left_out: LeftOut | None = None
    graph: Subgraph | None = Field(None, description="For a question such as who calls something.")


class ApplyOverride(Request):
    """Correct a memory for this session, for an hour. To make it last, use supersede."""

    target_object: Id
    correction: Text
    priority: int = Field(0, ge=0, le=1000)


class Overridden(Written):
    override_id: str
    status: Literal["applied"] = "applied"


class DeliveredObject(Request):
    object_id: Id
    object_kind: Label | None = None
    usage_status: Usage


class AnchorUsage(Request):
    object_id: Id
    object_kind: Label | None = None
    anchor_role: Literal["source", "target"]


class Message(Request):
    role: Label
    content_excerpt: Text


class TurnDigest(Request):
    last_messages: list[Message] = Field(max_length=50)


class ReportUsage(Request):
    """Say which results of a soul_recall you used, once the task is done. They then rank higher."""

    delivery_id: Id
    usage_state: Usage
    used_object_ids: Ids = []
    delivered_objects: list[DeliveredObject] = Field([], max_length=1000)
    per_anchor_usage: list[AnchorUsage] = Field([], max_length=1000)
    turn_index: int | None = Field(None, ge=0, le=2**31 - 1)
    turn_digest: TurnDigest | None = None
    reason: Text | None = None
    source_observed_at: Time | None = Field(None, description="Accepted, and not used.")


class Recorded(Written):
    delivery_id: str
    status: Literal["recorded"] = "recorded"
    ignored: list[str] = Field([], description="Of other workspaces, which no receipt reaches.")


RECALL = Operation(
    "soul.recall",
    Recall,
    Recalled,
    "recall",
    verb="recall",
    positional=("query",),
    flags={
        "max_results": "--limit",
        "scope_class": "--scope",
        "domain_tags": "--tag",
        "domains": "--domain",
        "from_workspaces": "--from",
    },
    unlisted=("walk", "domains", "valid_at"),
    example='"how do we deploy?" --limit 5',
    effect="reads",
)
APPLY_OVERRIDE = Operation(
    "soul.apply_override",
    ApplyOverride,
    Overridden,
    "recall",
    positional=("target_object", "correction"),
)
REPORT_USAGE = Operation(
    "soul.report_context_usage",
    ReportUsage,
    Recorded,
    "recall",
    positional=("delivery_id", "usage_state"),
)
