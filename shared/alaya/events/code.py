"""What perception records of a project's code, and what recall makes of that.

With no `person`, it is the team's code: the main branch. With one, it is that person's checkout,
where it differs.
"""

from datetime import datetime
from typing import ClassVar, Literal

from alaya.events.envelope import Event, Worded
from alaya.vocabulary import ServiceName


class FileRead(Worded):
    """A file now has these facts, or is gone. Words: `path`, `names`, `symbols`, `facts`, `digest`,
    `shape`, `commit`, `branch` and the like."""

    TYPE = "file.read"
    WRITER: ClassVar[ServiceName] = "perception"
    file_id: str
    project: str  # A keyed digest. Two repositories may share a workspace.
    person: str | None
    content: str  # A keyed digest.
    replaces: str | None  # The text of the version before.
    change_id: str
    gone: bool = False


class FileDropped(Event):
    """A person's copy of a file no longer differs from the team's."""

    TYPE = "file.dropped"
    WRITER: ClassVar[ServiceName] = "perception"
    file_id: str
    replaces: str


class CodeChanged(Event):
    """What this entry did to the files may bear on memories. `anchors.checked` follows."""

    TYPE = "code.changed"
    WRITER: ClassVar[ServiceName] = "perception"
    change_id: str
    project: str
    person: str | None
    commit: str | None  # With its time, the one that the team's code has now reached.
    committed_at: datetime | None


class AnchorsChanged(Worded):
    """What a memory names has changed, or is back as it was. Words: `anchors`."""

    TYPE = "anchors.changed"
    WRITER: ClassVar[ServiceName] = "recall"
    memory_id: str
    person: str | None
    stale_at: datetime | None  # When the latest deletion or rewrite was noticed.
    news: Literal["stale", "renamed", "back"] | None  # With its commit, if there is any to tell.
    commit: str | None


class AnchorsChecked(Event):
    """The memories have been compared with a change to the code."""

    TYPE = "anchors.checked"
    WRITER: ClassVar[ServiceName] = "recall"
    cause_id: str
