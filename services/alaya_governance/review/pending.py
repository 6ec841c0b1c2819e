"""Serving `review.pending` and `review.show`: what waits, and in which order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, case, exists, func, or_, select

from alaya.access import ALAYA
from alaya.operations import review as ops
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya.trust import Record
from alaya_governance.lookup import Lookup, is_pair, other
from alaya_governance.review import cards, expiry
from alaya_governance.review.cards import Entry
from alaya_governance.rules import policy, priority, queue
from alaya_governance.rules.state import Memory
from alaya_governance.tables import items, objects, records, supports

routes = Routes()

# A dispute or a merge with a draft is shown beside that draft, so that it is read once.
IS_LISTED = ~is_pair | ((objects.c.standing != "draft") & (other.c.standing != "draft"))


@routes.query(ops.PENDING)
async def pending(at: Reading, request: ops.Pending) -> ops.Queue:
    lookup = await Lookup.open(at)
    wanted = lookup.waiting.where(*_wanted(request, at.actor.person))
    counts = (func.count().filter(one) for one in (lookup.is_due, ~lookup.is_due))
    due, deferred, *_ = (await at.db.execute(wanted.with_only_columns(*counts))).one()
    page: list[Entry] = []
    if request.limit:
        end = request.offset + request.limit
        shown = wanted.where(~lookup.is_due if request.deferred else lookup.is_due)
        named = set(await at.db.scalars(_contenders(at, shown, end)))
        entries = await ordered(
            at, lookup, lookup.waiting.where(is_pair | among(items.c.id, named))
        )
        page = [one for one in entries if one.row.id in named][request.offset : end]
    return ops.Queue(
        items=await cards.of(at, lookup, page, turns=request.turns),
        total_count=deferred if request.deferred else due,
        deferred_count=deferred,
    )


def _contenders(at: Reading, shown: Select[Any], most: int) -> Select[str]:
    """The items that could be among the first so many. Most of a long queue is plain drafts, and
    of those that are alike in all that `priority` weighs, the older always comes first."""
    pairs = (
        select(items)
        .where(items.c.workspace == at.workspace, items.c.verdict.is_(None), is_pair)
        .subquery()
    )
    is_plain = and_(
        items.c.kind == "draft",
        *(one.is_(None) for one in (items.c.assignee, items.c.deadline, objects.c.supersedes)),
        ~exists().where(supports.c.memory_id == objects.c.id).correlate(objects),
        *(items.c.object_id.not_in(select(end)) for end in pairs.c["object_id", "other_id"]),
    )
    alike = (
        *items.c["author", "person"],
        *objects.c["person", "audience", "dimension", "confidence"],
    )
    place = func.row_number().over(
        partition_by=(case((is_plain, ""), else_=items.c.id), *alike),
        order_by=items.c["created_at", "id"],
    )
    placed = shown.with_only_columns(items.c.id, place.label("place")).subquery()
    return select(placed.c.id).where(placed.c.place <= most)


@routes.query(ops.SHOW_ITEM)
async def show(at: Reading, request: ops.ShowItem) -> ops.Item:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id)
    queue.check_open(item)
    about = or_(items.c.object_id.in_(item.ends), items.c.other_id.in_(item.ends))
    entries = await ordered(at, lookup, lookup.items.where(items.c.verdict.is_(None), about))
    (card,) = await cards.of(at, lookup, [one for one in entries if one.row.id == item.id])
    return card


def _wanted(request: ops.Pending, reader: str) -> Iterator[ColumnElement[bool]]:
    if request.kind:
        yield items.c.kind == request.kind
    else:
        yield IS_LISTED
    if request.about:
        yield starts_with(items.c.object_id, request.about) | starts_with(
            items.c.other_id, request.about
        )
    if request.author:
        yield (items.c.author == request.author) | (items.c.person == request.author)
    if request.mine:
        yield items.c.assignee == reader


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
        IS_LISTED.label("is_listed"),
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
