"""Serving `review.undo`: finding all that a decision did about an item, and all that followed."""

from typing import Any

from sqlalchemy import ColumnElement, Row, exists, select

from alaya.events.envelope import read_event
from alaya.operations import review as ops
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya_governance.lookup import Lookup, item_of
from alaya_governance.repair import spans
from alaya_governance.rules import second_thoughts as rules
from alaya_governance.rules.state import Item
from alaya_governance.tables import items, moves, objects, undone

routes = Routes()


@routes.command(ops.UNDO)
async def undo(at: Decision, request: ops.UndoDecision) -> ops.Reopened:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id)
    row = (await at.db.execute(select(items).where(items.c.id == item.id))).one()
    if item.verdict is None:
        at.record(rules.of_waiting(lookup.act, item, row.due))
    else:
        rules.check(lookup.act, item, row.decided_at)
        done = await _done(at, lookup, item, row)
        others = (id for one in (*done.decided, *done.opened) for id in one.ends)
        state = await lookup.state([*done.memories, *others])
        at.record(rules.of_decided(state, lookup.act, item, done))
    memory = (await lookup.state(item.ends)).memories[item.change.object_id]
    return ops.Reopened(id=item.id, object_id=memory.id, standing=memory.standing)


async def _items(at: Decision, lookup: Lookup, *those: ColumnElement[bool]) -> list[Item]:
    rows = await at.db.execute(lookup.items.where(*those).order_by(items.c.id))
    return [item_of(one) for one in rows.mappings()]


async def _done(at: Decision, lookup: Lookup, item: Item, row: Row[Any]) -> rules.Done:
    """In a batch, the items that share a memory go back together."""
    batch = await _items(at, lookup, items.c.decided == row.decided)
    memories, known = set(item.ends), 0
    while len(memories) > known:
        known = len(memories)
        plan = await spans.of_decision(at, lookup, row.decision, sorted(memories))
        memories.update(id for terms in plan.groups.values() for id in terms.named)
        decided = [one for one in batch if not memories.isdisjoint(one.ends)]
        memories.update(id for one in decided if one.verdict != "superseded" for id in one.ends)

    is_about = among(items.c.object_id, memories) | among(items.c.other_id, memories)
    is_open = items.c.verdict.is_(None) & is_about
    made = spans.seen_moves(lookup, moves.c.event, objects.c.id, objects.c.members)
    its = (await at.db.execute(made.where(moves.c.decision == row.decision))).all()
    is_undone = exists().where(
        undone.c.decision == moves.c.decision, undone.c.memory_id == moves.c.memory_id
    )
    later = made.where(moves.c.seq > row.decided, ~is_undone).where(
        among(moves.c.memory_id, memories)
        | among(moves.c.successor, memories)
        | among(moves.c.event["target"].astext, memories)
    )
    return rules.Done(
        decision=row.decision,
        memories=sorted(memories),
        plan=plan,
        events=[read_event(one.event) for one in its if one.id in memories],
        decided=decided,
        opened=await _items(at, lookup, is_open, items.c.opened == row.decided),
        changed_a_capsule=any(one.members and one.id not in memories for one in its),
        has_sequels=bool(
            (await at.db.execute(later.limit(1))).first()
            or await _items(at, lookup, is_open, items.c.opened > row.decided)
        ),
    )
