"""Serving `garden.expire`: what governance does every hour, for one workspace and at any time."""

from sqlalchemy import select

from alaya.operations import garden as ops
from alaya.runtime.calls import Call
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among
from alaya.steps import Steps
from alaya_governance.erasure import retention
from alaya_governance.lookup import Lookup
from alaya_governance.review import expiry
from alaya_governance.tables import objects

routes = Routes()
_UNDECIDED = "Nobody decided it in time."


@routes.serves(ops.EXPIRE)
async def expire(service: Service, call: Call, request: ops.Expire) -> ops.Pass:
    now, here = request.time_for(call.actor, service.settings.now()), call.workspace
    async with service.reading(call) as at:
        items = (await expiry.lapsed(at, now))[here]
        lookup = await Lookup.open(at)
        # Ending a team's lock early takes its quorum, and not one admin's clock.
        lock_time = min(now, at.now) if lookup.viewer.policy == "team" else now
        over = expiry.ended(lock_time, objects.c.id).where(objects.c.workspace == here)
        locks = (await at.db.scalars(over)).all()
        turns = (await retention.expired(at, now))[here]
        found = [
            *(
                (f"expire {row.kind}", [row.object_id, *filter(None, [row.other_id])], _UNDECIDED)
                for row in items
            ),
            *(("end lock", [id], "Its period is over.") for id in locks),
            *(("forget turn", [id], "It is as old as the privacy terms allow.") for id in turns),
        ]
        named = lookup.objects.where(
            among(objects.c.id, {id for _, some, _ in found for id in some})
        )
        seen = set(await at.db.scalars(select(named.subquery().c.id)))
    if not request.dry_run:
        await expiry.close(service, here, items, now)
        await expiry.unlock(service, here, lock_time)
        await retention.forget(service, here, turns)
    steps = Steps()
    steps.add(
        ops.Step(role="janitor", action=action, object_ids=some, why=why)
        for action, some, why in found
        if seen.issuperset(some)
    )
    return steps.reply(now, dry_run=request.dry_run)
