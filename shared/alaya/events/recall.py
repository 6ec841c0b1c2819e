"""What recall records: what it handed out, and what came of it."""

from datetime import datetime
from typing import ClassVar, Literal

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import Feedback, Miss, Notice, ServiceName, Usage, Via


class _Recall(Event):
    WRITER: ClassVar[ServiceName] = "recall"


class Delivered(_Recall):
    """Recall handed these out, best first. The query is not kept."""

    TYPE = "delivery.made"
    UPCASTERS = (
        lambda fields: {**fields, "via": "recall"},
        lambda fields: {**fields, "afresh": False},
        lambda fields: {**fields, "borrowed": (), "lenders": ()},
        lambda fields: {**fields, "seen": None},
        lambda fields: {**fields, "lead": None},
    )
    delivery_id: str
    objects: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    ranker: int
    via: Via = "recall"
    afresh: bool = False  # The session has lost what it was given before this.
    borrowed: tuple[str, ...] = ()  # Of other workspaces. These are in neither list above.
    lenders: tuple[str, ...] = ()  # The workspaces that it named, and drew on.
    seen: int | None = None  # The last entry that had changed what it read.
    lead: str | None = None  # What matched best before any path was followed, if not the first.
    # If anything was borrowed, all of the results and all of the rules, in their order.
    order: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    as_of: datetime | None = None
    conversation: str | None = None  # As captured turns name its session.
    parts: dict[str, tuple[int, int]] = {}  # Of a text that was cut, which characters were given.
    overridden: dict[str, str] = {}  # The text that was given in place of a memory's own.
    # What the session was told of earlier deliveries: the memory, its fate, and its successor.
    corrections: tuple[tuple[str, Notice, str | None], ...] = ()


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
    UPCASTERS = (lambda fields: {**fields, "lead": None, "passed": ()},)
    delivery_id: str
    usage: Usage
    used: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    anchors: tuple[tuple[str, str], ...] = ()
    uses: dict[str, int]  # The new total for each object that this receipt counts for.
    woken: tuple[str, ...] = ()  # Those of them that were not hot.
    lead: str | None = None  # The delivery's best match, which stands for what was asked.
    passed: tuple[str, ...] = ()  # Its first results that were not used, in its first receipt.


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


class AxisOpened(_Recall, Worded):
    """`wonder` found a gap, for the attached agent to look into. Words: `text`, `topic`, `why`."""

    TYPE = "axis.opened"
    task_id: str
    question: str  # A keyed digest, so that it is not asked again while it waits.
    memories: tuple[str, ...]
    expires: datetime


class EmbeddingsSet(_Recall):
    """The workspace's words go to the embedding model again, or no longer do."""

    TYPE = "embeddings.set"
    embeddings: Literal["on", "off"]
