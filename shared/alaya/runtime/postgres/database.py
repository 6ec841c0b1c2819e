"""A service's own schema and role in Postgres."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.json import set_json_loads
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Row, Select, and_
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from alaya import ids
from alaya.errors import Invalid, NotFound, Unavailable
from alaya.grants import WAL_GRANTS
from alaya.settings import Settings
from alaya.versions import OLDEST_PGVECTOR
from alaya.vocabulary import ServiceName

_READERS = 5  # At once. The pool has one more, so that the projector never queues behind them.
# A plan that was kept from when a table was small would go on scanning all of it.
_REPLANNED_AFTER = 10_000  # Changes of rows.
_PATIENCE = 5
_NEVER = 1 << 62
_OPTIONS = (
    # The log is what is synced. A commit that Postgres loses is projected again.
    "-c synchronous_commit=off -c timezone=UTC -c jit=off -c client_min_messages=warning "
    # The default is for spinning disks, and scans a whole table to fetch a few hundred rows.
    "-c random_page_cost=1.1 "
    # Or a search of vectors with a narrow filter finds almost nothing.
    "-c hnsw.iterative_scan=relaxed_order "
    # Or the locks of a copy whose machine is gone would be kept for two hours.
    "-c tcp_keepalives_idle=2 -c tcp_keepalives_interval=1 -c tcp_keepalives_count=3"
)
# A connection across a broken network is given up in seconds, and not after a quarter of an hour.
_KEEPALIVE = {"keepalives_idle": 2, "keepalives_interval": 1, "keepalives_count": 3}
# In a cluster, a copy that hangs inside a transaction must not hold up the others.
_HANGING = " -c idle_in_transaction_session_timeout=4s"
_SESSION = """
    SELECT current_user, current_setting('search_path'), to_regtype('halfvec') IS NOT NULL,
        (SELECT extversion FROM pg_extension WHERE extname = 'vector')
"""


class Database:
    """Connects as the role `alaya_<service>`, or as an administrator who then takes that role."""

    def __init__(self, settings: Settings, service: ServiceName) -> None:
        self.name = f"alaya_{service}"
        if not settings.database_url:
            raise Invalid("ALAYA_DATABASE_URL is not set.", hint="Set it, or run `alaya up`.")
        try:
            given = conninfo_to_dict(settings.database_url)
        except psycopg.ProgrammingError:
            raise Invalid(
                "ALAYA_DATABASE_URL is not a Postgres URL.",
                hint="Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE.",
            ) from None
        self._is_admin = given.get("user") != self.name
        self._as_given = make_conninfo(settings.database_url, connect_timeout=5, **_KEEPALIVE)
        options = _OPTIONS + _HANGING * ((settings.nats_replicas or 1) > 1)
        self.conninfo = make_conninfo(
            self._as_given,
            application_name=self.name,
            options=f"{options} -c role={self.name} -c search_path={self.name},public",
        )
        self.engine: AsyncEngine = create_async_engine(
            "postgresql+psycopg://",
            async_creator=self._open,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            pool_size=_READERS + 1,
            max_overflow=0,
            pool_timeout=_PATIENCE,
            hide_parameters=True,
        )
        self._readers = asyncio.Semaphore(_READERS)
        self.changes = 0  # Of rows, as the projector counts them.

    async def _open(self) -> psycopg.AsyncConnection:
        """Only what is `Planned` is prepared."""
        db = await psycopg.AsyncConnection.connect(self.conninfo, prepare_threshold=_NEVER)
        set_json_loads(partial(from_json, cache_strings="keys"), db)
        return db

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[AsyncConnection]:
        """One whose kept plans, which include those of foreign keys, fit the tables' sizes."""
        async with self.engine.connect() as db:
            if self.changes - db.info.setdefault("planned_at", self.changes) > _REPLANNED_AFTER:
                await db.exec_driver_sql("DISCARD PLANS")
                await db.commit()  # Or SQLAlchemy takes a transaction to be open, and begins none.
                db.info["planned_at"] = self.changes
            yield db

    @asynccontextmanager
    async def reader(self) -> AsyncIterator[AsyncConnection]:
        try:
            async with asyncio.timeout(_PATIENCE):
                await self._readers.acquire()
        except TimeoutError:
            raise PoolTimeout from None
        try:
            async with self.connect() as db:
                yield db
        finally:
            self._readers.release()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        async with self.connect() as db:
            await db.execution_options(isolation_level="READ COMMITTED")
            async with db.begin():
                yield db

    async def provision(self) -> None:
        """Make whatever is missing of the extension, the role and the schema."""
        role = sql.Identifier(self.name)
        async with await psycopg.AsyncConnection.connect(self._as_given) as db:
            await db.execute("SELECT pg_advisory_xact_lock(hashtext('alaya.provision'))")
            found = await db.execute(
                "SELECT to_regrole(%(name)s), to_regnamespace(%(name)s), to_regtype('halfvec')",
                {"name": self.name},
            )
            has_role, has_schema, has_vectors = await found.fetchone() or (None, None, None)
            steps = []
            if self._is_admin and not has_vectors:
                steps += ["CREATE EXTENSION IF NOT EXISTS vector", "SELECT NULL::halfvec"]
            if self._is_admin and not has_role:
                steps.append("CREATE ROLE {role}")
            if self._is_admin and not has_schema:
                steps += ["GRANT {role} TO CURRENT_USER", "GRANT CREATE ON DATABASE {db} TO {role}"]
            if not has_schema:
                steps.append("CREATE SCHEMA {role} AUTHORIZATION {role}")
            is_superuser = db.info.parameter_status("is_superuser") == "on"
            if self._is_admin and is_superuser and self.name == "alaya_maintenance":
                steps += WAL_GRANTS
            try:
                for step in steps:
                    database = sql.Identifier(db.info.dbname)
                    await db.execute(sql.SQL(step).format(role=role, db=database))
            except (psycopg.ProgrammingError, psycopg.NotSupportedError) as error:
                raise Unavailable(
                    f"Postgres could not be set up: {error.diag.message_primary}.",
                    hint="It needs pgvector 0.8 or later, and ALAYA_DATABASE_URL needs a user who "
                    "owns the database and may create roles.",
                ) from None
        await self._check_session()

    async def _check_session(self) -> None:
        """A pooler refuses the options that give a service its role and schema, or drops them."""
        try:
            async with await psycopg.AsyncConnection.connect(self.conninfo) as db:
                (row,) = await (await db.execute(_SESSION)).fetchall()
        except psycopg.OperationalError as error:
            if "unsupported startup parameter" in str(error):
                raise _pooled() from None
            raise
        role, path, finds_vectors, version = row
        if (role, path) != (self.name, f"{self.name},public"):
            raise _pooled()
        if self.name == "alaya_recall" and version:
            _check_pgvector(version, is_found=finds_vectors)


def _pooled() -> Unavailable:
    return Unavailable(
        "ALAYA_DATABASE_URL leads to a pooler, which does not pass on a connection's settings.",
        hint="Give Postgres's direct address. Alaya keeps pools of its own.",
    )


def _check_pgvector(version: str, *, is_found: bool) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_PGVECTOR:
        raise Unavailable(
            f"The database has pgvector {version}, and Alaya needs 0.8 or later.",
            hint="Install a later one, and run `ALTER EXTENSION vector UPDATE`.",
        )
    if not is_found:
        raise Unavailable(
            "pgvector is not in the schema `public`, where Alaya looks for it.",
            hint="Run `ALTER EXTENSION vector SET SCHEMA public`.",
        )


def starts_with(column: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    """Matches a whole id or a short one, and nothing if `prefix` is neither."""
    prefix = prefix.strip().lower()
    if not ids.is_prefix(prefix):
        return column.in_(())
    return and_(column >= prefix, column < prefix + "g")


async def one(db: AsyncConnection, query: Select[Any], what: str, given: str) -> Row[Any]:
    """The row that an id names. `query` must already leave out what the caller may not see."""
    rows = (await db.execute(query.limit(5))).all()
    if not rows:
        raise _unknown(what, given)
    if len(rows) > 1:
        raise Invalid(
            f"More than one {what} has an id that starts with {given}.",
            hint=f"Give more of it: {', '.join(row.id[: len(given) + 6] for row in rows)}.",
        )
    return rows[0]


def _unknown(what: str, given: str) -> NotFound:
    if not ids.is_prefix(given.strip().lower()):
        return NotFound(
            f"That is not the id of any {what}.",
            hint=f"An id is {ids.MINIMUM} to 32 hexadecimal digits, as `alaya recall` shows them.",
        )
    return NotFound(
        f"This workspace has no {what} with the id {given}.",
        hint="Check the id, and that you are in the right workspace.",
    )
