"""Perception's tables, and how events change them."""

from collections.abc import Iterator

from sqlalchemy import Column, Index, Integer, MetaData, Table, Text

from alaya.events import Entry, Event
from alaya.events.perception import TaskClaimed, TaskFinished, TurnCaptured
from alaya.events.recall import ExcerptOffered
from alaya.runtime.changes import Change, patch, put
from alaya.runtime.projector import Projection
from alaya.runtime.tables import Id, Time, key, required

metadata = MetaData()

# Kept after a turn is forgotten, so that importing its file again does not bring it back.
turns = Table("turns", metadata, key())

tasks = Table(
    "tasks",
    metadata,
    key(),
    required("workspace", Id),
    required("person", Text),
    required("text", Id),
    Column("session", Id),
    required("turn_index", Integer),
    required("created_at", Time),
    required("expires", Time),
    Column("claimant", Text),
    Column("lease_until", Time),
    Column("result", Id),
    Index("tasks_in_order", "workspace", "person", "created_at"),
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case TurnCaptured():
            yield put(turns, id=event.evidence_id)
        case ExcerptOffered():
            yield put(
                tasks,
                id=event.excerpt_id,
                workspace=entry.workspace,
                person=entry.actor.person,
                text=event.text,
                session=entry.session,
                turn_index=event.turn_index,
                created_at=entry.time,
                expires=event.expires,
            )
        case TaskClaimed():
            yield patch(tasks, id=event.task_id, claimant=entry.actor.name, lease_until=event.until)
        case TaskFinished():
            yield patch(tasks, id=event.task_id, result=event.result)


PROJECTION = Projection("perception", 1, metadata, project, keeps=(ExcerptOffered,))
