"""Serving `soul.resolve`."""

from typing import Any

from sqlalchemy import Row, select

from alaya import ids
from alaya.errors import Forbidden, Invalid, NotFound
from alaya.events.governance import DeliveryResolved, MemoryActivated
from alaya.operations import resolutions as ops
from alaya.operations.scopes import read_only
from alaya.places import Place
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya_governance.lookup import Lookup
from alaya_governance.rules import queue, resolutions, statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Memory
from alaya_governance.statements import stating
from alaya_governance.tables import deliveries

routes = Routes()


async def find_delivery(at: Reading, given: str) -> Row[Any]:
    """The caller's own delivery, from this session and workspace."""
    try:
        query = select(deliveries).where(starts_with(deliveries.c.id, given))
        is_near = deliveries.c.workspace == at.workspace
        is_own = (deliveries.c.agent == at.actor.name) & (at.call.only is None)
        query = query.where(deliveries.c.person == at.actor.person, is_near | is_own)
        if len(given.strip()) < ids.LENGTH:  # Or trying short ids would count other agents'.
            query = query.where(deliveries.c.agent == at.actor.name)
        row = await one(at.db, query, "delivery", given)
    except NotFound as error:
        raise NotFound(error.message, hint=_USE_YOURS, code=Invalid.code) from None
    if (row.workspace, row.agent, row.session) != (at.workspace, at.actor.name, at.call.session):
        raise Forbidden(
            "That delivery was made to another agent, session or workspace.",
            hint=_USE_YOURS,
            code="NEEDS_CONTEXT",
        )
    return row


_USE_YOURS = "Use the delivery_id of a soul_recall that you made in this session."


@routes.command(ops.RESOLVE)
async def resolve(at: Decision, request: ops.Resolve) -> ops.Resolved:
    delivery = await find_delivery(at, request.delivery_id)
    named = request.target_object_id.strip().lower()
    for id in delivery.borrowed:
        if ids.is_prefix(named) and id.startswith(named):
            raise read_only(id)
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.target_object_id)
    if memory.id not in delivery.objects:
        raise Invalid(
            f"Delivery {ids.short(delivery.id)} did not include {memory.name}.",
            hint="Recall it first, and resolve it with that delivery's id.",
        )
    state, act = await lookup.state([memory.id]), lookup.act
    reason = at.note([memory.id], reason=request.reason, policy=request.policy)
    match request.resolution:
        case "confirm":
            ruling = resolutions.confirm(state, act, memory)
        case "reject":
            ruling = resolutions.reject(state, act, memory, reason)
        case "correct":
            ruling = await _correct(at, lookup, memory, request.correction or "")
        case "stale":
            ruling = resolutions.stale(state, act, memory, reason)
        case "defer":
            ruling = resolutions.defer(state, act, memory, request.defer_until or at.now, reason)
        case "not_relevant":
            ruling = resolutions.not_relevant()
    resolved = DeliveryResolved(
        delivery_id=delivery.id,
        object_id=memory.id,
        resolution=request.resolution,
        classification=request.policy_classification,
        text=reason,
    )
    at.record([resolved, *ruling.outcome.events])
    activated = any(isinstance(event, MemoryActivated) for event in at.events)
    return ops.Resolved(
        target_object_id=memory.id,
        resolution=request.resolution,
        status=ruling.status,
        audit_event_type=f"soul.resolution.{request.resolution}_applied",
        audit_event_id=at.call.command,
        obligation_id=ruling.outcome.waiting if ruling.status == "deferred" else None,
        activated_claim_id=memory.id if activated else None,
        review_id=ruling.outcome.waiting,
    )


async def _correct(at: Decision, lookup: Lookup, memory: Memory, text: str) -> resolutions.Ruling:
    """The correction is kept as a draft that replaces the memory if it is accepted."""
    old, place = None, Place()
    if memory.standing != "evidence":
        statements.check_live(memory)
        old, place = memory, (await lookup.placed([memory.id]))[memory.id].place
    said = stating.Statement(
        text,
        memory.dimension or "fact",
        place,
        memory.sensitivity,
        "corrected",
        replaces=old,
        way=queue.ask,
        validity=memory.validity,
    )
    reply = await stating.say(at, lookup, said)
    return resolutions.Ruling("applied", Outcome(waiting=reply.review_id))
