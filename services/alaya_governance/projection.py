"""How events change governance's tables."""

from collections.abc import Iterator

from alaya.access import audience
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import Observed, SignalEmitted, TurnCaptured
from alaya.events.recall import Delivered, ExcerptOffered
from alaya.runtime.changes import Change, patch, put
from alaya.runtime.projector import Projection
from alaya.runtime.todos import close_todo, open_todo, origin_of
from alaya_governance.identity import projection as identity
from alaya_governance.oauth import projection as oauth
from alaya_governance.tables import deliveries, imports, items, merges, metadata, objects

_MANY = 200  # Events in one entry of an import, past which nobody waits for its drafts.


def project(entry: Entry, event: Event) -> Iterator[Change]:
    import_id = event.import_id if isinstance(event, TurnCaptured | SignalEmitted) else None
    if import_id and event is entry.events[0]:
        yield _import(entry, import_id)
    match event:
        case (
            TurnCaptured(evidence_id=id)
            | ExcerptOffered(excerpt_id=id)
            | Observed(observation_id=id)
        ):
            yield _evidence(entry, id)
        case SignalEmitted():
            yield _evidence(entry, event.signal_id)
            if event.triage == "draft":
                bulk = bool(import_id and (entry.cause or len(entry.events) > _MANY))
                yield open_todo(
                    entry,
                    "signal",
                    event.signal_id,
                    bulk=bulk,
                    event=event.stored(),
                    **origin_of(entry),
                )
        case gov.SignalMerged():
            yield close_todo(event.signal_id)
            if event.memory_id:
                yield put(merges, id=event.signal_id, memory_id=event.memory_id)
        case gov.MemoryDrafted():
            yield put(
                objects,
                id=event.memory_id,
                workspace=entry.workspace,
                standing="draft",
                person=entry.actor.person,
                audience=audience(entry.actor.person, event.scope, event.sensitivity),
                dimension=event.dimension,
                scope=event.scope,
                sensitivity=event.sensitivity,
                supersedes=event.supersedes,
                text=event.text,
            )
            if entry.cause:
                yield close_todo(event.memory_id)
        case gov.MemoryActivated() | gov.MemoryUnlocked():
            yield patch(objects, id=event.memory_id, standing="active", vouched=True)
        case gov.MemoryLocked():
            yield patch(objects, id=event.memory_id, standing="locked")
        case gov.MemoryUpdated() if event.text:
            yield patch(objects, id=event.memory_id, text=event.text)
        case gov.MemoryRetired():
            yield patch(
                objects, id=event.memory_id, standing="retired", superseded_by=event.successor
            )
        case gov.Forgotten():
            yield patch(objects, id=event.object_id, standing="retired", forgotten=True, text=None)
        case PresenceChanged():
            yield patch(objects, id=event.memory_id, presence=event.presence)
        case gov.ItemOpened():
            yield put(
                items,
                id=event.item_id,
                workspace=entry.workspace,
                kind=event.kind,
                object_id=event.object_id,
                other_id=event.other_id,
                change=event.model_dump(mode="json"),
                author=entry.actor.name,
                person=entry.actor.person,
                session=entry.session,
                created_at=entry.time,
                due=event.due,
                expires=event.expires,
            )
        case gov.ItemDecided():
            yield patch(items, id=event.item_id, verdict=event.verdict, decided_by=entry.actor.name)
        case Delivered():
            yield put(
                deliveries,
                id=event.delivery_id,
                workspace=entry.workspace,
                agent=entry.actor.name,
                session=entry.session,
                objects=[*event.objects, *event.constraints],
            )
        case _:
            yield from identity.project(entry, event)
            yield from oauth.project(entry, event)


def _import(entry: Entry, import_id: str) -> Change:
    brought = [one.evidence_id for one in entry.events if isinstance(one, TurnCaptured)]
    brought += [one.signal_id for one in entry.events if isinstance(one, SignalEmitted)]
    whose = {"workspace": entry.workspace, "person": entry.actor.person}
    return put(imports, id=entry.id, import_id=import_id, objects=brought, **whose)


def _evidence(entry: Entry, id: str) -> Change:
    """Governance needs to know only that it exists, and whose it is."""
    person = entry.actor.person
    return put(
        objects,
        id=id,
        workspace=entry.workspace,
        standing="evidence",
        person=person,
        audience=audience(person),
    )


PROJECTION = Projection(
    "governance",
    3,
    metadata,
    project,
    keeps=(
        SignalEmitted,
        gov.MemoryDrafted,
        gov.MemoryUpdated,
        gov.ItemOpened,
        *identity.KEEPS,
        *oauth.KEEPS,
    ),
)
