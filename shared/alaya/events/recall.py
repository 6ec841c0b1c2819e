"""What recall records: what it handed out, and what came of it."""

from datetime import datetime
from typing import ClassVar

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import Feedback, Miss, ServiceName, Usage, Via


class _Recall(Event):
    WRITER: ClassVar[ServiceName] = "recall"


class Delivered(_Recall):
    """Recall handed these out, best first. The query is not kept."""

    TYPE = "delivery.made"
    UPCASTERS = (
        lambda fields: {**fields, "via": "recall"},
        lambda fields: {**fields, "afresh": False},
        lambda fields: {**fields, "borrowed": (), "lenders": ()},
    )
    delivery_id: str
    objects: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    ranker: int
    via: Via = "recall"
    afresh: bool = False  # The session has lost what it was given before this.
    borrowed: tuple[str, ...] = ()  # Of other workspaces. These are in neither list above.
    lenders: tuple[str, ...] = ()  # The workspaces that it named, and drew on.


class RecallMissed(_Recall):
    """A delivery held nothing, or little, that matched. Recording this is opt-in."""

    TYPE = "recall.missed"
    delivery_id: str
    reason: Miss
    terms: int
    unknown_terms: int
    lexical: bool


class ReceiptGiven(_Recall, Worded):
    """The receiver said what it used. Words: `reason`."""

    TYPE = "receipt.given"
    delivery_id: str
    usage: Usage
    used: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    anchors: tuple[tuple[str, str], ...] = ()
    uses: dict[str, int]  # The new total for each object that this receipt counts for.
    woken: tuple[str, ...] = ()  # Those of them that were not hot.


class FeedbackGiven(_Recall, Worded):
    """Somebody said that a memory helped, or did harm. Words: `reason`."""

    TYPE = "feedback.given"
    feedback_id: str
    object_id: str
    verdict: Feedback
    uses: int  # With `harms`, its new totals.
    harms: int
    woken: tuple[str, ...] = ()


class ExcerptOffered(_Recall, Worded):
    """An agent showed part of its conversation, to be mined. Words: `text`, `messages`."""

    TYPE = "excerpt.offered"
    excerpt_id: str
    turn_index: int
    expires: datetime  # After this, nobody is asked to mine it.


class OverrideApplied(_Recall, Worded):
    """One session reads a correction in place of a memory, for a while. Words: `text`."""

    TYPE = "override.applied"
    override_id: str
    object_id: str
    priority: int
    expires: datetime


class DomainJoined(_Recall, Worded):
    """A domain's memories now reach this workspace. Words: `domain`."""

    TYPE = "domain.joined"
    membership_id: str


class DomainLeft(_Recall):
    """A domain's memories no longer reach this workspace."""

    TYPE = "domain.left"
    membership_id: str
