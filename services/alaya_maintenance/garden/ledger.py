"""Each task's lease, accounts and place, and the agenda of what to look at again.

These are beside Dramatiq's queue, and as disposable: without them a task looks at everything once
more, and finds that it is done. What makes a result count once is the log's guard.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    MetaData,
    Row,
    Table,
    Text,
    case,
    delete,
    exists,
    func,
    literal,
    select,
    text,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.postgres.database import Database
from alaya.runtime.tables import Id, Time, among, checkpoint, key, required
from alaya_maintenance.garden.planning import Task
from alaya_maintenance.garden.tables import touched, workspaces
from alaya_maintenance.rules.scheduling import Standing

SCHEMA = "alaya_garden"
LEASE = timedelta(seconds=15)  # Its holder renews it, so this is how long a dead one's task waits.

_metadata = MetaData(schema=SCHEMA)
tasks = Table(
    "tasks",
    _metadata,
    key("workspace"),
    key("task"),
    Column("version", Integer),  # Of the projection that `place` was reached in.
    *(
        required(name, BigInteger, server_default="0")
        for name in ("place", "failures", "runs", "examined", "recorded")
    ),
    required("seconds", Double, server_default="0"),
    Column("holder", Id),
    *(Column(name, Time) for name in ("leased_until", "queued_at", "attempted_at", "last_run")),
    Column("problem", Text),
)
agenda = Table(
    "agenda",
    _metadata,
    key("workspace"),
    key("task"),
    key(),
    required("due", Time),
    Index("agenda_due", "workspace", "task", "due"),
)
_VERSION = select(checkpoint.c.version).scalar_subquery()
_PLACE = case((tasks.c.version == _VERSION, tasks.c.place), else_=0)


async def is_there(db: AsyncConnection) -> bool:
    return bool(await db.scalar(select(func.to_regclass(agenda.fullname).is_not(None))))


async def ensure(database: Database) -> None:
    async with database.engine.connect() as db:
        if await is_there(db):
            return
    async with database.transaction() as db:
        await db.execute(text("SELECT pg_advisory_xact_lock(hashtext('alaya.ledger'))"))
        await db.execute(text(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}"))
        await db.run_sync(_metadata.create_all)


async def standings(
    db: AsyncConnection, task: Task, now: datetime, workspace: str | None = None
) -> list[tuple[Row[Any], Standing]]:
    """In each workspace, or in one."""
    here = workspaces.c.id
    # By each kind's last, which its index gives at once. Asked whether any exists, Postgres scans.
    last = select(func.max(touched.c.seq)).where(touched.c.workspace == here).correlate(workspaces)
    changed = (last.where(touched.c.what == what).scalar_subquery() for what in task.follows)
    due = (agenda.c.workspace == here, agenda.c.task == task.name, agenda.c.due <= now)
    facts = (
        (func.greatest(0, *changed) > _PLACE) | exists().where(*due),
        tasks.c.last_run,
        (tasks.c.leased_until > func.now()).is_(True),
        func.coalesce(tasks.c.failures, 0),
        func.now() - tasks.c.attempted_at,
        func.now() - tasks.c.queued_at,
    )
    query = select(*facts, here, *tasks.c["runs", "examined", "recorded", "seconds", "problem"])
    query = query.outerjoin_from(
        workspaces, tasks, (tasks.c.workspace == here) & (tasks.c.task == task.name)
    )
    rows = await db.execute(query.where(here == workspace) if workspace else query)
    return [(row, Standing(*row[: len(facts)])) for row in rows]


async def queued(db: AsyncConnection, workspace: str, task: Task) -> None:
    since = func.coalesce(tasks.c.queued_at, func.now())
    new = insert(tasks).values(workspace=workspace, task=task.name, queued_at=func.now())
    await db.execute(new.on_conflict_do_update(tasks.primary_key, set_={"queued_at": since}))


async def unqueued(db: AsyncConnection, workspace: str, task: Task) -> None:
    its = (tasks.c.workspace == workspace, tasks.c.task == task.name)
    await db.execute(update(tasks).where(*its).values(queued_at=None))


async def place_of(db: AsyncConnection, workspace: str, task: Task) -> int:
    its = (tasks.c.workspace == workspace, tasks.c.task == task.name)
    return await db.scalar(select(_PLACE).where(*its)) or 0


class Batch(NamedTuple):
    ids: Sequence[str]
    place: int  # Where the task will have got to.


async def changed(db: AsyncConnection, workspace: str, task: Task, place: int) -> Batch:
    """The next that have changed, oldest first. An entry's are never split."""
    after = (touched.c.workspace == workspace, touched.c.seq > place)
    # One kind at a time, so that each is read in the order of its index.
    firsts = [
        select(touched.c.seq).where(*after, touched.c.what == what).order_by(touched.c.seq)
        for what in task.follows
    ]
    last = func.least(*(one.offset(task.batch - 1).limit(1).scalar_subquery() for one in firsts))
    query = select(touched.c.id, touched.c.seq).where(*after, among(touched.c.what, task.follows))
    query = query.where(touched.c.seq <= func.coalesce(last, 2**62))
    rows = (await db.execute(query.order_by(touched.c.seq, touched.c.id))).all()
    return Batch(list(dict.fromkeys(row.id for row in rows)), rows[-1].seq if rows else place)


async def due(
    db: AsyncConnection, workspace: str, task: Task, now: datetime, limit: int | None
) -> Sequence[str]:
    its = (agenda.c.workspace == workspace, agenda.c.task == task.name, agenda.c.due <= now)
    query = select(agenda.c.id).where(*its).order_by(agenda.c.due).limit(limit)
    return (await db.scalars(query)).all()


class Lease:
    """Once it has passed to another holder, nothing that this one does changes the ledger."""

    def __init__(self, database: Database, workspace: str, task: Task, holder: str) -> None:
        self._database, self._engine, self._holder = database, database.engine, holder
        self._key = {"workspace": workspace, "task": task.name}

    @property
    def _is_mine(self) -> list[ColumnElement[bool]]:
        return [tasks.c.holder == self._holder, *(tasks.c[k] == v for k, v in self._key.items())]

    async def take(self) -> bool:
        """It counts as a failure until it has done something, so that one which kills its worker
        is parked too."""
        taken = {"holder": self._holder, "leased_until": func.now() + LEASE, "queued_at": None}
        taken["attempted_at"] = func.now()
        statement = insert(tasks).values(**self._key, **taken, failures=1)
        statement = statement.on_conflict_do_update(
            tasks.primary_key,
            set_={**taken, "failures": tasks.c.failures + 1},
            where=(tasks.c.leased_until > func.now()).is_not(True),
        )
        async with self._engine.connect() as db:
            return bool(await db.scalar(statement.returning(tasks.c.holder)))

    async def _set(self, db: AsyncConnection, **values: Any) -> bool:
        return bool((await db.execute(update(tasks).where(*self._is_mine).values(values))).rowcount)

    async def renew(self) -> None:
        async with self._engine.connect() as db:
            await self._set(db, leased_until=func.now() + LEASE)

    async def advance(
        self, batch: Batch, again: Mapping[str, datetime], recorded: int, seconds: float
    ) -> bool:
        """In one transaction. False if the lease was lost."""
        spent = {"examined": len(batch.ids), "recorded": recorded, "seconds": seconds}
        sums = {name: tasks.c[name] + more for name, more in spent.items()}
        async with self._database.transaction() as db:
            if not await self._set(db, place=batch.place, version=_VERSION, **sums):
                return False
            its = (agenda.c[name] == value for name, value in self._key.items())
            await db.execute(delete(agenda).where(*its, among(agenda.c.id, {*batch.ids, *again})))
            if again:
                ids, times = literal([*again], ARRAY(Text)), literal([*again.values()], ARRAY(Time))
                rows = select(*map(literal, self._key.values()), *map(func.unnest, (ids, times)))
                await db.execute(insert(agenda).from_select(list(agenda.c), rows))
        return True

    async def release(self, finished_at: datetime | None) -> None:
        done = {"last_run": finished_at, "runs": tasks.c.runs + 1} if finished_at else {}
        await self._end(failures=0, problem=None, **done)

    async def fail(self, problem: str, *, counts: bool) -> None:
        await self._end(problem=problem, failures=tasks.c.failures - int(not counts))

    async def _end(self, **values: Any) -> None:
        async with self._engine.connect() as db:
            await self._set(db, holder=None, leased_until=None, **values)
