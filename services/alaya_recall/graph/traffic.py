"""Serving `deliveries`: who was given which memories, with no words, so that it can be polled."""

from sqlalchemy import select

from alaya.operations import mapping as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.visibility import viewer_of
from alaya_recall import relations
from alaya_recall.history.deliveries import has_something_seen
from alaya_recall.history.events import overseen
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries

routes = Routes()


@routes.query(ops.DELIVERIES)
async def list_deliveries(at: Reading, request: ops.ListDeliveries) -> ops.Deliveries:
    only, its = Filter(await viewer_of(at)), deliveries.c
    query = select(its.id, its.agent, its.time, its.objects).where(
        its.workspace == at.workspace, overseen(only, its.person), has_something_seen(at, only)
    )
    if request.until:
        query = query.where(its.time <= request.until)
    latest = query.order_by(its.time.desc(), its.seq.desc()).limit(request.limit)
    rows = (await at.db.execute(latest)).all()
    seen = await relations.visible_among(at, only, (id for row in rows for id in row.objects))
    return ops.Deliveries(
        deliveries=[
            ops.Handed(
                delivery_id=id,
                agent=agent,
                time=time,
                object_ids=[one for one in dict.fromkeys(given) if one in seen],
            )
            for id, agent, time, given in rows
        ]
    )
