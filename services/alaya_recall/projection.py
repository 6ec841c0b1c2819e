"""Recall's tables, and how events change them."""

from collections.abc import Iterator
from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.access import audience
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import SignalEmitted, TaskFinished, TurnCaptured
from alaya.events.recall import Delivered, ExcerptOffered, OverrideApplied, ReceiptGiven
from alaya.runtime.changes import Change, drop, patch, put
from alaya.runtime.projector import Projection
from alaya.runtime.tables import CACHE, Id, Time, key, required, words

metadata = MetaData()

objects = Table(
    "objects",
    metadata,
    key(),
    required("workspace", Id),
    required("text", Id, index=True),
    required("searchable", Boolean, default=True),
    required("standing", Text),
    required("presence", Text, default="hot"),
    required("vouched", Boolean, default=False),
    required("audience", Text),
    required("author", Text),
    required("person", Text),
    Column("dimension", Text),
    required("scope", Text, default="personal"),
    required("sensitivity", Text, default="public"),
    Column("origin", Text),
    required("confidence", Double, default=1.0),
    required("evidence", ARRAY(Text), default=()),
    Column("supersedes", Id),
    Column("superseded_by", Id),
    Column("approved_by", Text),
    Column("approved_under", Text),
    Column("retired_as", Text),
    Column("retired_by", Text),
    Column("reason", Id),
    required("created_at", Time),
    Column("last_used_at", Time),
    required("uses", Integer, default=0),
    required("seq", BigInteger),
    required("changed", BigInteger),  # The last entry to touch it. The word index follows this.
    Index("objects_changed", "workspace", "changed"),
)
is_binding = (objects.c.standing == "locked") | (
    (objects.c.standing == "active") & objects.c.dimension.in_(("constraint", "hazard"))
)
Index("objects_binding", objects.c.workspace, postgresql_where=is_binding)

# What a query may return. Everything else can still be read by its id.
is_recallable = (
    objects.c.searchable
    & (objects.c.standing != "retired")
    & ((objects.c.presence != "dormant") | (objects.c.standing == "locked"))
)

edges = Table(
    "edges",
    metadata,
    key(),
    required("source", Id, index=True),
    required("target", Id, index=True),
    required("type", Text),
)

deliveries = Table(
    "deliveries",
    metadata,
    key(),
    required("workspace", Id),
    required("agent", Text),
    required("objects", ARRAY(Text)),
)

uses = Table("uses", metadata, key("delivery_id"), key("object_id"))

overrides = Table(
    "overrides",
    metadata,
    key(),
    required("session", Id, index=True),
    required("object_id", Id),
    required("text", Id),
    required("priority", Integer),
    required("expires", Time),
)

waiting_excerpts = Table(
    "waiting_excerpts",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("person", Text),
    required("expires", Time),
)


def _while_worded() -> Column[str]:
    """Whatever is derived from words goes when they do."""
    return Column("text", Id, ForeignKey(words.c.id, ondelete="CASCADE"), primary_key=True)


vectors = Table(
    "vectors",
    metadata,
    _while_worded(),
    Column("passage", Integer, primary_key=True),
    required("model", Text),
    required("vector", HALFVEC()),
    info=CACHE,
)

unembedded = Table(
    "unembedded", metadata, key("text"), required("priority", Integer, index=True), info=CACHE
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    def change(id: str, **values: Any) -> Change:
        return patch(objects, id=id, changed=entry.seq, **values)

    match event:
        case TurnCaptured():
            yield from _object(entry, event.evidence_id, event.text, created_at=event.said_at)
        case SignalEmitted():
            searchable = event.triage == "evidence"
            yield from _object(entry, event.signal_id, event.text, searchable=searchable)
        case ExcerptOffered():
            yield from _object(entry, event.excerpt_id, event.text, searchable=False)
            yield put(
                waiting_excerpts,
                id=event.excerpt_id,
                workspace=entry.workspace,
                person=entry.actor.person,
                expires=event.expires,
            )
        case TaskFinished():
            yield drop(waiting_excerpts, id=event.task_id)
        case gov.MemoryDrafted():
            yield from _object(
                entry,
                event.memory_id,
                standing="draft",
                audience=audience(entry.actor.person, event.scope, event.sensitivity),
                **event.model_dump(exclude={"memory_id"}),
            )
        case gov.MemoryActivated():
            approval = {"approved_by": entry.actor.name, "approved_under": event.rule}
            yield change(event.memory_id, standing="active", vouched=True, **approval)
        case gov.MemoryLocked():
            yield change(event.memory_id, standing="locked")
        case gov.MemoryUnlocked():
            yield change(event.memory_id, standing="active")
        case gov.MemoryUpdated():
            yield change(
                event.memory_id,
                **event.model_dump(include={"text", "confidence"}, exclude_none=True),
            )
            if event.text:
                yield put(unembedded, text=event.text, priority=0)
        case gov.MemoryRetired():
            yield change(
                event.memory_id,
                standing="retired",
                retired_as=event.how,
                retired_by=entry.actor.name,
                superseded_by=event.successor,
                reason=event.text,
            )
        case gov.Forgotten():
            retirement = {"retired_by": entry.actor.name, "reason": event.text}
            yield change(event.object_id, standing="retired", **retirement)
        case PresenceChanged():
            yield change(event.memory_id, presence=event.presence)
        case gov.EdgeAdded():
            ends = {"source": event.source, "target": event.target}
            yield put(edges, id=event.edge_id, type=event.edge_type, **ends)
        case Delivered():
            yield put(
                deliveries,
                id=event.delivery_id,
                workspace=entry.workspace,
                agent=entry.actor.name,
                objects=[*event.objects, *event.constraints],
            )
        case ReceiptGiven():
            for id, total in event.uses.items():
                yield put(uses, delivery_id=event.delivery_id, object_id=id)
                yield change(id, uses=total, last_used_at=entry.time)
        case OverrideApplied():
            fields = event.model_dump(exclude={"override_id"})
            yield put(overrides, id=event.override_id, session=entry.session, **fields)


def _object(entry: Entry, id: str, text: str | None, **values: Any) -> Iterator[Change]:
    """Evidence, unless the values say otherwise."""
    row = {
        "workspace": entry.workspace,
        "standing": "evidence",
        "audience": audience(entry.actor.person),
        "author": entry.actor.name,
        "person": entry.actor.person,
        "created_at": entry.time,
        "seq": entry.seq,
        "changed": entry.seq,
        **values,
    }
    yield put(objects, id=id, text=text, **row)
    if row.get("searchable", True):
        # A new memory does not wait behind a long import.
        yield put(unembedded, text=text, priority=int(row["standing"] == "evidence"))


PROJECTION = Projection(
    "recall",
    1,
    metadata,
    project,
    keeps=(
        TurnCaptured,
        SignalEmitted,
        ExcerptOffered,
        OverrideApplied,
        gov.MemoryDrafted,
        gov.MemoryUpdated,
        gov.MemoryRetired,
        gov.Forgotten,
    ),
)
