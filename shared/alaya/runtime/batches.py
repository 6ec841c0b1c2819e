"""Some entries in a row: the changes that they make, and writing those with the checkpoint."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.events import Entry
from alaya.events.privacy import TextMasked
from alaya.likeness import fingerprint
from alaya.runtime import everywhere, tables
from alaya.runtime.postgres import changes
from alaya.runtime.postgres.changes import Change, put
from alaya.runtime.postgres.database import Database
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.projections import Projection
from alaya.runtime.tables import among, checkpoint, forgotten, mentions, words
from alaya.runtime.texts import Texts

_POSITION = select(checkpoint.c.position)
_ANY_FORGOTTEN = Planned(_POSITION.add_columns(exists().where(forgotten.c.id == one_of("ids"))))


class Batch(NamedTuple):
    start: int  # The position before its first entry.
    last: Entry
    rows: Sequence[Change]
    stale: Sequence[str]  # The texts whose words are here in a form that has since been masked.


async def made(
    projection: Projection, entries: Sequence[Entry], database: Database, texts: Texts
) -> Batch:
    rows = [change for entry in entries for change in _changes(projection, entry)]
    events = [event for entry in entries for event in entry.events]
    kept = [event.text for event in events if isinstance(event, projection.keeps) and event.text]
    stale: Sequence[str] = [event.text_id for event in events if isinstance(event, TextMasked)]
    if stale:
        async with database.engine.connect() as db:
            stale = (await db.scalars(select(words.c.id).where(among(words.c.id, stale)))).all()
    outdated = {change.row["id"] for change in rows if change.table is words}
    wanted = [id for id in dict.fromkeys((*kept, *stale)) if id not in outdated]
    for id, body in (await texts.read(wanted)).items():
        rows.append(put(words, id=id, body=body, fingerprint=fingerprint(body)))
        rows += projection.derive(id, body)
    return Batch(entries[0].seq - 1, entries[-1], rows, stale)


def _changes(projection: Projection, entry: Entry) -> Iterator[Change]:
    if entry.service == projection.service:
        yield put(tables.heads, id=entry.aggregate, seq=entry.seq)
        if entry.reply is not None:
            yield put(
                tables.commands, id=entry.id, reply=entry.reply, fingerprint=entry.fingerprint
            )
    for ref in entry.texts:
        for object_id in ref.about:
            yield put(mentions, text_id=ref.id, object_id=object_id)
    for event in entry.events:
        yield from everywhere.project(projection.service, entry, event)
        yield from projection.project(entry, event)


async def write(database: Database, batch: Batch) -> bool:
    """Unless the checkpoint has moved. Most delete no words, and take one statement."""
    start, last, rows, stale = batch
    database.changes += len(rows)
    gone = {change.row["id"] for change in rows if change.table is forgotten}
    about = {change.row["object_id"] for change in rows if change.table is mentions}
    if not (stale or gone):
        async with database.connect() as db:
            if not about or await _are_remembered(db, about, start):
                return await changes.write(db, rows, start, last.seq, last.id)
    async with database.transaction() as db:
        if await db.scalar(_POSITION.with_for_update()) != start:
            return False
        # And with them all that was derived from them.
        await db.execute(delete(words).where(among(words.c.id, stale)))
        await changes.write(db, rows, start, last.seq, last.id)
        # Whichever came first, the forgetting or the text that mentions what was forgotten.
        condemned = tables.condemned.where(among(forgotten.c.id, gone | about))
        await db.execute(delete(words).where(words.c.id.in_(condemned)))
        return True


async def _are_remembered(db: AsyncConnection, objects: set[str], start: int) -> bool:
    ((position, is_any_forgotten),) = await _ANY_FORGOTTEN(db, ids=" ".join(objects))
    return position >= start and not is_any_forgotten
