"""How events change maintenance's tables."""

from collections.abc import Iterator

from alaya import ids
from alaya.events import Entry, Event
from alaya.events.governance import Forgotten, PresenceRequested
from alaya.events.maintenance import Erased, PresenceChanged
from alaya.events.privacy import SCRUBBED, ScrubBegan, ScrubEnded, TablesScrubbed, TextMasked
from alaya.events.recall import FeedbackGiven, ReceiptGiven
from alaya.runtime.postgres.changes import Change, patch, put
from alaya.runtime.projections import Projection
from alaya.runtime.todos import close_todo, open_todo
from alaya.vocabulary import Presence
from alaya_maintenance.garden import projection as garden
from alaya_maintenance.tables import erased, metadata, parts, scrubs

_MANY = 100  # In one entry. Then it is a step of something large, and smaller erasures go first.


def project(entry: Entry, event: Event) -> Iterator[Change]:
    yield from garden.project(entry, event)
    match event:
        case Forgotten() | TextMasked() if event is next(_destroying(entry)):
            yield from _erasure(entry)  # One job for all of an entry's.
        case Erased():
            yield close_todo(event.object_id)
            for text in event.texts:
                yield put(erased, id=text)
            if event is entry.events[0]:
                part = entry.cause or entry.id
                yield patch(parts, id=part, erased_at=entry.time)
                yield open_todo(entry, "begin_scrub", part, cause=entry.id)
        case ScrubBegan() | TablesScrubbed() | ScrubEnded():
            yield from _scrub(entry, event)
        case PresenceRequested():
            yield _move(entry, event.memory_id, event.presence)
        case ReceiptGiven() | FeedbackGiven():
            for memory_id in event.woken:
                yield _move(entry, memory_id, "hot")
        case PresenceChanged(why=None):
            yield close_todo(ids.derive(entry.cause or "", event.memory_id))


def _destroying(entry: Entry) -> Iterator[Forgotten | TextMasked]:
    return (event for event in entry.events if isinstance(event, Forgotten | TextMasked))


def _erasure(entry: Entry) -> Iterator[Change]:
    forgotten = [one for one in entry.events if isinstance(one, Forgotten)]
    masked = [one for one in entry.events if isinstance(one, TextMasked)]
    objects = [one.object_id for one in forgotten]
    # A text may be masked again, so its job is named for this entry.
    todo = objects[0] if objects else ids.derive(entry.id, "masked")
    texts = [one.text_id for one in masked]
    bulk = len(objects or texts) > _MANY
    yield open_todo(entry, "erase", todo, bulk=bulk, cause=entry.id, objects=objects, masked=texts)
    yield put(
        parts,
        id=entry.id,
        erasure=next(_destroying(entry)).erasure or entry.id,
        workspace=entry.workspace,
        agent=entry.actor.name,
        person=entry.actor.person,
        time=entry.time,
        rules=sorted({one.rule for one in forgotten}) or ["scan"],
        objects=objects or sorted({id for one in masked for id in one.objects}),
    )


def _scrub(entry: Entry, event: ScrubBegan | TablesScrubbed | ScrubEnded) -> Iterator[Change]:
    """Each service's report is a cause to see whether all have reported."""
    id = event.scrub_id
    match event:
        case ScrubBegan():
            yield put(scrubs, id=id)
            yield open_todo(entry, "end_scrub", id, cause=entry.id, scrub=id)
            for part in event.entries:
                yield close_todo(part)
                yield patch(parts, id=part, scrub=id)
        case TablesScrubbed():
            yield patch(scrubs, id=id, **{str(entry.service): True})
            yield open_todo(entry, "end_scrub", ids.derive(id, entry.service), scrub=id)
        case ScrubEnded():
            yield patch(scrubs, id=id, ended_at=entry.time, gaps=event.gaps, home=event.home)
            yield from map(close_todo, (id, *(ids.derive(id, service) for service in SCRUBBED)))


def _move(entry: Entry, memory_id: str, presence: Presence) -> Change:
    id = ids.derive(entry.id, memory_id)
    return open_todo(entry, "move", id, cause=entry.id, memory_id=memory_id, presence=presence)


PROJECTION = Projection("maintenance", 8, metadata, project)
