"""Statements that run on every call. Building and planning one costs several times as much as
running it, so these are compiled once, and prepared on each connection.

Postgres may then keep one plan for all values, so a statement here must be one whose best plan
does not depend on them. Every other statement is planned each time.
"""

from collections import namedtuple
from functools import cached_property
from typing import Any

import psycopg
from sqlalchemy import ColumnElement, CompoundSelect, Select, Text, any_, bindparam, func, text
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.ext.asyncio import AsyncConnection

_DIALECT = PGDialect_psycopg(paramstyle="pyformat")  # type: ignore[no-untyped-call]
_UNUSABLE = (psycopg.pq.TransactionStatus.ACTIVE, psycopg.pq.TransactionStatus.UNKNOWN)


class Planned:
    def __init__(self, statement: Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]]):
        self._statement = statement

    @cached_property
    def _compiled(self) -> tuple[str, dict[str, Any], Any]:
        compiled = self._statement.compile(dialect=_DIALECT)
        expanded = compiled.construct_expanded_state(compiled.params)
        row = namedtuple("Row", self._statement.selected_columns.keys(), rename=True)  # type: ignore[misc]
        return expanded.statement, dict(expanded.parameters), row._make

    async def __call__(self, db: AsyncConnection, **values: Any) -> list[Any]:
        """Named tuples. The values go to the driver as they are."""
        query, constants, make_row = self._compiled
        return list(map(make_row, await run(db, query, constants | values)))


async def run(db: AsyncConnection, query: str, values: Any = None, **options: bool) -> list[Any]:
    driver: Any = db.info.get("driver")
    if driver is None:
        driver = db.info["driver"] = (await db.get_raw_connection()).driver_connection
    try:
        cursor = await driver.execute(query, values, prepare=True, **options)
    except BaseException:
        if driver.pgconn.transaction_status in _UNUSABLE:
            await db.invalidate()
        raise
    rows: list[Any] = await cursor.fetchall()
    return rows


def one_of(name: str) -> ColumnElement[Any]:
    """Any of the ids in a value that was made by `" ".join`, which binds faster than a list."""
    return any_(func.string_to_array(bindparam(name, type_=Text), text("' '")))
