"""The tables of clients and consents, and how events change them."""

from collections.abc import Iterator

from alaya.events import Entry, Event, Worded
from alaya.runtime.changes import Change

KEEPS: tuple[type[Worded], ...] = ()


def project(entry: Entry, event: Event) -> Iterator[Change]:
    yield from ()
