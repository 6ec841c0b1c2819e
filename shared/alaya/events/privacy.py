"""Privacy terms, and the steps by which forgotten words leave the disk.

Each scrub serves every erasure whose texts are gone by then. Maintenance begins it, each service
that projects words rewrites its own tables, and maintenance ends it.
"""

from typing import ClassVar, Literal

from alaya.events.envelope import Event
from alaya.events.governance import Governed
from alaya.privacy import PrivacyTerms
from alaya.vocabulary import ServiceName

# Why Postgres may still hold words outside its tables. Each is a matter of its settings.
Gap = Literal["wal_not_permitted", "wal_recycled", "wal_kept", "wal_archived", "log_verbose"]


class PrivacySet(Governed):
    """The workspace, or one person in it, has new privacy terms."""

    TYPE = "privacy.set"
    person: str | None
    terms: PrivacyTerms


class TextMasked(Governed):
    """A stored text was masked by today's rules. Its earlier form must be destroyed."""

    TYPE = "text.masked"
    text_id: str
    revision: int
    digest: str
    objects: tuple[str, ...]  # What it is about.
    erasure: str


class ScrubBegan(Event):
    """These entries' words have left the text store, and must now leave Postgres's files."""

    TYPE = "scrub.began"
    WRITER: ClassVar[ServiceName] = "maintenance"
    scrub_id: str
    entries: tuple[str, ...]


class TablesScrubbed(Event):
    scrub_id: str


class PerceptionScrubbed(TablesScrubbed):
    """Perception's tables of words were written anew, and their old files dropped."""

    TYPE = "scrub.perception"
    WRITER: ClassVar[ServiceName] = "perception"


class GovernanceScrubbed(TablesScrubbed):
    """Governance's tables of words and terms were written anew, and their old files dropped."""

    TYPE = "scrub.governance"
    WRITER: ClassVar[ServiceName] = "governance"


class RecallScrubbed(TablesScrubbed):
    """Recall's words, terms and vectors were written anew, and their old files dropped."""

    TYPE = "scrub.recall"
    WRITER: ClassVar[ServiceName] = "recall"


SCRUBBED: dict[ServiceName, type[TablesScrubbed]] = {
    one.WRITER: one for one in (PerceptionScrubbed, GovernanceScrubbed, RecallScrubbed)
}


class ScrubEnded(Event):
    """The write-ahead log that held the words is gone too, unless `gaps` says why not."""

    TYPE = "scrub.ended"
    WRITER: ClassVar[ServiceName] = "maintenance"
    scrub_id: str
    gaps: tuple[Gap, ...]
    home: bool  # Whether the hooks' copies in the stack's own home were cleared.
