"""What the client's methods take and return. Made from the operation table by `make generate`."""
# ruff: noqa: E501, F401, RUF100
# fmt: off

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict


class HostContext(TypedDict):
    tokenizer_hint: NotRequired[Literal["cl100k", "o200k", "approx_chars_per_token"] | None]


class Correction(TypedDict):
    object_id: str
    kind: Literal["retracted", "superseded", "rejected", "forgotten", "quarantined", "unaccepted", "reworded", "restored"]
    successor: str | None
    notice: str


class Anchor(TypedDict):
    name: str  # As the memory has it.
    node: str  # What it is tied to, after any rename.
    fate: Literal["renamed", "deleted", "rewritten", "edited", "hidden"]
    commit: str | None  # The one that did it, if it is committed.
    branch: str | None  # Set while it is so only in your own checkout.
    noticed_at: str
    summary: str


class Source(TypedDict):
    ref: str | None  # The id given to the turn that this is, or came from.
    session: str | None
    speaker: str | None


class BudgetState(TypedDict):
    token_estimate: int
    max_entries: int
    max_total_tokens: int
    remaining_entries: int
    remaining_tokens: int
    within_budget: bool


class StagedWarning(TypedDict):
    kind: Literal["low_confidence", "contradiction_pending", "supersede_candidate", "evidence_missing"]
    severity: Literal["info", "warning", "blocking"]
    policy: str
    summary: str
    target_object_id: str
    resolution_options: list[str]


class Overriding(TypedDict):
    object_id: str
    where: str
    here: bool  # Whether it holds at the path that was asked about.


class Override(TypedDict):
    override_id: str
    original: str


class Result(TypedDict):
    path: str  # The folder or file that it is limited to, if any.
    domain: str
    holds: str  # In words. Empty for the whole of this project.
    read_only: bool  # Whether it belongs to another workspace.
    valid_from: str | None
    valid_until: str | None
    anchors: list[Anchor]  # The code that it names, where that has moved.
    stale: bool  # Some of that was deleted or rewritten.
    object_id: str
    object_kind: Literal["memory_entry", "synthesis_capsule"]
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None
    scope_class: Literal["personal", "project", "global_domain", "global_core"]
    workspace: str | None  # Its name, if it is one of `from_workspaces`.
    origin: Literal["stated", "corrected", "validated", "transcript", "agent_inferred", "document", "speculative"] | None
    author: str
    sources: int  # How many sessions have said it.
    people: int
    created_at: str
    source: Source
    relevance_score: float
    content_preview: str
    evidence_pointers: list[str]
    hidden_evidence: int  # How much more it cites that you may not see.
    selection_reason: str
    source_channels: list[str]
    score_factors: dict[str, float]
    budget_state: BudgetState
    staged_warnings: list[StagedWarning]
    overridden_by: list[Overriding]
    override: Override | None
    stands_for: list[str]  # Paraphrases and sources that share its slot.
    pending_incomplete: bool  # Whether it is an open goal.


class StrategyMix(TypedDict):
    deterministic_match: bool
    precomputed_rank: bool
    semantic_supplement: bool
    graph_support: bool
    path_plasticity: bool
    global_recall: bool


class GovernanceState(TypedDict):
    claim_status: Literal["active"]
    governance_class: Literal["strictly_governed", "recall_allowed"]
    source_channels: list[str]


class Constraint(TypedDict):
    path: str  # The folder or file that it is limited to, if any.
    domain: str
    holds: str  # In words. Empty for the whole of this project.
    read_only: bool  # Whether it belongs to another workspace.
    valid_from: str | None
    valid_until: str | None
    anchors: list[Anchor]  # The code that it names, where that has moved.
    stale: bool  # Some of that was deleted or rewritten.
    object_id: str
    object_kind: Literal["memory_entry"]
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    content: str
    dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None
    scope_class: Literal["personal", "project", "global_domain", "global_core"]
    governance_state: GovernanceState
    staged_warnings: list[StagedWarning]
    overridden_by: list[Overriding]


class Explanation(TypedDict):
    terms: dict[str, float]  # Each term searched for, with its weight.
    unknown_words: list[str]
    speakers: list[str]
    period: str | None
    graph_weight: float
    searched: int  # How many objects passed the filter.
    scored: int


class LeftOut(TypedDict):
    object_id: str
    stage: Literal["filter", "candidates", "score", "slot", "gate", "session", "budget", "included"]
    reason: str
    rank: int | None
    relevance_score: float | None
    score_factors: dict[str, float] | None


class Node(TypedDict):
    id: str
    type: Literal["person", "team", "project", "topic", "goal", "service", "tool", "file", "symbol", "thing", "memory", "external"]
    name: str  # Of a memory, the start of its words.
    kind: str | None  # A symbol's, a file's language, or a dimension.
    place: str | None  # Of a symbol, its file and line.
    standing: Literal["evidence", "draft", "active", "locked", "retired"] | None  # Of a memory.
    stale: bool


class Edge(TypedDict):
    source: str
    predicate: str
    target: str
    confidence: float
    standing: Literal["evidence", "draft", "active", "locked", "retired"]  # Code is `evidence`.
    role: str | None  # The target's, in a statement with participants.
    memory_id: str | None  # The memory that states it.
    place: str | None  # The file and line that show it.


class Subgraph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]
    start: list[str]  # The nodes that were named, or that match.
    truncated: bool  # There is more than the limit let through.
    note: str | None  # How it was read, or why there is nothing.


class Recalled(TypedDict):
    delivery_id: str
    corrections: list[Correction]
    results: list[Result]
    total_count: int
    strategy_mix: StrategyMix
    protocol_version: int
    active_constraints: list[Constraint]
    active_constraints_count: int
    degradation_reason: str | None
    warnings: list[str]
    empty_reason: str | None  # Why there are no results, when there are none.
    as_of: str | None
    explanation: Explanation | None
    left_out: LeftOut | None
    graph: Subgraph | None  # For a question such as who calls something.


class Injected(TypedDict):
    block: str
    object_ids: list[str]  # In the block's order: locks, then best first.
    delivery_id: str
    token_estimate: int
    warnings: list[str]
    empty_reason: str | None  # Why the block is empty, when it is.
    left_out: LeftOut | None
    corrections: list[Correction]  # They lead the block.
    locks_version: str  # It changes when `hook.locks` would.


class DeliveredObject(TypedDict):
    object_id: str
    object_kind: NotRequired[str | None]
    usage_status: Literal["used", "skipped", "not_applicable"]


class AnchorUsage(TypedDict):
    object_id: str
    object_kind: NotRequired[str | None]
    anchor_role: Literal["source", "target"]


class Message(TypedDict):
    role: str
    content_excerpt: str


class TurnDigest(TypedDict):
    last_messages: Sequence[Message]


class Recorded(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    delivery_id: str
    status: Literal["recorded"]
    ignored: list[str]  # Of other workspaces, which no receipt reaches.


class Belief(TypedDict):
    alpha: float
    beta: float


class FeedbackNoted(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    object_id: str
    verdict: Literal["used", "harmful"]
    effect: Literal["counted", "repeated", "locked", "held"]  # An agent's `harmful` counts once, and its `used` once a session.
    confidence: float
    belief: Belief


class Remembered(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    object_id: str
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    review_id: str | None  # Set while the change waits for review.
    duplicate_of: str | None
    conflicts_with: list[str]
    disputes: list[str]  # The review item for each of those.
    supersedes: str | None
    overrides: list[str]  # Broader memories that it is an exception to.
    quarantined: bool  # It is held until a quarantine is lifted.
    sensitivity: Literal["public", "private", "sensitive"]  # A finding or a source may raise it.
    suggested_predicates: list[str]  # If its own is not in the ontology.


class Changed(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    object_id: str
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    review_id: str | None  # Set while the change waits for review.


class Forgot(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    object_id: str | None  # With its standing, if an id was given.
    standing: Literal["evidence", "draft", "active", "locked", "retired"] | None
    review_id: str | None  # Set while that one waits for review.
    erasure_id: str | None  # For its receipt, if anything was forgotten.
    forgotten: int  # Memories, turns and other texts, of those that you can see.
    waiting: int  # Memories whose erasure now waits for review.
    kept: list[str]  # Related memories that stay. At most 50.
    reason_kept: bool | None


class Shown(TypedDict):
    path: str  # The folder or file that it is limited to, if any.
    domain: str
    holds: str  # In words. Empty for the whole of this project.
    read_only: bool  # Whether it belongs to another workspace.
    valid_from: str | None
    valid_until: str | None
    anchors: list[Anchor]  # The code that it names, where that has moved.
    stale: bool  # Some of that was deleted or rewritten.
    object_id: str
    text: str | None  # Null once forgotten.
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    presence: Literal["hot", "warm", "cold", "dormant", "erased"]
    retention: Literal["working", "consolidated", "canon", "archived", "tombstoned"]
    members: list[str]  # What it sums up, if it is a capsule.
    author: str
    person: str
    created_at: str
    dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None
    scope: Literal["personal", "project", "global_domain", "global_core"]
    sensitivity: Literal["public", "private", "sensitive"]
    origin: Literal["stated", "corrected", "validated", "transcript", "agent_inferred", "document", "speculative"] | None
    confidence: float
    tags: list[str]
    structure: dict[str, Any] | None  # Its predicate and participants.
    evidence: list[str]
    hidden_evidence: int  # How much more it cites that you may not see.
    sources: int  # How many sessions have said it.
    people: int
    conflicts_with: list[str]  # The other sides of its open disputes.
    exceptions: list[str]  # Narrower rules, which win where they hold.
    exception_to: list[str]
    source: Source
    approved_by: str | None
    approved_under: str | None
    retired_as: Literal["rejected", "retracted", "superseded", "merged", "expired"] | None
    retired_by: str | None
    reason: str | None
    supersedes: str | None
    superseded_by: str | None
    quarantined: bool  # It is held out of recall, with its agent.
    uses: int
    harms: int
    belief: Belief


class Event(TypedDict):
    id: str
    type: str
    time: str
    actor: str  # A token's name.
    person: str
    sentence: str
    kind: Literal["statement", "decision", "correction", "review", "dispute", "quarantine", "feedback", "policy", "capture", "delivery"]
    decision_id: str | None  # What `revert` takes.
    object_id: str | None
    other_id: str | None
    session: str | None
    rule: str | None
    reason: str | None


class Evidence(TypedDict):
    object_id: str | None
    ref: str | None
    text: str | None
    standing: Literal["evidence", "draft", "active", "locked", "retired"] | None
    speaker: str | None
    session: str | None  # The host's id for it.
    time: str | None


class Handed(TypedDict):
    delivery_id: str
    agent: str
    person: str
    session: str | None
    time: str
    via: Literal["recall", "context", "briefing", "chat"]
    as_of: str | None  # Set if it was a search of the past.
    usage: Literal["used", "skipped", "not_applicable"] | Literal["harmful"] | None  # Null if it never said.


class Story(TypedDict):
    object_id: str
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    text: str | None  # Its start. Null once forgotten.
    author: str
    quarantined: bool
    history: list[Event]  # In order. Of a very long one, both ends.
    history_count: int
    evidence: list[Evidence]
    hidden_evidence: int  # How much more it cites that you may not see.
    deliveries: list[Handed]  # The latest, in order.
    more_deliveries: bool


class Turn(TypedDict):
    speaker: str | None
    before: str
    passage: str  # Empty if no sentence is like the statement.
    after: str


class Cited(TypedDict):
    ref: str
    turn: Turn | None
    text: str | None  # The passage, if it is here and you may read it.


class Beside(TypedDict):
    object_id: str
    text: str  # Its start.
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    author: str
    review_id: str | None  # The dispute or merge between the two.


class Item(TypedDict):
    id: str
    kind: Literal["draft", "lock", "unlock", "retraction", "erasure", "update", "edge", "stale", "evidence_refresh", "dispute", "merge", "promotion", "revert"]
    object_id: str
    text: str  # The words that accepting would approve or affect.
    summary: str
    dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None
    other_id: str | None
    reason: str | None
    author: str
    created_at: str
    person: str
    stated_by: str  # The memory's author. `author` is who asks.
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    origin: Literal["stated", "corrected", "validated", "transcript", "agent_inferred", "document", "speculative"] | None
    scope: Literal["personal", "project", "global_domain", "global_core"]
    path: str | None
    domain: str | None
    valid_from: str | None
    valid_until: str | None
    trust: float | None  # The author's, if it is an agent.
    sources: int  # How many have said it.
    evidence: list[Cited]
    replaces: Beside | None  # What accepting would retire or reword.
    conflicts: list[Beside]
    duplicates: list[Beside]
    overrides: list[Beside]  # The broader memories that it is an exception to.
    neighbours: list[Beside]
    edge_type: Literal["supports", "derives_from", "recalls", "supersedes", "contradicts", "incompatible_with", "exception_to"] | None
    ends: list[Beside]  # Of a link: its source, and its target.
    suggested_as: Literal["merge", "path", "neighbours", "shortcut", "capsule", "template", "erasure"] | None  # If it is the garden's.
    why: list[str]  # What moved it up or down the queue.
    is_yours: bool  # The policy wants somebody else to accept it.
    approvers: list[str]
    assignee: str | None
    deadline: str | None
    is_overdue: bool
    deferred_until: str | None
    expires_at: str | None


class Queue(TypedDict):
    items: list[Item]
    total_count: int
    deferred_count: int


class Decided(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    id: str
    kind: Literal["draft", "lock", "unlock", "retraction", "erasure", "update", "edge", "stale", "evidence_refresh", "dispute", "merge", "promotion", "revert"]
    verdict: Literal["accepted", "rejected", "superseded", "expired"] | Literal["pending"]  # `pending` while a quorum is short, or it turns out to oppose a lock.
    object_id: str
    standing: Literal["evidence", "draft", "active", "locked", "retired"]
    approvals_needed: int
    conflicts_with: list[str]  # The memories that it is still in dispute with.
    retired: list[str]
    erasure_id: str | None  # For its receipt, if words were destroyed.


class Note(TypedDict):
    id: str
    source: str
    text: str
    dimension: NotRequired[Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None]
    time: NotRequired[datetime | str | None]
    confidence: NotRequired[float | None]
    tags: NotRequired[Sequence[str] | None]
    evidence: NotRequired[Sequence[str] | None]  # Files and lines.
    path: NotRequired[str | None]  # The folder that it is only for.


class ImportTurn(TypedDict):
    id: str
    session: str
    speaker: str
    role: NotRequired[Literal["user", "assistant", "system", "tool", "document"] | None]
    time: NotRequired[datetime | str | None]
    text: str


class BadTurn(TypedDict):
    index: int  # Counting the turns, then the memories.
    message: str


class Imported(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    import_id: str
    imported: int
    skipped: int
    by_role: dict[str, int]
    problems: list[BadTurn]
    memories: int  # Of `imported`, those that were another tool's memories.
    drafts: int  # The statements that were drawn from the turns.
    tasks: int  # The turns that wait for an agent or a model to read them.
    unread: int  # Turns whose drafts will be drawn once the import has ended.


class DocumentImported(TypedDict):
    masked: list[str]  # The kinds of thing that were masked in them.
    import_id: str | None  # For `undo`, if anything was stored.
    imported: int  # Passages.
    skipped: int  # Passages that were already stored, or forgotten.
    unreadable: list[int]  # The first line of each passage that is not text.
    tasks: int  # The passages that wait for an agent or a model to read them.


class Identity(TypedDict):
    name: str
    person: str
    role: Literal["agent", "reviewer", "admin"]
    expires: str | None
    read_only: bool
    sensitivity: Literal["public", "private", "sensitive"] | None
    only: str | None
    key: str | None  # The public key that signs this person's writes.
