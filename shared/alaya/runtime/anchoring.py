"""Which memories name code that has moved. Recall and maintenance each keep this."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, MetaData, ScalarSelect, Table, select

from alaya.events import Entry, Event
from alaya.events.code import AnchorsChanged
from alaya.events.garden import Kept
from alaya.events.governance import MemoryPromoted, MemoryUpdated
from alaya.runtime.postgres.changes import Change, put
from alaya.runtime.tables import WORKSPACE_ITSELF, Id, Time, key, required

_CONCERNED = {AnchorsChanged, Kept, MemoryPromoted, MemoryUpdated}


class Anchoring:
    def __init__(self, metadata: MetaData) -> None:
        self.anchors = Table(
            "anchors",
            metadata,
            key("object_id"),
            key("person"),
            required("workspace", Id, index=True),
            Column("text", Id),
            Column("stale_at", Time),
            required("seq", BigInteger),
            required("time", Time),
        )
        self.checks = Table("checks", metadata, key(), required("time", Time))

    def project(self, entry: Entry, event: Event) -> Iterator[Change]:
        if type(event) not in _CONCERNED:
            return
        match event:
            case AnchorsChanged():
                whose = {"workspace": entry.workspace, "person": event.person or WORKSPACE_ITSELF}
                values = event.model_dump(include={"text", "stale_at"})
                when = {"seq": entry.seq, "time": entry.time}
                yield put(self.anchors, object_id=event.memory_id, **whose, **values, **when)
            case (
                Kept(object_id=id)
                | MemoryPromoted(memory_id=id)
                | MemoryUpdated(memory_id=id, text=str())
            ):
                yield put(self.checks, id=id, time=entry.time)

    def seen_by(self, person: str | ColumnElement[str]) -> ColumnElement[bool]:
        return (self.anchors.c.person == WORKSPACE_ITSELF) | (self.anchors.c.person == person)

    def checked_at(self, id: ColumnElement[str]) -> ScalarSelect[Any]:
        return select(self.checks.c.time).where(self.checks.c.id == id).scalar_subquery()
