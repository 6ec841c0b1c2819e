"""Writing a table anew, so that no deleted row is left in its files.

`VACUUM` leaves a deleted row's bytes where they lie. `VACUUM FULL` shuts readers out until every
index is built again, which for vectors takes minutes. So the live rows are copied and indexed
beside the table, and the copy takes its place under a lock that is held for a moment.
"""

import asyncio
import re
from collections.abc import Callable
from typing import Any

import psycopg
from psycopg import AsyncConnection
from sqlalchemy import Table

from alaya.runtime.tables import COPY, unsampled, words

_LOCK_PATIENCE = "100ms"  # Readers queue behind a lock that is waited for, so it soon gives way.
_LONGEST_PAUSE = 5.0
_MEMORY = (64, 1024)  # MB. An index of vectors that outgrows it is built many times more slowly.

_INDEXES = """
    SELECT relname, pg_get_indexdef(indexrelid), indisprimary, indexprs IS NOT NULL
    FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid WHERE indrelid = %s AND indisvalid
"""
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND %s IN (conrelid, confrelid)
"""
_OLDER_SNAPSHOT = """
    SELECT min(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL
        AND application_name NOT LIKE 'alaya\\_%%' AND age(backend_xmin) >= age(%s::xid)
"""
_LOCK_HOLDER = """
    SELECT min(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE granted AND usesysid IS NOT NULL AND application_name NOT LIKE 'alaya\\_%'
        AND relation IN (SELECT oid FROM pg_class WHERE relnamespace = current_schema::regnamespace)
"""
Waiting = Callable[[int | None], None]  # Told the process that holds it up, or that none does.
_CROWDED = (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected)


async def _one(db: AsyncConnection, query: str, *values: object) -> Any:
    (row,) = await (await db.execute(query, values or None)).fetchall()
    return row[0]


async def outlast_snapshots(db: AsyncConnection, waiting_for: Waiting) -> None:
    """Such as a backup's. Its view must not change under it, and it would hold up each index."""
    now = await _one(db, "SELECT pg_current_xact_id()::xid::text")
    while pid := await _one(db, _OLDER_SNAPSHOT, now):
        waiting_for(pid)
        await asyncio.sleep(0.25)


async def rewrite(db: AsyncConnection, table: Table, waiting_for: Waiting) -> None:
    """`db` commits each statement. Every file is in the catalogue before it is filled, because
    Postgres never removes one that a crash leaves out of it."""
    await db.execute("SET synchronous_commit = on; SET max_parallel_maintenance_workers = 0")
    waiting_for(None)
    while not await _attempt(db, table, waiting_for):
        pass  # A rebuild replaced the table meanwhile.


async def _attempt(db: AsyncConnection, table: Table, waiting_for: Waiting) -> bool:
    name, copy = table.name, COPY + table.name
    await db.execute(f"DROP TABLE IF EXISTS {copy}")
    original = await _one(db, "SELECT %s::regclass::oid", name)
    await db.execute(f"CREATE TABLE {copy} (LIKE {name}) WITH (autovacuum_enabled = off)")
    await db.execute(unsampled(table, copy))
    since = await _one(db, "SELECT pg_snapshot_xmin(pg_current_snapshot())::xid::text")
    await db.execute(f"INSERT INTO {copy} SELECT * FROM {name}")

    needed = 3 * await _one(db, "SELECT pg_table_size(%s)", copy) >> 20
    await db.execute(f"SET maintenance_work_mem = '{min(max(needed, _MEMORY[0]), _MEMORY[1])}MB'")
    renames = [f"ALTER TABLE {copy} RENAME TO {name}"]
    indexes = await (await db.execute(_INDEXES, [original])).fetchall()
    for number, (index, definition, is_primary, is_expression) in enumerate(indexes):
        new = f"{copy}_{number}"
        build = f"INDEX CONCURRENTLY {new} ON {copy} USING"
        await db.execute(re.sub(r"INDEX \S+ ON \S+ USING", build, definition, count=1))
        if is_expression:
            await db.execute(f"ALTER INDEX {new} ALTER 1 SET STATISTICS 0")
        renames.append(f'ALTER INDEX {new} RENAME TO "{index}"')
        renames += [f'ALTER TABLE {name} ADD PRIMARY KEY USING INDEX "{index}"'] * is_primary
    await db.execute(f"ANALYZE {copy}")

    pause = 0.05
    while True:
        try:
            async with db.transaction():
                return await _swap(db, table, original, since, renames)
        except _CROWDED:
            waiting_for(await _one(db, _LOCK_HOLDER))
            await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE))


async def _swap(
    db: AsyncConnection, table: Table, original: int, since: str, renames: list[str]
) -> bool:
    name, copy = table.name, COPY + table.name
    await db.execute(f"SET LOCAL lock_timeout = '{_LOCK_PATIENCE}'")
    # In the order in which the projector takes them. Readers go on until the drop.
    await db.execute(f"LOCK {words.name}, {name} IN EXCLUSIVE MODE")
    if await _one(db, "SELECT %s::regclass::oid", name) != original:
        return False
    # What changed during the copy. A row that goes here is a later erasure's, with its own scrub.
    same = " AND ".join(f'old."{key.name}" = new."{key.name}"' for key in table.primary_key)
    is_recent = f"age(old.xmin) <= age('{since}'::xid)"
    kept = f"SELECT FROM {name} AS old WHERE {same} AND NOT {is_recent}"
    await db.execute(f"DELETE FROM {copy} AS new WHERE NOT EXISTS ({kept})")
    await db.execute(f"INSERT INTO {copy} SELECT * FROM {name} AS old WHERE {is_recent}")
    # They hold already, and checking them again would keep readers waiting.
    references = [
        f'ALTER TABLE {owner} ADD CONSTRAINT "{key}" {rule.removesuffix(" NOT VALID")} NOT VALID'
        for owner, key, rule in await (await db.execute(_FOREIGN_KEYS, [original])).fetchall()
    ]
    reset = f"ALTER TABLE {name} RESET (autovacuum_enabled)"
    await db.execute("; ".join([f"DROP TABLE {name} CASCADE", *renames, *references, reset]))
    return True
