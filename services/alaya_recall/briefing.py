"""Serving `hook.briefing`, which a session starts with, and `hook.locks`."""

from sqlalchemy import func, select

from alaya import block, ids, sizes
from alaya.access import Viewer
from alaya.operations import context as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.visibility import visible
from alaya_recall.context import TOLD, challenge, for_agents, in_session, locks_of, version_of
from alaya_recall.objects import worded
from alaya_recall.rules import budget, passages, support
from alaya_recall.search import Search, Wanted
from alaya_recall.tables import deliveries, objects

_EVERYTHING = Wanted("", for_agents, 0, browsing=True)


async def brief(search: Search, call: Call, request: ops.Briefing) -> ops.Injected:
    async with search(in_session(call, request.session), _EVERYTHING) as done:
        at, viewer, locked = done.at, done.found.only.viewer, locks_of(done.found)
        told = set(
            () if request.afresh else await at.db.scalars(TOLD, {"session": at.call.session})
        )
        best = [one for one in support.best(done.found, request.max_memories) if one.id not in told]
        rows = await worded(at, viewer, (one.id for one in (*locked, *best)))
        rules = {
            one.id: block.line(one.id, rows[one.id].body["text"], challenge(rows[one.id]))
            for one in locked
            if one.id in rows
        }
        sound = [rows[one.id] for one in best if one.id in rows and not rows[one.id].challenger]
        lines = [block.line(row.id, passages.preview(row.body["text"], 0)) for row in sound]
        kept = budget.fitting(lines, request.max_chars, request.max_chars)
        notes = {sound[place].id: lines[place] for place in kept}
        remarks = await _changes(at, viewer)
        delivery_id = done.deliver("briefing", list(notes), list(rules), afresh=request.afresh)
    text = block.of(list(rules.values()), list(notes.values()), *remarks)
    return ops.Injected(
        block=text,
        object_ids=[*rules, *notes],
        delivery_id=delivery_id,
        token_estimate=sizes.tokens(text),
        warnings=done.warnings,
        empty_reason=None if text else "This workspace has no memory yet.",
        locks_version=version_of(locked),
    )


async def _changes(at: Reading, viewer: Viewer) -> list[str]:
    """Only counts and ids: what was withdrawn must not be read again."""
    earlier = select(func.max(deliveries.c.time)).where(
        deliveries.c.workspace == at.workspace,
        deliveries.c.agent == at.actor.name,
        deliveries.c.via == "briefing",
        deliveries.c.session != at.call.session,
    )
    since, seen = await at.db.scalar(earlier), visible(objects, at.workspace, viewer)
    recent = objects.c.decided_at > since if since else objects.c.standing != "retired"
    changed = select(objects.c.standing).where(seen, objects.c.vouched, recent)
    counted = changed.add_columns(func.count()).group_by(objects.c.standing)
    counts = {row[0]: row[1] for row in await at.db.execute(counted)}
    if not counts and not since:
        return []
    retired = changed.with_only_columns(objects.c.id).where(objects.c.standing == "retired")
    withdrawn = await at.db.scalars(retired.order_by(objects.c.decided_at.desc()))
    added, locked = counts.get("active", 0), counts.get("locked", 0)
    return [support.changes(added, locked, list(map(ids.short, withdrawn)), is_first=not since)]


async def locks(search: Search, call: Call) -> ops.Locks:
    async with search(call, _EVERYTHING) as done:
        locked = locks_of(done.found)
        rows = await worded(done.at, done.found.only.viewer, (one.id for one in locked))
    return ops.Locks(
        locks=[
            ops.Lock(object_id=one.id, text=rows[one.id].body["text"])
            for one in locked
            if one.id in rows
        ],
        version=version_of(locked),
    )
