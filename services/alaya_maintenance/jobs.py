"""The garden's work. Each job may run twice, and is recorded once."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import exists, select
from sqlalchemy.dialects.postgresql import insert

from alaya import ids
from alaya.access import ALAYA
from alaya.events.maintenance import Erased
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.jetstream import bus
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import among, condemned, mentions, todos
from alaya.runtime.texts import family
from alaya.runtime.todos import Todo
from alaya_maintenance.rules import sweeping
from alaya_maintenance.tables import erased, swept

_LATE = 1000  # Texts in one entry.
_UNERASED = condemned.where(~exists().where(erased.c.id == mentions.c.text_id))


def own_call(job: str) -> Call:
    return Call(operation=job, workspace=ids.SYSTEM, actor=ALAYA, command=job)


async def erase(service: Service, todo_id: str) -> None:
    """Erase every text about the forgotten objects, and only then say so."""
    async with service.reading(own_call("erase")) as at:
        row = (await at.db.execute(select(todos).where(todos.c.id == todo_id))).first()
        if row is None:
            return
        todo = Todo(*row)
        texts: dict[str, list[str]] = {id: [] for id in todo.data["objects"] or [todo.id]}
        about = _UNERASED.add_columns(mentions.c.object_id).where(
            among(mentions.c.object_id, texts)
        )
        for text_id, object_id in await at.db.execute(about.order_by(mentions.c.text_id)):
            texts[object_id].append(text_id)

    await service.texts.check_can_erase()
    await service.texts.erase({text for own in texts.values() for text in own})
    await service.texts.erase_earlier(todo.data["masked"])
    done = [Erased(object_id=id, texts=tuple(own)) for id, own in texts.items()]
    await service.record(todo, done)


async def _erase_late(service: Service, late: dict[str, str]) -> None:
    """It is recorded like any other erasure, so that a scrub follows."""

    async def record(at: Decision) -> Done:
        at.record(Erased(object_id=id, texts=(text,)) for text, id in late.items())
        return Done()

    await service.texts.check_can_erase()
    await service.texts.erase(late)
    call = own_call("sweep").model_copy(update={"command": ids.derive("late", *sorted(late))})
    await service.decide(call, record, Done)


async def erase_strays(service: Service, objects: Collection[str]) -> None:
    """An attempt that was cut short left its words with no entry, and the next one stored them
    again. They cannot wait for the sweep once those are forgotten."""
    async with service.reading(own_call("sweep")) as at:
        erased_texts = select(mentions.c.text_id).where(among(mentions.c.object_id, objects))
        families = set(map(family, await at.db.scalars(erased_texts)))
        position = await at.db.scalar(select(swept.c.seq)) or 0
    async for batch in service.texts.scan(position):
        if kin := {id for _, id, _ in batch if family(id) in families}:
            async with service.reading(own_call("sweep")) as at:
                known = select(mentions.c.text_id).where(among(mentions.c.text_id, kin))
                kin -= set(await at.db.scalars(known))
        if kin:
            await service.texts.check_can_erase()
            await service.texts.erase(kin)


async def sweep(service: Service, now: datetime | None = None) -> None:
    """Erase what a crash left with no entry, and what was written as its subject was forgotten."""
    async with service.reading(own_call("sweep")) as at:
        is_owed = exists().where(todos.c.kind == "erase")  # Then they may be its job's.
        unerased = _UNERASED.add_columns(mentions.c.object_id).where(~is_owed)
        late = {row.text_id: row.object_id for row in await at.db.execute(unerased.limit(_LATE))}
        position = await at.db.scalar(select(swept.c.seq)) or 0
    if late:
        await _erase_late(service, late)
    now = now or datetime.now(UTC)
    async for batch in service.texts.scan(position):
        stored = [sweeping.Stored(*text) for text in batch]
        if not (old := sweeping.settled(stored, now)):
            return
        # At the head, a text with no mention has no entry anywhere in the log.
        async with service.reading(own_call("sweep")) as at:
            known = select(mentions.c.text_id).where(among(mentions.c.text_id, (t.id for t in old)))
            mentioned = set(await at.db.scalars(known))
        if orphans := sweeping.orphans(old, mentioned):
            await service.texts.check_can_erase()
            await service.texts.erase(orphans)
        mark = insert(swept).values(id=bus.TEXT_STREAM, seq=old[-1].seq)
        async with service.database.engine.connect() as db:
            await db.execute(
                mark.on_conflict_do_update(index_elements=["id"], set_={"seq": old[-1].seq})
            )
        if len(old) < len(stored):
            return
