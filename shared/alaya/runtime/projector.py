"""The one runner that turns the log into rows, in order, and never skips."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import MetaData, Row, Table, delete, insert, select, text, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import AlayaError, Unavailable
from alaya.events import Entry, Event, Worded
from alaya.events.privacy import TextMasked
from alaya.likeness import fingerprint
from alaya.runtime import changes, everywhere, tables, tracing
from alaya.runtime.changes import Change, put
from alaya.runtime.database import Database
from alaya.runtime.failures import explain
from alaya.runtime.log import FETCH, Interrupted, Log
from alaya.runtime.texts import Texts, Words
from alaya.vocabulary import ServiceName

logger = logging.getLogger("alaya")

_RETRY = 0.25
_RETRY_AFTER_FAULT = 5.0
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


@dataclass(frozen=True)
class Projection:
    """A pure function from events to changes of rows."""

    service: ServiceName
    version: int  # Raise it with any change to the tables or the function: they are rebuilt.
    metadata: MetaData
    project: Callable[[Entry, Event], Iterable[Change]]
    keeps: tuple[type[Worded], ...] = ()  # The events whose words the service needs to read.
    # Rows that follow from one text's words alone. They must be deleted along with its `words` row.
    derive: Callable[[str, Words], Iterable[Change]] = lambda id, body: ()


class Projector:
    def __init__(self, projection: Projection, database: Database, log: Log, texts: Texts) -> None:
        self._projection = projection
        self._database = database
        self._log = log
        self._texts = texts
        self._moved = asyncio.Event()
        self._writing = asyncio.Lock()
        self._needed = 0
        self._began_at = math.inf  # The log's head when this replay began.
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
                is_fault = not isinstance(problem, Unavailable)
                await asyncio.sleep(_RETRY_AFTER_FAULT if is_fault else _RETRY)

    async def _follow(self) -> None:
        if not self._prepared:
            await self._prepare(afresh=False)
        async with self._database.engine.connect() as db:
            read = self.position = await self._verified_position(db)
            self.terms_cache = {}
        self._began_at = await self._log.head()
        if read == self._began_at:
            self.problem, self.following = None, True
        idle = 0
        async with aclosing(self._log.follow(read)) as batches:
            async for entries in batches:
                idle, read = (0, entries[-1].seq) if entries else (idle + 1, read)
                if entries and entries[-1].kind == "delivery" and self._needed <= self.position:
                    await self._linger(_GIVING_WAY)
                await (self._apply(entries) if entries else self._rest(idle, read))
                self.problem, self.following = None, True
                if 0 < len(entries) < FETCH and self._needed <= self.position:
                    await self._linger(_LINGER)

    async def _linger(self, seconds: float) -> None:
        self._wanted.clear()
        await _wait(self._wanted, seconds)

    def expect_reader(self) -> None:
        """Project what was just delivered as soon as its answer has left, and not when the next
        search is already waiting for that."""
        asyncio.get_running_loop().call_later(_GIVING_WAY, self._wanted.set)

    async def _verified_position(self, db: AsyncConnection) -> int:
        """Going on from another log's position would skip entries, and orphan their texts."""
        checkpoint = await _checkpoint(db)
        if checkpoint.position and checkpoint.entry != await self._log.id_at(checkpoint.position):
            raise Diverged
        return int(checkpoint.position)

    async def _rest(self, beats: int, read: int) -> None:
        """While the log is quiet, see that Postgres is still there and has lost nothing."""
        if beats == _IDLE_BEATS:
            await self._database.engine.dispose()  # Each spare connection is a process.
        async with self._database.engine.connect() as db:
            if (await _checkpoint(db)).position != read:
                raise Interrupted

    async def _apply(self, entries: Sequence[Entry]) -> None:
        began = time.time_ns()
        rows = [change for entry in entries for change in self._changes(entry)]
        kept = [
            event.text
            for entry in entries
            for event in entry.events
            if isinstance(event, self._projection.keeps) and event.text
        ]
        stale = await self._masked_since(entries)
        outdated = {change.row["id"] for change in rows if change.table is tables.words}
        wanted = [id for id in dict.fromkeys((*kept, *stale)) if id not in outdated]
        for id, body in (await self._texts.read(wanted)).items():
            rows.append(put(tables.words, id=id, body=body, fingerprint=fingerprint(body)))
            rows += self._projection.derive(id, body)
        start = entries[0].seq - 1
        async with self._writing, self._database.transaction() as db:
            # Fails if a rebuild, a crash of Postgres or another copy has moved the checkpoint.
            moved = await db.execute(
                update(tables.checkpoint)
                .where(tables.checkpoint.c.position == start)
                .values(position=entries[-1].seq, entry=entries[-1].id)
            )
            if not moved.rowcount:
                raise Interrupted
            if stale:  # And with them all that was derived from them.
                await db.execute(delete(tables.words).where(tables.among(tables.words.c.id, stale)))
            await changes.write(db, rows)
            await _drop_forgotten_words(db, rows)
        self.position = entries[-1].seq
        tracing.projected(entries, began)
        if any(change.table is tables.privacy_terms for change in rows):
            self.terms_cache = {}
        if any(len(entry.events) > _FLOOD for entry in entries):
            self.flooded_at = asyncio.get_running_loop().time()
        for table in {change.table for change in rows if change.action != "drop"}:
            self._watched[table].set()
        self._moved.set()
        self._moved = asyncio.Event()

    async def _masked_since(self, entries: Sequence[Entry]) -> Sequence[str]:
        """The texts whose words are here in an earlier form."""
        events = (event for entry in entries for event in entry.events)
        if not (masked := [event.text_id for event in events if isinstance(event, TextMasked)]):
            return ()
        async with self._database.engine.connect() as db:
            held = select(tables.words.c.id).where(tables.among(tables.words.c.id, masked))
            return (await db.scalars(held)).all()

    def _changes(self, entry: Entry) -> Iterator[Change]:
        if entry.service == self._projection.service:
            yield put(tables.heads, id=entry.aggregate, seq=entry.seq)
            if entry.reply is not None:
                yield put(
                    tables.commands, id=entry.id, reply=entry.reply, fingerprint=entry.fingerprint
                )
        for ref in entry.texts:
            for object_id in ref.about:
                yield put(tables.mentions, text_id=ref.id, object_id=object_id)
        for event in entry.events:
            yield from everywhere.project(self._projection.service, entry, event)
            yield from self._projection.project(entry, event)

    async def rebuild(self) -> None:
        await self._prepare(afresh=True)

    async def _prepare(self, *, afresh: bool) -> None:
        await self._database.provision()
        schemas = (tables.metadata, self._projection.metadata)
        wanted = {name for metadata in schemas for name in metadata.tables}
        async with self._writing, self._database.transaction() as db:
            await db.execute(text("SELECT pg_advisory_xact_lock(hashtext(current_schema))"))
            found = text("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
            present = {one for one in await db.scalars(found) if not one.startswith(tables.COPY)}
            if not afresh and present == wanted:
                version = await db.scalar(select(tables.checkpoint.c.version))
                afresh = version != self._projection.version
            if afresh or present != wanted:
                if present:
                    names = ", ".join(f'"{name}"' for name in sorted(present))
                    await db.execute(text(f"DROP TABLE {names} CASCADE"))
                for metadata in schemas:
                    await db.run_sync(metadata.create_all, checkfirst=False)
                for table in tables.worded(*schemas):
                    await db.execute(text(tables.unsampled(table, table.name)))
                start = {"position": 0, "version": self._projection.version}
                await db.execute(insert(tables.checkpoint).values(start))
                self.position, self._began_at = 0, math.inf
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
        head = await (self._log.head_of_changes() if changes_only else self._log.head())
        deadline, self._needed = clock() + patience, max(self._needed, head)
        if self.position < head:
            self._wanted.set()
        while True:
            late = clock() >= deadline
            if late or self.position >= head or not self._runs_here:
                async with self._database.engine.connect() as db:
                    # Asked of Postgres too, which may have lost its last commits in a crash.
                    try:
                        before = await _checkpoint(db)
                    except DBAPIError as error:
                        if error.connection_invalidated and not late:
                            continue  # It had restarted, and the pool now knows.
                        raise
                    if before.position >= head or late:
                        if not self.following:
                            await self._verified_position(db)
                        async with _same_tables(db, before.tableoid):
                            yield db, before.position >= head
                        return
            await self.moved(_POLL)


async def _wait(event: asyncio.Event, timeout: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()


_CHECKPOINT = text("SELECT position, entry, tableoid FROM checkpoint")


async def _checkpoint(db: AsyncConnection) -> Row[Any]:
    return (await db.execute(_CHECKPOINT)).one()


@asynccontextmanager
async def _same_tables(db: AsyncConnection, table: int) -> AsyncIterator[None]:
    """What was read while a rebuild emptied the tables is void, be it an answer or a refusal."""
    refusal = None
    try:
        yield
    except AlayaError as error:
        refusal = error
    if (await _checkpoint(db)).tableoid != table:
        raise Unavailable("A rebuild began, so nothing was done.", hint="Try again shortly.")
    if refusal:
        raise refusal


async def _drop_forgotten_words(db: AsyncConnection, rows: Sequence[Change]) -> None:
    """Whichever came first, the forgetting or the text that mentions what was forgotten."""
    mentions, forgotten = tables.mentions, tables.forgotten
    objects = {change.row["id"] for change in rows if change.table is forgotten}
    objects |= {change.row["object_id"] for change in rows if change.table is mentions}
    if objects:
        condemned = tables.condemned.where(tables.among(forgotten.c.id, objects))
        await db.execute(delete(tables.words).where(tables.words.c.id.in_(condemned)))
