"""What a projection returns: changes to rows. The projector writes them in bulk."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.postgres import planned

_MOVE = (
    "UPDATE checkpoint SET position = %s::bigint, entry = %s WHERE position = %s::bigint "
    "RETURNING position"
)
_IF_MOVED = "(SELECT %s::json FROM moved)"


@dataclass(slots=True)
class Change:
    action: str
    table: Table
    row: dict[str, Any]


def put(table: Table, **row: Any) -> Change:
    """Insert a row, or replace the one with its key."""
    return Change("put", table, _defaults(table) | row)


def patch(table: Table, **row: Any) -> Change:
    """Set some columns of the row with this key, if there is one."""
    return Change("patch", table, row)


def drop(table: Table, **key: Any) -> Change:
    return Change("drop", table, key)


@cache
def _defaults(table: Table) -> dict[str, Any]:
    # Plain strings: SQLAlchemy's own subclass is many times slower to serialise.
    return {"".join(c.name): getattr(c.default, "arg", None) for c in table.columns}


@cache
def _keys(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in table.primary_key)


@cache
def _key_of(table: Table) -> Callable[[dict[str, Any]], Any]:
    return itemgetter(*map("".join, _keys(table)))


def merge(changes: Iterable[Change]) -> list[Change]:
    """One change for each row, so that the order of what is left does not matter."""
    merged: dict[tuple[Any, ...], Change] = {}
    for change in changes:
        key = (change.table, _key_of(change.table)(change.row))
        earlier = merged.get(key)
        if earlier is None or change.action != "patch":
            merged[key] = change
        elif earlier.action != "drop":
            merged[key] = Change(earlier.action, change.table, {**earlier.row, **change.row})
    return list(merged.values())


async def write(
    db: AsyncConnection, changes: Iterable[Change], start: int, end: int, entry: str
) -> bool:
    """Move the checkpoint from `start` to `end` and make the changes, in one statement. Neither is
    done if a rebuild, a crash of Postgres or another copy has moved the checkpoint."""
    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for change in merge(changes):
        groups[_statement(change.action, change.table, tuple(change.row))].append(change.row)
    ordered = sorted(groups)  # So that the same kinds of change make the same statement.
    steps = "".join(f", step{number} AS ({one})" for number, one in enumerate(ordered))
    rows = (to_json(groups[one]).decode() for one in ordered)
    statement = f"WITH moved AS ({_MOVE}){steps} SELECT FROM moved"
    return bool(await planned.run(db, statement, (end, entry, start, *rows)))


@cache
def _statement(action: str, table: Table, columns: tuple[str, ...]) -> str:
    """The rows travel as one JSON value, which costs far less than binding each."""
    rows = f'json_populate_recordset(NULL::"{table.name}", {_IF_MOVED}) AS new'
    keys = [f'"{name}"' for name in _keys(table)]
    others = [f'"{name}"' for name in columns if name not in _keys(table)]
    same_key = " AND ".join(f"old.{key} = new.{key}" for key in keys)
    if action == "drop":
        return f'DELETE FROM "{table.name}" AS old USING {rows} WHERE {same_key}'
    if action == "patch":
        settings = ", ".join(f"{name} = new.{name}" for name in others)
        return f'UPDATE "{table.name}" AS old SET {settings} FROM {rows} WHERE {same_key}'
    settings = ", ".join(f"{name} = excluded.{name}" for name in others)
    return f'INSERT INTO "{table.name}" SELECT * FROM {rows} ON CONFLICT ({", ".join(keys)}) ' + (
        f"DO UPDATE SET {settings}" if others else "DO NOTHING"
    )
