"""Clearing Postgres's write-ahead log, which has a copy of every row that was written."""

import psycopg

from alaya.events.privacy import Gap
from alaya.runtime.postgres.database import Database

_SETTINGS = """
    SELECT current_setting('wal_recycle') = 'on', current_setting('archive_mode') != 'off',
        current_setting('log_error_verbosity') != 'terse'
        OR current_setting('log_statement') != 'none'
        OR current_setting('log_min_duration_statement') != '-1'
        OR coalesce(current_setting('auto_explain.log_min_duration', true), '-1') != '-1'
"""
_OF_SETTINGS: tuple[Gap, ...] = ("wal_recycled", "wal_archived", "log_verbose")
_KEPT = "SELECT bool_or(name <= %s) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'"


async def clear(database: Database) -> tuple[Gap, ...]:
    """Closes the segment in use, has every closed one removed, and looks that they are gone."""
    async with await psycopg.AsyncConnection.connect(database.conninfo, autocommit=True) as db:
        (settings,) = await (await db.execute(_SETTINGS)).fetchall()
        gaps = [gap for gap, holds in zip(_OF_SETTINGS, settings, strict=True) if holds]
        try:
            await db.execute("SELECT pg_current_xact_id()")  # An empty segment is not closed.
            switched = await db.execute("SELECT pg_walfile_name(pg_switch_wal() - 1)")
            (last,) = await switched.fetchall()
            await db.execute("CHECKPOINT")
            if await (await db.execute(_KEPT, last)).fetchone() != (False,):
                gaps.append("wal_kept")
        except psycopg.errors.InsufficientPrivilege:
            gaps.append("wal_not_permitted")
    return tuple(gaps)
