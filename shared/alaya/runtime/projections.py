"""What a service says its tables are, and making them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlalchemy import MetaData, insert, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.events import Entry, Event, Worded
from alaya.runtime import tables
from alaya.runtime.postgres.changes import Change
from alaya.runtime.texts import Words
from alaya.vocabulary import ServiceName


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


async def make_tables(db: AsyncConnection, projection: Projection, *, afresh: bool) -> bool:
    """In a transaction. Unless `afresh`, those of this version are kept. Whether they are new."""
    schemas = (tables.metadata, projection.metadata)
    wanted = {name for metadata in schemas for name in metadata.tables}
    await db.execute(text("SELECT pg_advisory_xact_lock(hashtext(current_schema))"))
    found = text("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    present = {one for one in await db.scalars(found) if not one.startswith(tables.COPY)}
    version = select(tables.checkpoint.c.version)
    if not afresh and present == wanted and await db.scalar(version) == projection.version:
        return False
    if present:
        names = ", ".join(f'"{name}"' for name in sorted(present))
        await db.execute(text(f"DROP TABLE {names} CASCADE"))
    for metadata in schemas:
        await db.run_sync(metadata.create_all, checkfirst=False)
    for table in tables.worded(*schemas):
        await db.execute(text(tables.unsampled(table, table.name)))
    await db.execute(insert(tables.checkpoint).values(position=0, version=projection.version))
    return True
