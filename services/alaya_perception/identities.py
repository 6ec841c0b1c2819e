"""Storing a thing once, unless its import was undone."""

from collections.abc import Mapping
from typing import TypeVar

from sqlalchemy import Table, select

from alaya import ids
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among

Thing = TypeVar("Thing")


async def unstored(at: Reading, table: Table, things: Mapping[str, Thing]) -> dict[str, Thing]:
    """In order, and by the ids to store them under. A forgotten id is never used again, so what
    was undone comes back under the next of a chain."""
    current = {id: id for id in things}
    unsure = dict(current)
    while unsure:
        known = select(table.c.id, table.c.undone).where(among(table.c.id, unsure))
        asked, unsure = unsure, {}
        for id, undone in await at.db.execute(known):
            first = asked[id]
            if undone:
                current[first] = ids.derive(id, "again")
                unsure[current[first]] = first
            else:
                del current[first]
    return {id: things[first] for first, id in current.items()}
