"""Serving `erasure.preview`: the plan that `forget` would follow, as far as the caller may see."""

from collections.abc import Iterable

from sqlalchemy import select

from alaya.operations import erasure as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among, mentions
from alaya.runtime.visibility import viewer_of, visible
from alaya_governance import tables, writings
from alaya_governance.erasure import copies, selecting
from alaya_governance.erasure.forgetting import LISTED
from alaya_governance.erasure.provenance import Plan
from alaya_governance.lookup import Lookup
from alaya_governance.rules import erasing
from alaya_governance.tables import objects

routes = Routes()

_QUOTED = 200  # Characters.
_FEW = 100  # Texts. Each is compared with every entry's, so for more it is quicker to read all.


@routes.serves(ops.PREVIEW)
async def preview(service: Service, call: Call, request: ops.PreviewErasure) -> ops.ErasurePreview:
    authority, needs_review = erasing.authority(call.actor, request), False
    if request.object_id:
        async with service.reading(call) as at:
            lookup = await Lookup.open(at)
            id = (await lookup.memory(request.object_id)).id
            plan = await copies.plan_for(at, lookup, id)
            if needs_review := id in plan.waiting:
                plan = await copies.plan_for(at, lookup, id, is_approved=True)
    elif request.everyone:  # Or an admin could read others' turns by guessing, and leave no trace.
        plan = await selecting.widely(service, call, request.model_copy(update={"everyone": False}))
    else:
        plan = await selecting.widely(service, call, request)
    if authority:
        plan.going, plan.waiting = plan.going | plan.waiting, {}
    seen = [id for id in plan.going if plan.rows[id].seen]
    async with service.reading(call) as at:
        texts = await _countable(at, plan)
    return ops.ErasurePreview(
        needs_review=needs_review,
        going=await _listed(service, plan, seen),
        total=len(seen),
        hidden=sum(map(plan.counts, plan.going)) - len(seen),
        texts=len(texts.difference(plan.rows[id].words for id in plan.going)),
        waiting=await _listed(service, plan, plan.waiting),
        total_waiting=len(plan.waiting),
        kept=await _listed(service, plan, sorted(plan.kept)),
    )


async def _countable(at: Reading, plan: Plan) -> set[str]:
    """The texts that go, less those that are another person's or are about something hidden."""
    own = [] if plan.is_admins else [tables.writings.c.person == at.actor.person]
    texts = plan.texts | await plan.texts_about(at.db)
    if len(texts) <= _FEW:
        own.append(tables.writings.c.texts.overlap(sorted(texts)))
    texts.intersection_update(await at.db.scalars(writings.held(at, *own)))
    if plan.is_admins:
        return texts
    hidden = select(mentions.c.text_id).join(objects, objects.c.id == mentions.c.object_id)
    is_seen = visible(objects, at.workspace, await viewer_of(at))
    return texts.difference(
        await at.db.scalars(hidden.where(among(mentions.c.text_id, texts), ~is_seen))
    )


async def _listed(service: Service, plan: Plan, some: Iterable[str]) -> list[ops.Affected]:
    """Memories first: they are what would be missed."""
    rows = sorted((plan.rows[id] for id in some), key=lambda row: not row.dimension)[:LISTED]
    bodies = await service.texts.read([row.words for row in rows if row.words])
    targets = plan.going | plan.waiting
    return [
        ops.Affected(
            object_id=row.id,
            standing=row.standing,
            text=(bodies.get(row.words, {}).get("text") or "")[:_QUOTED],
            tie=targets[row.id].tie if row.id in targets else None,
        )
        for row in rows
    ]
