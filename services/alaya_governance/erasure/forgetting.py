"""Serving `forget`."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from sqlalchemy import select

from alaya import ids
from alaya.batching import batched
from alaya.events import Event
from alaya.events.governance import Forgotten
from alaya.operations import erasure as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among, forgotten
from alaya.runtime.texts import Texts
from alaya.signing.words import strings
from alaya_governance import writings
from alaya_governance.erasure import copies, selecting
from alaya_governance.erasure.provenance import Plan, drawn_from
from alaya_governance.lookup import Lookup
from alaya_governance.review import capsules
from alaya_governance.rules import erasing, queue, statements
from alaya_governance.rules.erasing import Target
from alaya_governance.tables import objects

routes = Routes()

AT_ONCE = 250  # Objects in one entry. Overwriting their texts is one job, of some seconds.
LISTED = 50  # In each list of a reply.


@routes.serves(ops.FORGET)
async def forget(service: Service, call: Call, request: ops.Forget) -> ops.Forgot:
    """By an id, it is one decision. Otherwise it is several, and if it is cut short, asking again
    finishes it: what was named goes last."""
    erasing.authority(call.actor, request)
    if request.object_id:
        return await service.decide(call, partial(_forget_one, request), ops.Forgot)
    plan = await selecting.widely(service, call, request)
    async with service.reading(call) as at:
        targets = (await _targets(at, plan))[::-1]
    is_kept = not await _betrays(service.texts, request, plan)
    counts, masked = Counter[str](), set[str]()
    for some in batched(targets, AT_ONCE):
        step = call.model_copy(update={"command": ids.derive(call.command, *(t.id for t in some))})
        reason = request.reason if is_kept else None
        done = await service.decide(
            step, partial(_step, some, plan, call.command, reason), ops.Forgot
        )
        counts.update(forgotten=done.forgotten, waiting=done.waiting)
        masked.update(done.masked)
    return ops.Forgot(
        erasure_id=call.command if counts["forgotten"] else None,
        forgotten=counts["forgotten"],
        waiting=counts["waiting"],
        kept=sorted(plan.kept)[:LISTED],
        reason_kept=is_kept if request.reason else None,
        masked=sorted(masked),
    )


async def _betrays(store: Texts, request: ops.Forget, plan: Plan) -> bool:
    if not (reason := request.reason):
        return False
    # Not what is hidden: whether the reason is kept would tell what that says.
    named = (plan.rows[id].words for id in (*plan.going, *plan.waiting) if plan.rows[id].seen)
    async for _, record in writings.records(store, list(filter(None, named))):
        said = (one for name, one in strings(record["words"]) if name in ("text", "tags"))
        if erasing.betrays(reason, said):
            return True
    return erasing.betrays(reason, [request.phrase or ""])


async def _forget_one(request: ops.Forget, at: Decision) -> ops.Forgot:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.object_id or "")
    await capsules.check_not_quoted(at, memory)
    plan = await copies.plan_for(at, lookup, memory.id)
    is_kept = not await _betrays(at.store, request, plan)
    # Unless it repeats them, it is about the request, and so outlasts the words.
    reason = at.note([at.new_id("item") if is_kept else memory.id], reason=request.reason)
    reply = ops.Forgot(
        object_id=memory.id, standing="retired", reason_kept=is_kept if request.reason else None
    )
    if memory.id not in plan.going:
        state = await lookup.state([memory.id])
        outcome = statements.change_standing(
            state, lookup.act, memory, "erasure", reason, way=queue.ask
        )
        at.record(outcome.events)
        waits = {"review_id": outcome.waiting, "waiting": int(bool(outcome.waiting))}
        return reply.model_copy(update={"standing": memory.standing, **waits})
    at.record(await _events(at, lookup, await _targets(at, plan), plan, at.call.command, reason))
    return reply.model_copy(
        update={
            "erasure_id": at.call.command,
            "forgotten": _forgotten(plan, at.events),
            "waiting": len(plan.waiting),
            "kept": sorted(plan.kept)[:LISTED],
        }
    )


async def along_with(at: Decision, lookup: Lookup, id: str) -> list[Event]:
    """What else goes, once a reviewer has accepted the erasure of this."""
    plan = await copies.plan_for(at, lookup, id, is_approved=True)
    others = [target for target in await _targets(at, plan) if target.id != id]
    return await _events(at, lookup, others, plan, at.call.command, None)


async def _targets(at: Reading, plan: Plan) -> list[Target]:
    loose = plan.texts.difference(await plan.texts_about(at.db) if plan.texts else ())
    texts = [Target(id, "named", erasing.PROVENANCE) for id in sorted(loose)]
    return [*plan.going.values(), *plan.waiting.values(), *texts]


async def _step(
    some: list[Target], plan: Plan, erasure: str, reason: str | None, at: Decision
) -> ops.Forgot:
    note = at.note([erasure], reason=reason)
    some = [*some, *await _drawn_since(at, plan, some)]
    at.record(await _events(at, await Lookup.open(at), some, plan, erasure, note))
    waiting = sum(target.id in plan.waiting for target in some)
    return ops.Forgot(forgotten=_forgotten(plan, at.events), waiting=waiting)


async def _drawn_since(at: Reading, plan: Plan, some: list[Target]) -> list[Target]:
    """A long import is still being read while the plan is made."""
    turns = [target.id for target in some if target.id in plan.going]
    turns = [id for id in turns if not plan.rows[id].dimension]
    drawn = await at.db.scalars(select(objects.c.id).where(drawn_from(turns), ~objects.c.vouched))
    known = (plan.going, plan.waiting, plan.weighed)
    return [
        Target(id, "drawn", erasing.PROVENANCE) for id in drawn if all(id not in s for s in known)
    ]


async def _events(
    at: Decision, lookup: Lookup, some: list[Target], plan: Plan, erasure: str, reason: str | None
) -> list[Event]:
    known = select(forgotten.c.id).where(among(forgotten.c.id, (target.id for target in some)))
    gone = set(await at.db.scalars(known))
    some = [target for target in some if target.id not in gone]
    for target in some:
        if target.id in plan.texts:
            at.link(target.id, about=[target.id])
    state = await lookup.state(target.id for target in some)
    return erasing.erase(state, lookup.act, some, erasure, reason)


def _forgotten(plan: Plan, events: Iterable[Event]) -> int:
    return sum(isinstance(one, Forgotten) and plan.counts(one.object_id) for one in events)
