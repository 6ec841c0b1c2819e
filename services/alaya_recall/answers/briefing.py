"""Serving `hook.briefing`, which a session starts with, and `hook.locks`."""

from dataclasses import replace

from sqlalchemy import func, select

from alaya import block, ids
from alaya.access import Viewer
from alaya.operations import context as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.visibility import visible
from alaya_recall.answers import caveats, context, corrections
from alaya_recall.answers.context import TOLD, for_agents
from alaya_recall.objects import worded
from alaya_recall.rules import budget, passages, support
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.tables import deliveries, objects

_EVERYTHING = Wanted("", for_agents, 0, browsing=True)


async def brief(search: Search, call: Call, request: ops.Briefing) -> ops.Injected:
    wanted = replace(_EVERYTHING, only=context.at_place(request.path, request.walk))
    async with search(context.in_session(call, request.session), wanted) as done:
        at, found, viewer = done.at, done.found, done.found.only.viewer
        locked = found.corpus.binding(found.only, locks_only=True)
        told = set(
            () if request.afresh else await at.db.scalars(TOLD, {"session": at.call.session})
        )
        # A lock that is overridden somewhere is only half of the rule.
        exceptions = (one for lock in locked for one in caveats.exceptions(done, lock))
        supported = support.best(found, request.max_memories, done.disputes)
        active = {one.id: one for one in (*exceptions, *supported) if one.kind.standing == "active"}
        best = [one for one in list(active.values())[: request.max_memories] if one.id not in told]
        rows = await worded(at, found.only, (one.id for one in (*locked, *best)))
        rules = context.rule_lines(done, locked, rows)
        sound = [(one, row) for one in best if (row := rows.get(one.id)) and not row.challenger]
        lines = [
            block.line(
                one.id,
                done.quoted(row, passages.preview(row.body["text"], 0)),
                caveats.in_block(done, one, row),
            )
            for one, row in sound
        ]
        kept = budget.fitting(lines, request.max_chars, request.max_chars)
        notes = {sound[place][0].id: lines[place] for place in kept}
        remarks, news = await _changes(at, viewer), await done.corrections()
        delivery_id = done.deliver(
            "briefing", list(notes), list(rules), afresh=request.afresh, told=news
        )
    text = block.of(
        list(rules.values()), list(notes.values()), *remarks, corrections=corrections.lines(news)
    )
    return done.injected(
        text,
        [*rules, *notes],
        delivery_id,
        "This workspace has no memory yet.",
        locks_version=context.locks_version(found),
        corrections=news,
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
    changed = select(objects.c.standing).where(
        seen, objects.c.vouched, recent, ~objects.c.quarantined
    )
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
        locked = done.found.corpus.binding(done.found.only, locks_only=True)
        rows = await worded(done.at, done.found.only, (one.id for one in locked))
    return ops.Locks(
        locks=[
            ops.Lock(
                object_id=one.id,
                text=rows[one.id].body["text"],
                caveat=caveats.of_place(done, one),
                valid_until=one.kind.valid_until,
            )
            for one in locked
            if one.id in rows
        ],
        version=context.locks_version(done.found),
    )
