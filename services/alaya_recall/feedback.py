"""Serving receipts, feedback and session overrides. Only the first two change weights."""

from typing import Any

from sqlalchemy import Row, exists, select

from alaya import ids
from alaya.errors import Forbidden, Refused
from alaya.events.recall import FeedbackGiven, OverrideApplied, ReceiptGiven
from alaya.operations import recall as ops
from alaya.operations.objects import Belief
from alaya.operations.scopes import read_only
from alaya.operations.trust import FEEDBACK, FeedbackNoted, GiveFeedback
from alaya.runtime.decision import Decision
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya.runtime.visibility import in_quarantine
from alaya_recall.answers import excerpts
from alaya_recall.objects import find_own
from alaya_recall.rules import receipts, trust
from alaya_recall.tables import deliveries, objects, uses, verdicts

routes = Routes()


@routes.command(ops.REPORT_USAGE)
async def report_usage(at: Decision, request: ops.ReportUsage) -> ops.Recorded:
    named = select(deliveries).where(
        deliveries.c.workspace == at.workspace,
        deliveries.c.person == at.actor.person,
        starts_with(deliveries.c.id, request.delivery_id),
    )
    if len(request.delivery_id.strip()) < ids.LENGTH:  # A guess finds nobody else's.
        named = named.where(deliveries.c.agent == at.actor.name)
    delivery = await one(at.db, named, "delivery", request.delivery_id)
    if delivery.agent != at.actor.name:
        raise Forbidden(
            "That delivery was made to somebody else.",
            hint="Report on the delivery_id of your own soul_recall.",
            code="NEEDS_CONTEXT",
        )
    handed = [*delivery.objects, *delivery.borrowed]
    whole = receipts.read(
        handed,
        request.usage_state,
        request.used_object_ids,
        [(given.object_id, given.usage_status) for given in request.delivered_objects],
    )
    receipt = whole.without(delivery.borrowed)
    if whole.used and not receipt.used and not receipt.skipped:
        raise read_only(whole.used[0])
    anchors = [
        (receipts.delivered_id(handed, anchor.object_id), anchor.anchor_role)
        for anchor in request.per_anchor_usage
    ]
    # An object counts once for each delivery, however often it is reported.
    counted = exists().where(uses.c.delivery_id == delivery.id, uses.c.object_id == objects.c.id)
    new = select(*objects.c["id", "uses", "presence"]).where(among(objects.c.id, receipt.used))
    rows = () if await _is_held(at) else (await at.db.execute(new.where(~counted))).all()
    # A briefing answers no query, and the past does not teach the present.
    is_a_search = delivery.via != "briefing" and not delivery.as_of
    results = delivery.objects[: delivery.details["results"] * is_a_search]
    passed = [id for id in results[: receipts.READ] if id not in receipt.used]
    is_telling = bool(receipt.used or receipt.skipped) and not delivery.usage
    at.events.append(
        ReceiptGiven(
            delivery_id=delivery.id,
            usage=request.usage_state,
            used=receipt.used,
            skipped=receipt.skipped,
            anchors=tuple(anchor for anchor in anchors if anchor[0] in delivery.objects),
            uses={row.id: row.uses + 1 for row in rows},
            woken=tuple(row.id for row in rows if row.presence != "hot"),
            lead=delivery.details["lead"] or results[0] if results else None,
            passed=tuple(passed) if is_telling else (),
            text=at.note([delivery.id, *handed], reason=request.reason),
        )
    )
    if request.turn_index is not None and request.turn_digest:
        said = [(one.role, one.content_excerpt) for one in request.turn_digest.last_messages]
        await excerpts.offer(at, said, request.turn_index, about=handed)
    return ops.Recorded(
        delivery_id=delivery.id, ignored=[id for id in whole.used if id in delivery.borrowed]
    )


async def _is_held(at: Decision) -> bool:
    """What a quarantined agent says is recorded, and moves no weight."""
    return await in_quarantine(at, at.workspace, at.actor.name)


async def _live(at: Decision, given: str, hint: str) -> Row[Any]:
    row = await find_own(at, given)
    if row.standing == "retired":
        said = f"Memory {ids.short(row.id)} was retired, so recall no longer returns it."
        raise Refused(said, hint=hint, code="RETIRED")
    return row


@routes.command(FEEDBACK)
async def give_feedback(at: Decision, request: GiveFeedback) -> FeedbackNoted:
    row = await _live(at, request.object_id, "Give feedback on what replaced it, if anything did.")
    # An agent in a loop would otherwise crown a memory, or take it from the team, by itself.
    voices = {"used": at.call.session or "", "harmful": at.actor.name}
    voice = at.call.command if at.actor.is_person else voices[request.verdict]
    id = ids.derive(voice, row.id, request.verdict)
    is_repeat = await at.db.scalar(select(exists().where(verdicts.c.id == id)))
    is_held = await _is_held(at)
    counts = not (is_repeat or is_held) and row.standing != "locked"
    used = row.uses + (counts and request.verdict == "used")
    harms = row.harms + (counts and request.verdict == "harmful")
    if not is_repeat:
        at.events.append(
            FeedbackGiven(
                feedback_id=id,
                object_id=row.id,
                verdict=request.verdict,
                uses=used,
                harms=harms,
                woken=(row.id,)
                * (request.verdict == "used" and row.presence != "hot" and not is_held),
                text=at.note([row.id], reason=request.reason),
            )
        )
    belief = trust.belief(row.confidence, used, harms, row.standing)
    unmoved: Any = "locked" if row.standing == "locked" else "repeated"
    return FeedbackNoted(
        object_id=row.id,
        verdict=request.verdict,
        effect="counted" if counts else "held" if is_held else unmoved,
        confidence=belief.mean,
        belief=Belief(**belief._asdict()),
    )


@routes.command(ops.APPLY_OVERRIDE)
async def apply_override(at: Decision, request: ops.ApplyOverride) -> ops.Overridden:
    hint = "There is nothing to override. Use `remember` to state what holds now."
    row = await _live(at, request.target_object, hint)
    override_id = at.new_id("override")
    at.events.append(
        OverrideApplied(
            override_id=override_id,
            object_id=row.id,
            text=at.write({"text": request.correction}, about=[row.id]).id,
            priority=request.priority,
            expires=at.now + receipts.OVERRIDE_LIFE,
        )
    )
    return ops.Overridden(override_id=override_id)
