"""A service's part in a scrub: rewriting those of its tables that hold words, or what follows
from them. Only their owner may."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence

import psycopg
from sqlalchemy import Table

from alaya.errors import AlayaError
from alaya.operations.admin import REWRITING
from alaya.runtime.failures import explain
from alaya.runtime.postgres import rewriting
from alaya.runtime.postgres.database import Database
from alaya.runtime.todos import Todo

logger = logging.getLogger("alaya")

_RETRY = 1.0


class Scrubber:
    """It may take minutes, so it works beside the service's other reactions."""

    def __init__(
        self,
        database: Database,
        tables: Sequence[Table],
        is_open: Callable[[Todo], Awaitable[bool]],
        record: Callable[[Todo], Awaitable[None]],
    ) -> None:
        self._database, self._tables = database, tables
        self._is_open, self._record = is_open, record
        self._wanted: asyncio.Queue[Todo] = asyncio.Queue()
        self.state: str | None = None
        self.problem: AlayaError | None = None

    def take(self, todo: Todo) -> None:
        """An open row is offered again and again, so none is lost by being passed over."""
        if self._wanted.empty():
            self._wanted.put_nowait(todo)

    async def run(self) -> None:
        while True:
            todo = await self._wanted.get()
            if not await self._attempt(todo):
                await asyncio.sleep(_RETRY)
                self.take(todo)

    async def _attempt(self, todo: Todo) -> bool:
        try:
            connecting = psycopg.AsyncConnection.connect(self._database.conninfo, autocommit=True)
            async with await connecting as db:
                # Of several copies of a service, one does it and the others find it done.
                mine = await db.execute("SELECT pg_try_advisory_lock(hashtext(current_schema), 1)")
                if await mine.fetchone() == (True,) and await self._is_open(todo):
                    await rewriting.outlast_snapshots(db, self._waiting_for)
                    for table in self._tables:
                        await rewriting.rewrite(db, table, self._waiting_for)
                    await self._record(todo)
        except Exception as error:
            problem = explain(error, "rewriting its tables")
            if str(problem) != str(self.problem):
                logger.warning("Scrub %s will be tried again: %s", todo.id, problem)
            self.problem = problem
        else:
            self.problem = None
        self.state = None
        return not self.problem

    def _waiting_for(self, pid: int | None) -> None:
        held_up = f"An erasure waits for an older transaction of Postgres's process {pid}."
        self.state = held_up if pid else REWRITING
