"""Reactions. A to-do row is opened by its cause and closed by its outcome, both in the log."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from alaya import ids
from alaya.access import ALAYA, Actor
from alaya.errors import AlayaError
from alaya.events import Entry
from alaya.events.envelope import Event, read_event
from alaya.runtime.calls import Call
from alaya.runtime.failures import explain
from alaya.runtime.postgres.changes import Change, drop, put
from alaya.runtime.tables import among, todos
from alaya.runtime.telemetry import tracing

if TYPE_CHECKING:
    from alaya.runtime.projector import Projector

logger = logging.getLogger("alaya")

_TAKE = 20
_BETWEEN = 0.02  # After each row in bulk, so that calls get the process too.
_QUIET = 1.0  # Work in bulk waits this long after a flood of events, so that an import ends first.
_RETRY = 2.0  # After a failure.
_REDO = 10.0  # After handing work on, as to Dramatiq, whose queue may be lost.


@dataclass(frozen=True, slots=True)
class Todo:
    id: str
    kind: str
    workspace: str
    seq: int
    trace: str | None
    data: dict[str, Any]
    bulk: bool

    @property
    def cause(self) -> str:
        """The id of the entry that opened it."""
        return str(self.data["cause"])

    @property
    def event(self) -> Event:
        return read_event(self.data["event"])

    def call(self, actor: Actor = ALAYA, session: str | None = None) -> Call:
        """The outcome's id derives from the cause's: work may run twice and is recorded once."""
        return Call(
            operation=self.kind,
            workspace=self.workspace,
            actor=actor,
            session=session,
            command=ids.derive(self.kind, self.id),
        )

    def call_as_origin(self) -> Call:
        """In the name of whoever caused it, so that it sees what they see."""
        return self.call(Actor(**self.data["actor"]), self.data["session"])


def open_todo(entry: Entry, kind: str, id: str, *, bulk: bool = False, **data: Any) -> Change:
    # What came of an imported entry is imported after it. Only an erasure has work left here.
    if entry.imported and kind != "erase":
        return close_todo(id)
    return put(
        todos,
        id=id,
        kind=kind,
        workspace=entry.workspace,
        seq=entry.seq,
        trace=entry.trace,
        data=data,
        bulk=bulk,
    )


def origin_of(entry: Entry) -> dict[str, Any]:
    """The data for `Todo.call_as_origin`."""
    return {"cause": entry.id, "actor": asdict(entry.actor), "session": entry.session}


def close_todo(id: str) -> Change:
    return drop(todos, id=id)


class TodoWorker:
    """Takes rows oldest first and those in bulk last, and only at the head. One that fails holds up
    no other."""

    def __init__(self, projector: "Projector", react: Callable[[Todo], Awaitable[None]]) -> None:
        self._projector = projector
        self._react = react
        self._resting: dict[str, float] = {}
        self.problem: AlayaError | None = None

    async def run(self) -> None:
        while True:
            try:
                while self._projector.following and await self._take_some():
                    pass
            except Exception as error:
                self.problem = explain(error, "reading the to-do rows")
            await self._projector.added_to(todos, _RETRY if self._projector.following else 0.05)

    async def _take_some(self) -> bool:
        clock = asyncio.get_running_loop().time
        self._resting = {id: until for id, until in self._resting.items() if until > clock()}
        if not self._resting:
            self.problem = None
        query = (
            select(todos)
            .where(~among(todos.c.id, self._resting))
            .order_by(todos.c.bulk, todos.c.seq)
        )
        async with self._projector.at_head(_RETRY) as (db, current):
            if not current:
                return True
            rows = (await db.execute(query.limit(_TAKE))).all()
        for row in rows:
            if row.bulk and (wait := self._projector.flooded_at + _QUIET - clock()) > 0:
                await self._projector.added_to(todos, wait)
                break
            with tracing.span(f"react {row.kind}", row.trace):
                try:
                    await self._react(Todo(*row))
                    self._resting[row.id] = clock() + _REDO
                except Exception as error:
                    self.problem = explain(error, f"reacting to entry {row.seq}")
                    logger.warning("To-do %s will be tried again: %s", row.id, self.problem)
                    self._resting[row.id] = clock() + _RETRY
            if row.bulk:
                await asyncio.sleep(_BETWEEN)
        return bool(rows)
