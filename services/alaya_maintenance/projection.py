"""Maintenance's tables, and how events change them."""

from collections.abc import Iterator

from sqlalchemy import BigInteger, MetaData, Table

from alaya import ids
from alaya.events import Entry, Event
from alaya.events.governance import Forgotten, PresenceRequested
from alaya.events.maintenance import Erased, PresenceChanged
from alaya.events.recall import FeedbackGiven, ReceiptGiven
from alaya.runtime.changes import Change, put
from alaya.runtime.projector import Projection
from alaya.runtime.tables import CACHE, key, required
from alaya.runtime.todos import close_todo, open_todo
from alaya.vocabulary import Presence

metadata = MetaData()

erased = Table("erased", metadata, key())

# How far the text stream has been searched for orphans.
swept = Table("swept", metadata, key(), required("seq", BigInteger), info=CACHE)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case Forgotten() if event is next(_forgotten(entry)):  # One job for all of an entry's.
            objects = [one.object_id for one in _forgotten(entry)]
            yield open_todo(entry, "erase", event.object_id, cause=entry.id, objects=objects)
        case Erased():
            yield close_todo(event.object_id)
            for text in event.texts:
                yield put(erased, id=text)
        case PresenceRequested():
            yield _move(entry, event.memory_id, event.presence)
        case ReceiptGiven() | FeedbackGiven():
            for memory_id in event.woken:
                yield _move(entry, memory_id, "hot")
        case PresenceChanged():
            yield close_todo(ids.derive(entry.cause or "", event.memory_id))


def _forgotten(entry: Entry) -> Iterator[Forgotten]:
    return (event for event in entry.events if isinstance(event, Forgotten))


def _move(entry: Entry, memory_id: str, presence: Presence) -> Change:
    id = ids.derive(entry.id, memory_id)
    return open_todo(entry, "move", id, cause=entry.id, memory_id=memory_id, presence=presence)


PROJECTION = Projection("maintenance", 2, metadata, project)
