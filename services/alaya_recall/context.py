"""Serving `context`: every lock once, a few memories that bear on the prompt, or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, bindparam, func, select

from alaya import block, ids, sizes
from alaya.access import Viewer
from alaya.operations.context import Context, Injected
from alaya.runtime.calls import Call
from alaya_recall import explanations
from alaya_recall.objects import worded
from alaya_recall.rules import budget, gate, passages, reasons
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Ranked
from alaya_recall.search import Search, Searched, Wanted
from alaya_recall.tables import AFRESH, given, objects

_SESSION = given.c.session == bindparam("session")
_AFRESH = select(func.max(given.c.seq)).where(_SESSION, given.c.object_id == AFRESH).correlate(None)
TOLD = (
    select(given.c.object_id)
    .join(objects, objects.c.id == given.c.object_id)
    .where(_SESSION, given.c.seq > objects.c.restated)
    .where(given.c.seq >= func.coalesce(_AFRESH.scalar_subquery(), 0))
)
_SILENT = "Nothing fits the prompt well enough to be given unasked."
_REPEATED = "This session has been given it already."


def for_agents(viewer: Viewer) -> Filter:
    """Whoever asks, it is for an agent to read, so nothing private goes in."""
    return Filter(Viewer(replace(viewer.actor, role="agent"), viewer.policy), governed_only=True)


def in_session(call: Call, name: str | None) -> Call:
    session = ids.of_session(call.actor.name, call.workspace, name) if name else call.session
    return call.model_copy(update={"session": session})


def locks_of(found: Matches) -> list[Item]:
    return [one for one in found.corpus.binding(found.only) if one.kind.standing == "locked"]


def version_of(locks: Sequence[Item]) -> str:
    return ids.derive(*(one.text for one in locks))


def challenge(row: Row[Any]) -> str:
    return f"a correction waits for review: {ids.short(row.challenger)}" if row.challenger else ""


async def inject(search: Search, call: Call, request: Context) -> Injected:
    call = in_session(call, request.session)
    is_named = call.session != ids.of_session(call.actor.name, call.workspace, "")
    wanted = Wanted(request.prompt, for_agents, request.max_memories, why_not=request.why_not)
    async with search(call, wanted) as done:
        at, found, ranked = done.at, done.found, done.ranked
        is_open = gate.opens(found, ranked, done.meant)
        objections = {
            one.item.id: gate.objection(one, ranked[0]) if is_open else _SILENT for one in ranked
        }
        fitting = [one for one in ranked if not objections[one.item.id]]
        remembers = is_named and not request.afresh
        told = set(await at.db.scalars(TOLD, {"session": call.session}) if remembers else ())

        # A lock comes with a session's first context, and again whenever it bears on the prompt.
        locks = {one.item.id: one for one in fitting if one.item.kind.standing == "locked"}
        binding = locks_of(found)
        bearing = [id for id in locks if not (request.locks_once and id in told)]
        rule_ids = list(dict.fromkeys([*bearing, *(o.id for o in binding if o.id not in told)]))
        # Cut before the repeats are dropped, or worse memories would move up to fill their places.
        leading = [one for one in fitting if one.item.id not in locks][: request.max_memories]
        fresh = [one for one in leading if one.item.id not in told]
        rows = await worded(at, found.only.viewer, [*rule_ids, *(one.item.id for one in fresh)])
        disputes = {one.item.id: _naming("disputed by", one.conflicts) for one in ranked}
        rules = {
            id: block.line(id, rows[id].body["text"], disputes.get(id) or challenge(rows[id]))
            for id in rule_ids
            if id in rows
        }
        notes = _notes(done, request, [one for one in fresh if one.item.id in rows], rows)
        miss = reasons.miss(found, fitting, len(notes) or len(locks) or len(leading) - len(fresh))
        delivery_id = done.deliver("context", list(notes), list(rules), miss, afresh=request.afresh)
    text = block.of(list(rules.values()), list(notes.values()))
    hurdles = {id: ("gate", why) for id, why in objections.items() if why}
    hurdles |= dict.fromkeys(told & {one.item.id for one in leading}, ("session", _REPEATED))
    hurdles |= {one.id: ("session", _REPEATED) for one in binding if one.id in told}
    return Injected(
        block=text,
        object_ids=[*rules, *notes],
        delivery_id=delivery_id,
        token_estimate=sizes.tokens(text),
        warnings=done.warnings,
        empty_reason=None if text else _why_empty(done, bool(fitting), bool(leading and not fresh)),
        left_out=explanations.left_out(
            done, [*rules, *notes], [one.item.id for one in leading], hurdles
        ),
        locks_version=version_of(binding),
    )


def _naming(relation: str, others: Sequence[str]) -> str:
    return f"{relation} {', '.join(map(ids.short, others[:3]))}" if others else ""


def _notes(
    done: Searched, request: Context, chosen: list[Ranked], rows: Mapping[str, Row[Any]]
) -> dict[str, str]:
    lines = []
    for one in chosen:
        correction = done.overrides.get(one.item.id)
        text = correction.said if correction else rows[one.item.id].body["text"]
        # The session may have been told the older one, which is not sent again.
        replaces = [
            o.item.id for o in done.ranked if one.item.id in o.replaced_by and o not in chosen
        ]
        caveats = (
            "corrected for this session" * bool(correction),
            _naming("disputed by", one.conflicts),
            _naming("may be replaced by", one.replaced_by),
            _naming("older than", one.older_than),
            _naming("may replace", replaces),
            challenge(rows[one.item.id]),
            "reported as harmful" * (one.item.harms > one.item.uses),
            "open goal" * one.item.kind.is_open_goal,
        )
        caveat = "; ".join(filter(None, caveats))
        preview = passages.preview(text, 0 if correction else one.passage)
        lines.append(block.line(one.item.id, preview, caveat))
    room = (request.max_tokens - sizes.tokens(block.FRAME), request.max_chars - len(block.FRAME))
    kept = budget.fitting((f"{line}\n" for line in lines), *room)
    return {chosen[place].item.id: lines[place] for place in kept}


def _why_empty(done: Searched, any_fits: bool, all_told: bool) -> str:
    if not done.found.count:
        return "This workspace has no active or locked memory yet."
    if all_told:
        return "This session has already been given what fits."
    return "Something fits the prompt, but not the budget." if any_fits else _SILENT
