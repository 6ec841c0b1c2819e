"""From what a revert names, to the plan of what must be put back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, exists, select

from alaya import ids
from alaya.errors import NotFound
from alaya.events.envelope import read_event
from alaya.events.governance import MemoryDrafted
from alaya.operations.repair import Span
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.tables import among, condemned, mentions
from alaya_governance.identity import roster
from alaya_governance.lookup import Lookup, is_a_request, memory_of
from alaya_governance.repair import footings, undo
from alaya_governance.rules import reverting
from alaya_governance.rules.reverting import Move, Plan
from alaya_governance.tables import items, moves, objects, reverts

_Chosen = list[tuple[str, str]]
_IS_DRAFTED = moves.c.event["type"].astext == MemoryDrafted.TYPE


@dataclass
class Selected:
    of: Literal["decision", "import", "agent"]
    plan: Plan
    requests: list[str] = field(default_factory=list)  # Open items, to close.
    turns: list[str] = field(default_factory=list)  # To take out of recall.


async def selected(at: Reading, span: Span) -> Selected:
    """Only of what the caller may see."""
    lookup = await Lookup.open(at)
    if span.agent:
        return await _of_agent(at, lookup, span.agent, span)
    given = span.id or ""
    with suppress(NotFound):
        return Selected("decision", await _plan(at, lookup, await _of_id(at, lookup, given)))
    try:
        brought = await undo.brought(at, given)
    except NotFound as error:
        if not ids.is_prefix(given.strip().lower()):
            raise NotFound("That is not an id.", hint=error.hint) from None
        raise NotFound(
            f"{given} names no decision on a memory, and no import of yours.",
            hint="`alaya why ID` and `alaya feed` show decisions. A setting is changed back by "
            "setting it again, and forgetting cannot be undone.",
        ) from None
    is_its = among(objects.c.id, brought.objects)
    chosen = await _chosen(at, lookup, is_its, _IS_DRAFTED)
    backed = await undo.said_elsewhere(at, brought, brought.objects)
    return Selected(
        "import", await _plan(at, lookup, chosen, backed), turns=await _turns(at, lookup, is_its)
    )


async def _turns(at: Reading, lookup: Lookup, *those: ColumnElement[bool]) -> list[str]:
    query = lookup.objects.with_only_columns(objects.c.id).where(objects.c.standing == "evidence")
    return list(await at.db.scalars(query.where(*those).order_by(objects.c.id)))


def seen_moves(lookup: Lookup, *columns: Any) -> Select[Any]:
    seen = lookup.objects.with_only_columns(*columns, maintain_column_froms=True)
    return seen.join(moves, moves.c.memory_id == objects.c.id)


async def _chosen(at: Reading, lookup: Lookup, *those: ColumnElement[bool]) -> _Chosen:
    query = seen_moves(lookup, moves.c.decision, moves.c.memory_id).where(*those)
    rows = await at.db.execute(query.order_by(moves.c.seq, moves.c.place))
    return [(row.decision, row.memory_id) for row in rows]


async def _of_id(at: Reading, lookup: Lookup, given: str) -> _Chosen:
    """A memory's id never names a revert, or asking twice would undo the undoing."""
    is_a_revert = exists().where(reverts.c.id == moves.c.decision)
    with suppress(NotFound):
        named = seen_moves(lookup, moves.c.decision.label("id")).distinct()
        found = await one(at.db, named.where(starts_with(moves.c.decision, given)), "id", given)
        return await _chosen(at, lookup, moves.c.decision == found.id)
    try:
        ends = [(await lookup.memory(given)).id]
        made = await _chosen(at, lookup, moves.c.memory_id == ends[0], ~is_a_revert)
        decision = made[-1][0] if made else None
    except NotFound:
        item = await one(at.db, lookup.items.where(starts_with(items.c.id, given)), "item", given)
        ends, decision = [item.object_id, item.other_id or ""], item.decision
    if not (chosen := await _part_about(at, lookup, decision, ends)):
        raise NotFound("It changed no memory.", hint="There is nothing to revert.")
    return chosen


async def of_decision(at: Reading, lookup: Lookup, decision: str, ends: Sequence[str]) -> Plan:
    return await _plan(at, lookup, await _part_about(at, lookup, decision, ends))


async def _part_about(
    at: Reading, lookup: Lookup, decision: str | None, ends: Sequence[str]
) -> _Chosen:
    """Of a decision on many memories, only the part about these."""
    is_its = moves.c.decision == decision
    heirs = select(moves.c.successor).where(is_its, among(moves.c.memory_id, ends)).correlate(None)
    ends = [*ends, *filter(None, await at.db.scalars(heirs))]
    is_near = among(moves.c.memory_id, ends) | among(moves.c.successor, ends)
    return await _chosen(at, lookup, is_its, is_near)


async def _of_agent(at: Reading, lookup: Lookup, agent: str, span: Span) -> Selected:
    """With what it asked for in that time, whenever that was accepted."""
    if not await roster.named(at, agent):
        raise NotFound(
            f"There is no token called {agent}.", hint="`alaya feed` shows who did what."
        )

    def within(time: ColumnElement[Any]) -> ColumnElement[bool]:
        return time.between(span.since, span.until or at.now)

    chosen = await _chosen(at, lookup, moves.c.agent == agent, within(moves.c.time))
    asked = lookup.items.where(items.c.author == agent, within(items.c.created_at), is_a_request)
    rows = (await at.db.execute(asked.order_by(items.c.created_at))).all()
    granted = {
        (row.decision, id)
        for row in rows
        if row.verdict == "accepted" and row.kind != "dispute"
        for id in (row.object_id, row.other_id)
    }
    decided = await _chosen(at, lookup, among(moves.c.decision, {one for one, _ in granted}))
    chosen += [pair for pair in decided if pair in granted]
    found = await footings.of(at, among(objects.c.id, {id for _, id in chosen}))
    backed = [id for id, footing in found.items() if footing.is_backed_beyond([agent])]
    return Selected(
        "agent",
        await _plan(at, lookup, chosen, backed),
        [row.id for row in rows if not row.verdict],
        await _turns(at, lookup, objects.c.author == agent, within(objects.c.created_at)),
    )


def _texts_of(named: Collection[str]) -> Select[Any]:
    return select(mentions.c.text_id).where(among(mentions.c.object_id, named)).correlate(None)


async def _plan(at: Reading, lookup: Lookup, chosen: _Chosen, backed: Collection[str] = ()) -> Plan:
    pairs = dict.fromkeys(chosen)
    drafted = await _chosen(at, lookup, among(objects.c.id, {id for _, id in pairs}), _IS_DRAFTED)
    made = [id for decision, id in drafted if (decision, id) in pairs]
    # What they replaced comes back, though it was a later decision that accepted them.
    is_replaced = (among(moves.c.successor, made), objects.c.superseded_by == moves.c.successor)
    pairs |= dict.fromkeys(await _chosen(at, lookup, *is_replaced))
    named = {id for _, id in pairs}
    rows = await at.db.execute(lookup.objects.where(among(objects.c.id, named)))
    memories = {row.id: memory_of(row._mapping) for row in rows}
    timelines = defaultdict[str, list[Move]](list)
    past = select(moves).where(among(moves.c.memory_id, named)).order_by(moves.c.seq, moves.c.place)
    for row in await at.db.execute(past):
        timelines[row.memory_id].append(Move(row.decision, read_event(row.event)))
    erased = await at.db.scalars(condemned.where(mentions.c.text_id.in_(_texts_of(named))))
    plan = reverting.plan(memories, timelines, pairs, backed, set(erased))
    closed = lookup.items.where(
        items.c.kind == "dispute", among(items.c.decision, {decision for decision, _ in pairs})
    )
    for row in await at.db.execute(closed.order_by(items.c.id)):
        leads = (plan.lead_of(id) for id in (row.object_id, row.other_id))
        if lead := next((id for id in leads if id in plan.groups), None):
            plan.add(lead, disputes=[(row.id, row.object_id, row.other_id)])
    return plan
