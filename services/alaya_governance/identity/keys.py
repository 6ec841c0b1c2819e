"""Serving keys."""

from sqlalchemy import select

from alaya.operations import identity as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya_governance.identity import roster
from alaya_governance.identity.projection import keys
from alaya_governance.rules import people as rules

routes = Routes()


@routes.serves(ops.ADD_KEY)
async def add(service: Service, call: Call, request: ops.AddKey) -> ops.Key:
    async def hold(at: Decision) -> ops.Key:
        held = await roster.key_of(at, at.actor.person)
        ended = select(keys.c.revoked).filter_by(person=at.actor.person, key=request.key)
        was_revoked = bool(await at.db.scalar(ended))
        reach = rules.reach_of(await roster.every_token(at), at.actor.person, at.now)
        added = rules.add_key(
            at.actor, call.limits, reach, held, request.key, was_revoked=was_revoked
        )
        roster.record(at, added)
        return ops.Key(person=at.actor.person, key=request.key)

    return await roster.decide(service, call, hold, ops.Key)


@routes.serves(ops.REVOKE_KEY)
async def revoke(service: Service, call: Call, request: ops.RevokeKey) -> ops.Key:
    async def end(at: Decision) -> ops.Key:
        person = request.person or at.actor.person
        reach = rules.reach_of(await roster.every_token(at), person, at.now)
        held = await roster.key_of(at, person)
        revoked = rules.revoke_key(at.actor, call.limits, reach, person, held)
        roster.record(at, [revoked])
        return ops.Key(person=person, key=revoked.key)

    return await roster.decide(service, call, end, ops.Key)
