"""Reading the words that a service has projected."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.tables import among, words
from alaya.runtime.texts import Words


async def read(db: AsyncConnection, text_ids: Iterable[str | None]) -> dict[str | None, Words]:
    """The words of each text that has not been forgotten."""
    wanted = {id for id in text_ids if id}
    if not wanted:
        return {}
    rows = await db.execute(select(words.c.id, words.c.body).where(among(words.c.id, wanted)))
    return {row.id: row.body for row in rows}


async def of(db: AsyncConnection, text_id: str | None) -> Words:
    """Empty, once they are forgotten."""
    return (await read(db, [text_id])).get(text_id, {})
