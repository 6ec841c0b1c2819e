"""Governance's tables, and how events change them."""

from collections.abc import Iterator

from sqlalchemy import Boolean, Column, Index, MetaData, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from alaya.access import audience
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import Observed, SignalEmitted, TurnCaptured
from alaya.events.recall import Delivered, ExcerptOffered
from alaya.runtime.changes import Change, patch, put
from alaya.runtime.projector import Projection
from alaya.runtime.tables import Id, Time, key, required
from alaya.runtime.todos import close_todo, open_todo, origin_of

metadata = MetaData()

_MANY = 200  # Events in one entry of an import, past which nobody waits for its drafts.

objects = Table(
    "objects",
    metadata,
    key(),
    required("workspace", Id),
    required("standing", Text),
    required("person", Text),
    required("audience", Text),
    Column("dimension", Text),
    required("scope", Text, default="personal"),
    required("sensitivity", Text, default="public"),
    required("presence", Text, default="hot"),
    Column("supersedes", Id),
    Column("superseded_by", Id),
    required("forgotten", Boolean, default=False),
    required("vouched", Boolean, default=False),
    Column("text", Id),
)
Index("objects_by_text", objects.c.text, postgresql_where=objects.c.text.is_not(None))

# What each request of an import brought.
imports = Table(
    "imports",
    metadata,
    key(),
    required("import_id", Id, index=True),
    required("workspace", Id),
    required("person", Text),
    required("objects", ARRAY(Text)),
)

merges = Table("merges", metadata, key(), required("memory_id", Id, index=True))

items = Table(
    "items",
    metadata,
    key(),
    required("workspace", Id),
    required("kind", Text),
    required("object_id", Id, index=True),
    Column("other_id", Id, index=True),
    required("change", JSONB),
    required("author", Text),
    required("person", Text),
    Column("session", Id),
    required("created_at", Time),
    Column("due", Time),
    Column("expires", Time),
    Column("verdict", Text),
    Column("decided_by", Text),
)
Index("queue", items.c.workspace, items.c.created_at, postgresql_where=items.c.verdict.is_(None))

deliveries = Table(
    "deliveries",
    metadata,
    key(),
    required("workspace", Id),
    required("agent", Text),
    Column("session", Id),
    required("objects", ARRAY(Text)),
)

tokens = Table(
    "tokens",
    metadata,
    key(),
    required("name", Text),
    required("person", Text),
    required("role", Text),
    Column("only", Id),
    Column("text", Id),
    required("created_at", Time),
    required("revoked", Boolean, default=False),
)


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
        case gov.TokenIssued():
            fields = event.model_dump(exclude={"token_id"})
            yield put(tokens, id=event.token_id, created_at=entry.time, **fields)
        case gov.TokenRevoked():
            yield patch(tokens, id=event.token_id, revoked=True)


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
    2,
    metadata,
    project,
    keeps=(SignalEmitted, gov.MemoryDrafted, gov.MemoryUpdated, gov.ItemOpened, gov.TokenIssued),
)
