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

from sqlalchemy import MetaData, Table, delete, exists, insert, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import AlayaError, Unavailable
from alaya.events import Entry, Event, Worded
from alaya.events.privacy import TextMasked
from alaya.likeness import fingerprint
from alaya.runtime import changes, checkpoints, everywhere, tables, tracing
from alaya.runtime.changes import Change, put
from alaya.runtime.database import Database
from alaya.runtime.failures import explain
from alaya.runtime.log import FETCH, Interrupted, Log
from alaya.runtime.planned import Planned, one_of
from alaya.runtime.sharing import Shared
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
        async with aclosing(self._log.follow(read)) as batches:
            async for entries in batches:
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
        is_mine = await self._write(entries, rows, stale)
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

    async def _write(
        self, entries: Sequence[Entry], rows: Sequence[Change], stale: Sequence[str]
    ) -> bool:
        """Whether the checkpoint was still just before these entries."""
        move = entries[0].seq - 1, entries[-1].seq, entries[-1].id
        self._database.changes += len(rows)
        async with self._writing:
            async with self._database.connect() as db:
                if not (stale or await _concerns_the_forgotten(db, rows)):
                    return await changes.write(db, rows, *move)
            async with self._database.transaction() as db:
                if (
                    await db.scalar(select(tables.checkpoint.c.position).with_for_update())
                    != move[0]
                ):
                    return False
                # And with them all that was derived from them.
                await db.execute(delete(tables.words).where(tables.among(tables.words.c.id, stale)))
                await changes.write(db, rows, *move)
                await _drop_forgotten_words(db, rows)
                return True

    async def _take_up_after_another(self, entries: Sequence[Entry]) -> None:
        """Copies of a service race for each entry, and the loser goes on from the winner's."""
        async with self._database.connect() as db:
            position = (await checkpoints.read(db)).position
        if not entries[0].seq <= position <= entries[-1].seq + FETCH:
            raise Interrupted
        if rest := [entry for entry in entries if entry.seq > position]:
            self.terms_cache = {}
            await self._apply(rest)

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


_ANY_FORGOTTEN = Planned(select(exists().where(tables.forgotten.c.id == one_of("ids"))))


async def _concerns_the_forgotten(db: AsyncConnection, rows: Sequence[Change]) -> bool:
    if any(change.table is tables.forgotten for change in rows):
        return True
    about = {change.row["object_id"] for change in rows if change.table is tables.mentions}
    return bool(about and (await _ANY_FORGOTTEN(db, ids=" ".join(about)))[0][0])


async def _drop_forgotten_words(db: AsyncConnection, rows: Sequence[Change]) -> None:
    """Whichever came first, the forgetting or the text that mentions what was forgotten."""
    mentions, forgotten = tables.mentions, tables.forgotten
    objects = {change.row["id"] for change in rows if change.table is forgotten}
    objects |= {change.row["object_id"] for change in rows if change.table is mentions}
    if objects:
        condemned = tables.condemned.where(tables.among(forgotten.c.id, objects))
        await db.execute(delete(tables.words).where(tables.words.c.id.in_(condemned)))
