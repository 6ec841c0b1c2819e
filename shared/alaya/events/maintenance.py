"""What maintenance records: presence, erasure, and seals."""

from datetime import datetime
from typing import ClassVar

from alaya.events.envelope import Event
from alaya.vocabulary import Fading, Presence, ServiceName


class _Maintenance(Event):
    WRITER: ClassVar[ServiceName] = "maintenance"


class PresenceChanged(_Maintenance):
    """A memory went to sleep, woke or changed tier."""

    TYPE = "presence.changed"
    UPCASTERS = (lambda fields: {**fields, "why": None, "at": None, "seen": 0},)
    memory_id: str
    presence: Presence
    # If the Janitor moved it: why, by which time, and the last entry that it knew of.
    why: Fading | None = None
    at: datetime | None = None
    seen: int = 0


class Erased(_Maintenance):
    """The texts about a forgotten object, or a masked text's earlier forms, are gone from the
    text store."""

    TYPE = "object.erased"
    object_id: str
    texts: tuple[str, ...]


class LogSealed(_Maintenance):
    """The Auditor found these entries sound, and folded them into the hash chain."""

    TYPE = "log.sealed"
    first: int
    last: int
    previous: str  # The chain's hash before `first`.
    hash: str  # And after `last`.
    marks: str  # The start of each entry's own digest, which tells where a change was made.
