"""What perception records: turns, signals, tasks, and observations of sessions."""

from datetime import datetime
from typing import ClassVar, Literal

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import (
    Dimension,
    EdgeType,
    Extraction,
    Extractor,
    Origin,
    Scope,
    ServiceName,
    SignalKind,
    Triage,
    TurnRole,
)

PairRelation = Literal["supports", "derives_from", "contradicts", "duplicates", "none"]


class _Perception(Event):
    WRITER: ClassVar[ServiceName] = "perception"


class TurnCaptured(_Perception, Worded):
    """Somebody said this. Words: `text`, `speaker`, `ref`, `session`, `tags`."""

    TYPE = "turn.captured"
    UPCASTERS = (lambda fields: {**fields, "said": None, "live": False, "routine": False},)
    evidence_id: str
    import_id: str
    conversation: str
    role: TurnRole
    said_at: datetime
    said: str | None = None  # A keyed digest, which is equal when a hook and a file both bring it.
    live: bool = False  # A hook brought it, as it was said.
    routine: bool = False  # A tool action, which pruning may take out of recall.


class SignalEmitted(_Perception, Worded):
    """Somebody thinks this matters. The draft or evidence that it becomes keeps its id.

    Words: `text`, `tags`, `evidence`, `object_kind`, `payload`.
    """

    TYPE = "signal.emitted"
    UPCASTERS = (
        lambda old: {**old, "origin": "transcript" if old["task_id"] else "agent_inferred"},
        lambda old: {**old, "source": None},
    )
    signal_id: str
    kind: SignalKind
    triage: Triage
    dimension: Dimension
    scope: Scope
    confidence: float
    links: tuple[tuple[EdgeType, str], ...] = ()
    deliveries: tuple[str, ...] = ()
    task_id: str | None = None
    origin: Origin = "agent_inferred"
    extractor: Extractor | None = None  # What drew it from a turn.
    source: str | None = None  # That turn, or an excerpt.
    corrects: bool = False
    import_id: str | None = None
    note: str | None = None  # A keyed digest of its id in another tool, if it comes from one.
    replaces: str | None = None  # The signal that an earlier version of that note became.


class TaskOpened(_Perception, Worded):
    """A captured turn waits for a closer reading than the heuristics gave it. Words: the turn's."""

    TYPE = "task.opened"
    UPCASTERS = (lambda fields: {**fields, "import_id": None},)
    task_id: str
    evidence_id: str
    extractor: Extractor
    role: TurnRole
    expires: datetime
    import_id: str | None = None  # Undoing that takes back what the reading finds, too.


class ExtractionDeferred(_Perception):
    """This entry has too many turns to read before answering. `task.finished` follows."""

    TYPE = "extraction.deferred"
    task_id: str


class TaskClaimed(_Perception):
    """An agent took a task, and has it until the lease ends."""

    TYPE = "task.claimed"
    task_id: str
    until: datetime


class TaskFinished(_Perception, Worded):
    """The claimant finished a task, or gave up on it. Words: `notes`, `error`."""

    TYPE = "task.finished"
    task_id: str
    status: Literal["completed", "failed"]
    result: str  # A keyed digest, to tell a retry from a different answer.
    signals: int


class PairJudged(_Perception, Worded):
    """An agent said how the two memories of a task bear on each other. Words: `reason`."""

    TYPE = "pair.judged"
    task_id: str
    memory_id: str
    other_id: str
    texts: tuple[str, str]  # What it read.
    relation: PairRelation
    confidence: float


class Observed(_Perception, Worded):
    """What happened in some of a session's turns, in brief. Words: `text`."""

    TYPE = "observation.made"
    observation_id: str
    conversation: str
    turns: tuple[str, ...]
    stated: bool  # By a caller, and not by catching up.


class Pruned(_Perception):
    """Observations cover these tool actions, so recall no longer searches them."""

    TYPE = "actions.pruned"
    turns: tuple[str, ...]


class ExtractionSet(_Perception):
    """The workspace has chosen who reads its turns after the heuristics."""

    TYPE = "extraction.set"
    mode: Literal[Extraction, "default"]
