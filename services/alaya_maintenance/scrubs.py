"""Beginning and ending a scrub. One runs at a time, and the next takes all that has come since."""

from collections.abc import Callable, Collection

from sqlalchemy import and_, exists, func, select

from alaya import ids
from alaya.events.privacy import SCRUBBED, ScrubBegan, ScrubEnded
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import todos
from alaya.runtime.todos import Todo
from alaya_maintenance import wal
from alaya_maintenance.jobs import erase_strays, own_call
from alaya_maintenance.tables import parts, scrubs

# Removes the local copies of these objects, and says whether there was a home to clear.
ClearHome = Callable[[Collection[str]], bool]

_MOST = 10_000  # Entries in one scrub, so that its own fits in one message.


async def begin(service: Service, todo: Todo) -> None:
    async def decide(at: Decision) -> Done:
        if not await at.db.scalar(select(exists().where(scrubs.c.ended_at.is_(None)))):
            await _begin_next(at)
        return Done()

    call = todo.call().model_copy(update={"workspace": ids.SYSTEM})
    await service.decide(call, decide, Done, cause=todo.cause)


async def _begin_next(at: Decision) -> None:
    waiting = select(todos.c.id).where(todos.c.kind == "begin_scrub").order_by(todos.c.seq)
    if entries := tuple(await at.db.scalars(waiting.limit(_MOST))):
        at.events.append(ScrubBegan(scrub_id=at.new_id("scrub"), entries=entries))


async def may_end(at: Reading, id: str) -> bool:
    has_all = and_(*(scrubs.c[service] for service in SCRUBBED), scrubs.c.ended_at.is_(None))
    return bool(await at.db.scalar(select(has_all).where(scrubs.c.id == id)))


async def end(service: Service, id: str, *, clear_home: ClearHome) -> None:
    """The old tables are gone, so this leaves nothing that a later write could copy."""
    call = own_call("end_scrub").model_copy(update={"command": ids.derive("end_scrub", id)})
    async with service.reading(call) as at:
        if not await may_end(at, id):
            return
        objects = set(
            await at.db.scalars(select(func.unnest(parts.c.objects)).where(parts.c.scrub == id))
        )
    await erase_strays(service, objects)
    home, gaps = clear_home(objects), await wal.clear(service.database)

    async def record(at: Decision) -> Done:
        at.events.append(ScrubEnded(scrub_id=id, gaps=gaps, home=home))
        await _begin_next(at)
        return Done()

    await service.decide(call, record, Done)
