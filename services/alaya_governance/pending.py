"""Serving `review.pending` and `review.show`: what waits, and in which order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Row, Select, or_

from alaya.access import ALAYA
from alaya.operations import review as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.trust import Record
from alaya_governance import cards, expiry
from alaya_governance.cards import Entry
from alaya_governance.lookup import Lookup, other
from alaya_governance.rules import policy, priority, queue
from alaya_governance.rules.state import Memory
from alaya_governance.tables import items, objects, records

routes = Routes()


@routes.query(ops.PENDING)
async def pending(at: Reading, request: ops.Pending) -> ops.Queue:
    lookup = await Lookup.open(at)
    entries = await ordered(at, lookup)
    wanted = [one for one in entries if _is_wanted(one.row, request, at.actor.person)]
    shown = [one for one in wanted if one.row.is_due != request.deferred]
    page = shown[request.offset : request.offset + request.limit]
    return ops.Queue(
        items=await cards.of(at, lookup, page, turns=request.turns),
        total_count=len(shown),
        deferred_count=sum(not one.row.is_due for one in wanted),
    )


@routes.query(ops.SHOW_ITEM)
async def show(at: Reading, request: ops.ShowItem) -> ops.Item:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id)
    queue.check_open(item)
    about = or_(items.c.object_id.in_(item.ends), items.c.other_id.in_(item.ends))
    entries = await ordered(at, lookup, lookup.items.where(items.c.verdict.is_(None), about))
    (card,) = await cards.of(at, lookup, [one for one in entries if one.row.id == item.id])
    return card


def is_listed(row: Row[Any]) -> bool:
    """A dispute or a merge with a draft is shown beside that draft, so that it is read once."""
    return row.kind not in ("dispute", "merge") or "draft" not in (row.standing, row.other_standing)


def _is_wanted(row: Row[Any], request: ops.Pending, reader: str) -> bool:
    return (
        (row.kind == request.kind if request.kind else is_listed(row))
        and request.author in (None, row.author, row.person)
        and (not request.mine or row.assignee == reader)
    )


async def ordered(at: Reading, lookup: Lookup, query: Select[Any] | None = None) -> list[Entry]:
    """Every item that waits, most important first. No words are read."""
    light: Select[Any] = (lookup.waiting if query is None else query).with_only_columns(
        *(column for column in items.c if column.name != "change"),
        *expiry.COLUMNS,
        *objects.c["dimension", "confidence", "audience"],
        objects.c.person.label("whose"),
        other.c.standing.label("other_standing"),
        other.c.audience.label("other_audience"),
        lookup.is_due.label("is_due"),
    )
    rows = (await at.db.execute(light)).all()
    trust = await records.of_all(at) if rows else {}
    return sorted(
        _weighed(at, lookup, rows, trust),
        key=lambda one: (-one.points, one.row.created_at, one.row.id),
    )


def _weighed(
    at: Reading, lookup: Lookup, rows: Sequence[Row[Any]], trust: Mapping[str, Record]
) -> list[Entry]:
    twins, rivals = Counter[str](), dict[str, set[str]]()
    for row in rows:
        ends = ((row.object_id, row.other_standing), (row.other_id, row.standing))
        for id, theirs in ends if row.kind in ("dispute", "merge") else ():
            twins[id] += row.kind == "merge"
            rivals.setdefault(id, set()).update([theirs] * (row.kind == "dispute"))
    entries, reader = [], at.actor.person
    for row in rows:
        memories = [Memory(row.object_id, row.standing, row.whose, row.audience)]
        if row.other_id:
            memories.append(Memory(row.other_id, row.other_standing, "", row.other_audience))
        opposed = rivals.get(row.object_id, set()) if row.standing == "draft" else set()
        record = trust.get(row.author)
        facts = priority.Facts(
            kind=row.kind,
            is_gardens=row.author == ALAYA.name and row.kind in ("erasure", "draft"),
            created_at=row.created_at,
            dimension=row.dimension,
            confidence=row.confidence if row.standing == "draft" else 1,
            trust=record.trust if record else 1,
            sources=row.sources + twins[row.object_id] if row.standing == "draft" else 1,
            is_about_a_lock="locked" in {row.standing, row.other_standing, *opposed},
            challenges=row.standing == "draft" and bool(row.supersedes or opposed - {"draft"}),
            is_yours=policy.is_own(lookup.viewer.policy, reader, row.kind, row.person, memories),
            assignee=row.assignee,
            deadline=row.deadline,
        )
        points, why = priority.weigh(facts, reader, at.now)
        entries.append(Entry(row, points, why, facts.is_yours, record.trust if record else None))
    return entries
