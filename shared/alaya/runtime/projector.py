"""The one runner that turns the log into rows, in order, and never skips."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import AlayaError, Unavailable
from alaya.events import Entry
from alaya.runtime import batches, tables
from alaya.runtime.failures import explain
from alaya.runtime.jetstream.sharing import Shared
from alaya.runtime.log import FETCH, Interrupted, Log
from alaya.runtime.postgres import checkpoints
from alaya.runtime.postgres.database import Database
from alaya.runtime.projections import Projection, make_tables
from alaya.runtime.telemetry import tracing
from alaya.runtime.texts import Texts

logger = logging.getLogger("alaya")

_RETRY = 0.25
_RETRY_AFTER_FAULT = 5.0
_ANOTHERS_BATCH = 0.5
_POLL = 0.05
_LINGER = 0.1  # Unless a reader is waiting, entries that come this close share a transaction.
# A delivery's answer is still on its way out when its entry arrives, and shares the process.
_GIVING_WAY = 0.008
_IDLE_BEATS = 10
_FLOOD = 200  # Events in one entry.


class Diverged(Unavailable):
    """Nothing is served or dropped: these rows may be the only copy that is left."""

    def __init__(self) -> None:
        super().__init__(
            "Postgres was projected from another log, or from a longer one, than NATS now holds.",
            hint="Run `alaya audit verify`, and restore NATS's store. To go on with the log as it "
            "is, empty the database (in an Alaya home, run `alaya down` and remove the "
            "`postgres` folder).",
        )


class Projector:
    def __init__(self, projection: Projection, database: Database, log: Log, texts: Texts) -> None:
        self._projection = projection
        self._database = database
        self._log = log
        self._texts = texts
        self._head, self._head_of_changes = Shared(log.head), Shared(log.head_of_changes)
        self._moved = asyncio.Event()
        self._writing = asyncio.Lock()
        self._needed = 0
        self._began_at = math.inf  # The log's head when this replay began.
        self._sure_since = math.inf  # Of `position`.
        self._runs_here = False
        self._prepared = False
        self._wanted = asyncio.Event()
        self._watched: dict[Table, asyncio.Event] = defaultdict(asyncio.Event)
        self.position = 0
        self.flooded_at = -math.inf  # By the loop's clock.
        self.following = False
        # For what is read from `privacy_terms` on every call. It is replaced whenever `position`
        # may have passed a change to them.
        self.terms_cache: dict[str, Any] = {}
        self.problem: AlayaError | None = None

    async def run(self) -> None:
        self._runs_here = True
        while True:
            try:
                await self._follow()
            except Interrupted:
                continue
            except Exception as error:
                problem = explain(error, f"projecting entry {self.position + 1} or a later one")
                if isinstance(problem, Unavailable) and str(problem) != str(self.problem):
                    logger.warning(
                        "%s has paused: %s %s", self._projection.service, problem, problem.hint
                    )
                self.problem, self.following, self._prepared = problem, False, False
                self._sure_since = math.inf
                is_fault = not isinstance(problem, Unavailable)
                await asyncio.sleep(_RETRY_AFTER_FAULT if is_fault else _RETRY)

    async def _follow(self) -> None:
        self._sure_since = math.inf
        if not self._prepared:
            await self._prepare(afresh=False)
        async with self._database.engine.connect() as db:
            read = self.position = await self._verified_position(db)
            self.terms_cache, self._sure_since = {}, time.monotonic()
        self._began_at = await self._log.head()
        if read == self._began_at:
            self.problem, self.following = None, True
        idle = 0
        async with aclosing(self._log.follow(read)) as arriving:
            async for entries in arriving:
                idle, read = (0, entries[-1].seq) if entries else (idle + 1, read)
                if entries and entries[-1].kind == "delivery" and self._is_at_ease:
                    await self._linger(_GIVING_WAY)
                await (self._apply(entries) if entries else self._rest(idle, read))
                self.problem, self.following = None, True
                if 0 < len(entries) < FETCH and self._is_at_ease:
                    await self._linger(_LINGER)

    @property
    def _is_at_ease(self) -> bool:
        return self._needed <= self.position and not self.is_replaying

    async def _linger(self, seconds: float) -> None:
        self._wanted.clear()
        await _wait(self._wanted, seconds)

    def expect_reader(self) -> None:
        """Project what was just delivered as soon as its answer has left, and not when the next
        search is already waiting for that."""
        asyncio.get_running_loop().call_later(_GIVING_WAY, self._wanted.set)

    async def _verified_position(self, db: AsyncConnection) -> int:
        """Going on from another log's position would skip entries, and orphan their texts."""
        checkpoint = await checkpoints.read(db)
        if checkpoint.position and checkpoint.entry != await self._log.id_at(checkpoint.position):
            raise Diverged
        return int(checkpoint.position)

    async def _rest(self, beats: int, read: int) -> None:
        """While the log is quiet, see that Postgres is still there and has lost nothing."""
        if beats == _IDLE_BEATS:
            await self._database.engine.dispose()  # Each spare connection is a process.
        async with self._database.engine.connect() as db:
            if (await checkpoints.read(db)).position < read:
                raise Interrupted

    async def _apply(self, entries: Sequence[Entry]) -> None:
        began = time.time_ns()
        batch = await batches.made(self._projection, entries, self._database, self._texts)
        async with self._writing:
            is_mine, rows = await batches.write(self._database, batch), batch.rows
        if not is_mine:
            await self._take_up_after_another(entries)
        self.position = entries[-1].seq
        tracing.projected(entries, began)
        if any(change.table is tables.privacy_terms for change in rows):
            self.terms_cache = {}
        if any(len(entry.events) > _FLOOD for entry in entries):
            self.flooded_at = asyncio.get_running_loop().time()
        if is_mine:  # Or else the copy that wrote them does what follows from them.
            for table in {change.table for change in rows if change.action != "drop"}:
                self._watched[table].set()
        self._moved.set()
        self._moved = asyncio.Event()

    async def _watch_another_replay(self, position: int) -> None:
        """For as long as it moves. Racing it would double the work, and gain nothing."""
        before = -1
        while before < position < self._began_at:
            await asyncio.sleep(_ANOTHERS_BATCH)
            async with self._database.connect() as db:
                before, position = position, (await checkpoints.read(db)).position

    async def _take_up_after_another(self, entries: Sequence[Entry]) -> None:
        """Copies of a service race for each entry, and the loser goes on from the winner's."""
        async with self._database.connect() as db:
            position = (await checkpoints.read(db)).position
        if entries[0].seq <= position and entries[-1].seq + FETCH < self._began_at:
            await self._watch_another_replay(position)
            raise Interrupted
        if not entries[0].seq <= position <= entries[-1].seq + FETCH:
            raise Interrupted
        if rest := [entry for entry in entries if entry.seq > position]:
            self.terms_cache = {}
            await self._apply(rest)

    async def rebuild(self) -> None:
        await self._prepare(afresh=True)

    async def _prepare(self, *, afresh: bool) -> None:
        await self._database.provision()
        async with self._writing, self._database.transaction() as db:
            if await make_tables(db, self._projection, afresh=afresh):
                self.position, self._began_at, self._sure_since = 0, math.inf, math.inf
        self._prepared = True

    @property
    def is_replaying(self) -> bool:
        """Whether the rows may lack what was decided long ago, as they do during a rebuild."""
        return self.position < self._began_at

    def wake(self, table: Table) -> None:
        """End the wait of the table's watcher."""
        self._watched[table].set()

    async def moved(self, timeout: float) -> None:
        await _wait(self._moved, timeout)

    async def until_following(self) -> None:
        while not self.following:
            await self.moved(0.02)

    async def added_to(self, table: Table, timeout: float) -> bool:
        """Wait for a row to be put or changed since the last such wait. A table has one watcher."""
        await _wait(watch := self._watched[table], timeout)
        added = watch.is_set()
        watch.clear()
        return added

    @asynccontextmanager
    async def at_head(
        self, patience: float, *, changes_only: bool = False
    ) -> AsyncIterator[tuple[AsyncConnection, bool]]:
        """A connection, once the rows reflect all that the log now holds; and whether they do."""
        if isinstance(self.problem, Diverged):
            raise self.problem
        clock = asyncio.get_running_loop().time
        head = await (self._head_of_changes if changes_only else self._head)()
        deadline, self._needed = clock() + patience, max(self._needed, head)
        if self.position < head:
            self._wanted.set()
        while True:
            late = clock() >= deadline
            if late or self.position >= head or not self._runs_here:
                async with self._database.reader() as db:
                    try:
                        before = await checkpoints.presumed(db, self.position, self._sure_since)
                    except checkpoints.LOST:
                        if db.invalidated and not late:
                            continue  # Postgres had restarted.
                        raise
                    if before.position > self.position:  # Another copy is ahead.
                        self.terms_cache = {}
                    if before.position >= head or late:
                        if not self.following:
                            await self._verified_position(db)
                        async with checkpoints.same_tables(db, before):
                            yield db, before.position >= head
                        return
            await self.moved(_POLL)


async def _wait(event: asyncio.Event, timeout: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()
