"""What governance records: standing, the review queue, policy and tokens.

`rule` names what allowed a change: `review` for a decision on the queue, else a policy's rule.
"""

from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import (
    Dimension,
    EdgeTrigger,
    EdgeType,
    ItemKind,
    Origin,
    Policy,
    Presence,
    Resolution,
    Retention,
    Retirement,
    Role,
    Scope,
    Sensitivity,
    ServiceName,
    Tier,
    Verdict,
)

UNDO = "undo"  # The rule under which an import is taken back. What it forgets may be imported anew.


class _Governance(Event):
    WRITER: ClassVar[ServiceName] = "governance"


class MemoryDrafted(_Governance, Worded):
    """A statement was made. It is a draft until activated. Words: `text`, `tags`, `evidence`."""

    TYPE = "memory.drafted"
    UPCASTERS = (lambda fields: {**fields, "quotes_import": False},)
    memory_id: str
    dimension: Dimension = "fact"
    scope: Scope = "project"
    sensitivity: Sensitivity = "public"
    origin: Origin = "stated"
    confidence: float
    evidence: tuple[str, ...] = ()
    supersedes: str | None = None
    quotes_import: bool = False  # It was drawn from an imported turn.


class MemoryActivated(_Governance):
    """Somebody vouched for a draft, so recall serves it without a warning."""

    TYPE = "memory.activated"
    memory_id: str
    rule: str


class MemoryLocked(_Governance):
    """A memory became a binding rule."""

    TYPE = "memory.locked"
    memory_id: str
    rule: str


class MemoryUnlocked(_Governance):
    """A binding rule became an ordinary active memory."""

    TYPE = "memory.unlocked"
    memory_id: str
    rule: str


class MemoryUpdated(_Governance, Worded):
    """An update was accepted. Words: as for a draft, replacing the earlier ones."""

    TYPE = "memory.updated"
    memory_id: str
    confidence: float | None = None
    retention: Retention | None = None


class MemoryRetired(_Governance, Worded):
    """A memory was rejected, retracted or superseded. Words: `reason`."""

    TYPE = "memory.retired"
    memory_id: str
    how: Retirement
    rule: str
    successor: str | None = None


class Forgotten(_Governance, Worded):
    """Every text about this memory or piece of evidence must be destroyed. Words: `reason`."""

    TYPE = "object.forgotten"
    object_id: str
    rule: str


class SignalMerged(_Governance):
    """A signal made no draft: it repeats a memory, or was forgotten first."""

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


class ItemOpened(_Governance, Worded):
    """A change waits for a decision. Words: `reason`, and `changes` for an update."""

    TYPE = "item.opened"
    item_id: str
    kind: ItemKind
    object_id: str
    other_id: str | None = None
    edge: EdgeTerms | None = None
    update: UpdateTerms | None = None
    due: datetime | None = None
    expires: datetime | None = None
    deliveries: tuple[str, ...] = ()


class ItemDecided(_Governance, Worded):
    """A review item was decided, or was overtaken by another change. Words: `reason`."""

    TYPE = "item.decided"
    item_id: str
    verdict: Verdict


class EdgeAdded(_Governance):
    """A proposed link between two memories was accepted."""

    TYPE = "edge.added"
    edge_id: str
    source: str
    target: str
    edge_type: EdgeType
    confidence: float


class DeliveryResolved(_Governance, Worded):
    """A caller passed judgement on something that it was given. Words: `reason`, `policy`."""

    TYPE = "delivery.resolved"
    delivery_id: str
    object_id: str
    resolution: Resolution
    classification: str | None = None


class PresenceRequested(_Governance):
    """Governance agreed that a memory should sleep, wake or change tier."""

    TYPE = "presence.requested"
    memory_id: str
    presence: Presence


class PolicySet(_Governance):
    """The workspace has a new policy."""

    TYPE = "policy.set"
    preset: Policy


class TokenIssued(_Governance, Worded):
    """A token was made. Its id is a hash of its secret. Words: `workspace`, if it is limited."""

    TYPE = "token.issued"
    token_id: str
    name: str
    person: str
    role: Role
    only: str | None = None


class TokenRevoked(_Governance):
    """A token stopped working."""

    TYPE = "token.revoked"
    token_id: str
