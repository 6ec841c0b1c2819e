"""Counting what one token has left waiting."""

from sqlalchemy import func, select

from alaya.operations.backlog import BACKLOG, Backlog, Count
from alaya.runtime.calls import Call
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import todos
from alaya_governance.tables import items

routes = Routes()

_PATIENCE = 0.2  # A write is waiting for this, and a count that is a little behind will do.


@routes.serves(BACKLOG)
async def count(service: Service, call: Call, _: Count) -> Backlog:
    name = call.actor.name
    work = select(func.count()).where(
        todos.c.workspace == call.workspace, todos.c.data["actor"]["name"].astext == name
    )
    waiting = select(func.count()).where(
        items.c.workspace == call.workspace, items.c.verdict.is_(None), items.c.author == name
    )
    counts = (work.where(~todos.c.bulk), work.where(todos.c.bulk), waiting)
    async with service.projector.at_head(_PATIENCE) as (db, _fresh):
        row = (await db.execute(select(*(one.scalar_subquery() for one in counts)))).one()
    return Backlog(signals=row[0], items=row[1] + row[2])
