"""What perception records: turns, signals, and the progress of tasks."""

from datetime import datetime
from typing import ClassVar, Literal

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import (
    Dimension,
    EdgeType,
    Scope,
    ServiceName,
    SignalKind,
    Triage,
    TurnRole,
)


class _Perception(Event):
    WRITER: ClassVar[ServiceName] = "perception"


class TurnCaptured(_Perception, Worded):
    """Somebody said this. Words: `text`, `speaker`, `ref`, `session`."""

    TYPE = "turn.captured"
    evidence_id: str
    import_id: str
    conversation: str
    role: TurnRole
    said_at: datetime


class SignalEmitted(_Perception, Worded):
    """Somebody thinks this matters. The draft or evidence that it becomes keeps its id.

    Words: `text`, `tags`, `evidence`, `object_kind`, `payload`.
    """

    TYPE = "signal.emitted"
    signal_id: str
    kind: SignalKind
    triage: Triage
    dimension: Dimension
    scope: Scope
    confidence: float
    links: tuple[tuple[EdgeType, str], ...] = ()
    deliveries: tuple[str, ...] = ()
    task_id: str | None = None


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
