"""Asking Postgres how far its rows have come. It may have lost its last commits in a crash."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import psycopg
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import AlayaError, Unavailable
from alaya.runtime.postgres import planned

LOST = (psycopg.OperationalError, DBAPIError)
_RECENT = 0.2  # Seconds, for which a connection that has answered is taken to be alive.


class Checkpoint(NamedTuple):
    position: int
    entry: str | None
    table: int  # A rebuild makes another.


async def read(db: AsyncConnection) -> Checkpoint:
    (row,) = await planned.run(db, "SELECT position, entry, tableoid FROM checkpoint")
    db.info["checkpoint"] = time.monotonic(), (checkpoint := Checkpoint(*row))
    return checkpoint


async def presumed(db: AsyncConnection, position: int, since: float) -> Checkpoint:
    """The projector's `position` is believed on a connection that has just answered, `since` the
    projector began. `same_tables` then checks it."""
    read_at, last = db.info.get("checkpoint", (-math.inf, None))
    if read_at > max(since, time.monotonic() - _RECENT):
        return Checkpoint(position, None, last.table)
    return await read(db)


@asynccontextmanager
async def same_tables(db: AsyncConnection, before: Checkpoint) -> AsyncIterator[None]:
    """What was read while a rebuild emptied the tables is void, be it an answer or a refusal."""
    refusal = None
    try:
        yield
    except AlayaError as error:
        refusal = error
    after = await read(db)
    if after.table != before.table or after.position < before.position:
        raise Unavailable("A rebuild began, so nothing was done.", hint="Try again shortly.")
    if refusal:
        raise refusal
