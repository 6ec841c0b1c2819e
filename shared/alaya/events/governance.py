"""What governance records: standing, the review queue and policy.

`rule` names what allowed a change: `review` for a decision on the queue, else a policy's rule.
"""

from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import (
    ACCEPTED,
    Basis,
    Dimension,
    EdgeTrigger,
    EdgeType,
    ItemKind,
    LowRisk,
    Origin,
    Policy,
    Presence,
    Resolution,
    Retention,
    Retirement,
    Scope,
    Sensitivity,
    ServiceName,
    Standing,
    Suggestion,
    Tier,
    Verdict,
)

UNDO = "undo"  # The rule under which an import is taken back. What it forgets may be imported anew.
RETENTION = "retention"  # The rule under which a raw turn expires.
REVERT = "revert"  # The rule under which a reverted span's evidence leaves recall.
LAPSED = "validity"  # The rule under which a lock ends, once its time is over.
BY_DELIVERY = "solo.delivery"  # The rule under which an agent settles what it was given.
BY_RULE = "rule:"  # Before the name of one of a policy's own rules.


class Governed(Event):
    WRITER: ClassVar[ServiceName] = "governance"


class MemoryDrafted(Governed, Worded):
    """A statement was made. It is a draft until activated.

    Words: `text`, `tags`, `evidence`, `path`, `domain`.
    """

    TYPE = "memory.drafted"
    UPCASTERS = (
        lambda fields: {**fields, "quotes_import": False},
        lambda fields: {**fields, "valid_from": None, "valid_until": None},
    )
    memory_id: str
    dimension: Dimension = "fact"
    scope: Scope = "project"
    sensitivity: Sensitivity = "public"
    origin: Origin = "stated"
    confidence: float
    evidence: tuple[str, ...] = ()
    supersedes: str | None = None
    quotes_import: bool = False  # It was drawn from an imported turn.
    valid_from: datetime | None = None  # When it holds in the world, whenever it was recorded.
    valid_until: datetime | None = None


class MemoryActivated(Governed):
    """Somebody vouched for a draft, so recall serves it without a warning."""

    TYPE = "memory.activated"
    memory_id: str
    rule: str


class MemoryLocked(Governed):
    """A memory became a binding rule."""

    TYPE = "memory.locked"
    memory_id: str
    rule: str


class MemoryUnlocked(Governed):
    """A binding rule became an ordinary active memory."""

    TYPE = "memory.unlocked"
    memory_id: str
    rule: str


class MemoryUpdated(Governed, Worded):
    """An update was accepted. Words: as for a draft, replacing the earlier ones."""

    TYPE = "memory.updated"
    memory_id: str
    confidence: float | None = None
    retention: Retention | None = None


class MemoryCompared(Governed):
    """These memories are on the same subject as a new one, and agree with it."""

    TYPE = "memory.compared"
    memory_id: str
    neighbours: tuple[str, ...]


class MemorySupported(Governed, Worded):
    """Another source said the same as this memory. Words: `text`, as it was said this time."""

    TYPE = "memory.supported"
    memory_id: str
    source: str  # One token's one session.
    person: str
    similarity: float | None = None  # Absent when the words were the same.


class MemoryPromoted(Governed, Worded):
    """A person checked a memory, so its origin is now `validated`. Words: `reason`."""

    TYPE = "memory.promoted"
    memory_id: str
    confidence: float
    rule: str


class MemoryRetired(Governed, Worded):
    """A memory was rejected, retracted, superseded or merged, or it expired. Words: `reason`."""

    TYPE = "memory.retired"
    memory_id: str
    how: Retirement
    rule: str
    successor: str | None = None


class Forgotten(Governed, Worded):
    """Every text about this memory or piece of evidence must be destroyed; or, given a text's id,
    that text. Words: `reason`."""

    TYPE = "object.forgotten"
    UPCASTERS = (lambda fields: {**fields, "erasure": None},)
    object_id: str
    rule: str
    erasure: str | None = None  # What its receipt is called, if not by this entry's id.


class SignalMerged(Governed):
    """A signal made no draft: it repeats a memory, was forgotten first, or is more sensitive
    than its token may write."""

    TYPE = "signal.merged"
    signal_id: str
    memory_id: str | None


class EdgeTerms(BaseModel, frozen=True):
    type: EdgeType
    confidence: float
    trigger: EdgeTrigger = "explicit"
    signal_id: str | None = None


class UpdateTerms(BaseModel, frozen=True):
    tier: Tier | None = None
    confidence: float | None = None
    retention: Retention | None = None


class PairTerms(BaseModel, frozen=True):
    basis: Basis
    similarity: float | None = None
    narrower: str | None = None  # The one that would be an exception to the other, if both stand.


class GardenTerms(BaseModel, frozen=True):
    kind: Suggestion
    seen: int  # The last entry that the garden knew of.


class Restoration(BaseModel, frozen=True):
    """How a memory stood before what is reverted. What is left out has not changed since."""

    memory_id: str
    was: Standing  # Until the revert.
    standing: Standing
    wording: str | None = None  # The id of its text.
    reworded_from: str | None = None  # And of the text that gives way to that.
    origin: Origin | None = None
    confidence: float | None = None
    presence: Presence | None = None

    @property
    def is_an_acceptance(self) -> bool:
        return self.was == "draft" and self.standing in ACCEPTED


class RevertTerms(BaseModel, frozen=True):
    """What must be put back together: a memory, with those that it replaced."""

    restorations: tuple[Restoration, ...] = ()
    # To remove, and to open again. Each is its id, and then those of its two memories.
    edges: tuple[tuple[str, str, str], ...] = ()
    disputes: tuple[tuple[str, str, str], ...] = ()

    @property
    def memories(self) -> list[str]:
        return [one.memory_id for one in self.restorations]

    @property
    def named(self) -> list[str]:
        return [*self.memories, *(id for one in (*self.edges, *self.disputes) for id in one[1:])]


class ItemOpened(Governed, Worded):
    """A change waits for a decision. Words: `reason`, and `changes` for an update."""

    TYPE = "item.opened"
    UPCASTERS = (
        lambda fields: {**fields, "pair": None, "triage": False},
        lambda fields: {**fields, "revert": None, "shaken_by": None},
        lambda fields: {**fields, "garden": None},
    )
    item_id: str
    kind: ItemKind
    object_id: str
    other_id: str | None = None
    edge: EdgeTerms | None = None
    update: UpdateTerms | None = None
    pair: PairTerms | None = None  # For a dispute or a merge, whose object is the later memory.
    revert: RevertTerms | None = None
    garden: GardenTerms | None = None  # If the garden suggested it.
    shaken_by: str | None = None  # For a refresh, the retired memory that its object came from.
    triage: bool = False  # The policy lets a model decide it.
    due: datetime | None = None
    expires: datetime | None = None
    deliveries: tuple[str, ...] = ()

    @property
    def is_found(self) -> bool:
        """It was opened beside another change, and not asked for."""
        return bool(self.shaken_by or (self.pair and self.pair.basis == "comparison"))


class ItemAssigned(Governed):
    """A review item was given to a person, or a deadline, in place of any earlier ones."""

    TYPE = "item.assigned"
    item_id: str
    assignee: str | None
    deadline: datetime | None


class ItemDeferred(Governed, Worded):
    """A review item leaves the queue until this time. Words: `reason`."""

    TYPE = "item.deferred"
    item_id: str
    until: datetime


class ItemApproved(Governed, Worded):
    """A reviewer approved an item that needs more approvals. Words: `reason`."""

    TYPE = "item.approved"
    item_id: str
    approvers: tuple[str, ...]  # Every person so far.
    keep: str | None = None  # For a dispute, the outcome that they approve.


class ItemDecided(Governed, Worded):
    """A review item was decided, or was overtaken by another change. Words: `reason`."""

    TYPE = "item.decided"
    UPCASTERS = (lambda fields: {**fields, "rule": None},)
    item_id: str
    verdict: Verdict
    rule: str | None = None  # Where it was not a person who decided.


class EdgeAdded(Governed):
    """A link between two memories was accepted, or comparing found an exception."""

    TYPE = "edge.added"
    UPCASTERS = (lambda fields: {**fields, "unreviewed": False},)
    edge_id: str
    source: str
    target: str
    edge_type: EdgeType
    confidence: float
    unreviewed: bool = False  # Such an exception does not hold while its target is a lock.


class PairDoubted(Governed):
    """Comparing could not tell how two memories bear on each other, so an agent may be asked."""

    TYPE = "pair.doubted"
    task_id: str
    memory_id: str
    other_id: str
    texts: tuple[str, str]


class DeliveryResolved(Governed, Worded):
    """A caller passed judgement on something that it was given. Words: `reason`, `policy`."""

    TYPE = "delivery.resolved"
    delivery_id: str
    object_id: str
    resolution: Resolution
    classification: str | None = None


class PresenceRequested(Governed):
    """Governance agreed that a memory should sleep, wake or change tier."""

    TYPE = "presence.requested"
    memory_id: str
    presence: Presence


class AcceptRule(BaseModel, frozen=True):
    """Accepts, with no reviewer, what is of these kinds and meets every other condition."""

    name: str
    kinds: tuple[LowRisk, ...]
    origins: tuple[Origin, ...] = ()
    agents: tuple[str, ...] = ()
    min_trust: float = 0


class PolicyTerms(BaseModel, frozen=True):
    quorum: int = 1  # The people who must approve a change to the locks, under `team`.
    draft_days: float = 30  # As long as a proposed edge waits. With 0, drafts never expire.
    triage_floor: float | None = None
    rules: tuple[AcceptRule, ...] = ()


class PolicySet(Governed):
    """The workspace has a new policy."""

    TYPE = "policy.set"
    UPCASTERS = (lambda fields: {**fields, "terms": {}},)
    preset: Policy
    terms: PolicyTerms = PolicyTerms()


class TrustSet(Governed):
    """An admin fixed an agent's trust here, or with no score, let its record decide again."""

    TYPE = "trust.set"
    agent: str
    score: float | None
