"""Serving `feed`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, select, tuple_

from alaya import ids
from alaya.errors import NotFound
from alaya.events.recall import Delivered
from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya.runtime.visibility import viewer_of
from alaya_recall import relations
from alaya_recall.history import deliveries as delivered
from alaya_recall.history import events
from alaya_recall.history.tables import happenings
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries, objects

routes = Routes()

_START = "start"
_NAMED = 5  # Of a delivery's objects.
_ORDER = happenings.c["seq", "place", "id"]


@routes.query(ops.FEED)
async def feed(at: Reading, request: ops.Feed) -> ops.Happenings:
    only = Filter(await viewer_of(at))
    query = events.visible(at.workspace, only).where(*_wanted(at, only, request))
    if request.before:
        last = await _place(at, request.before, "before")
        query = query.where(tuple_(*_ORDER) < tuple_(*last), happenings.c.seq <= last.seq)
    if request.after not in (None, _START):
        last = await _place(at, request.after or "", "after")
        query = query.where(tuple_(*_ORDER) > tuple_(*last), happenings.c.seq >= last.seq)
    if request.after:
        query = query.order_by(*_ORDER)
    else:
        query = query.order_by(*(column.desc() for column in _ORDER))
    found = (await at.db.execute(query.limit(request.limit + 1))).all()
    rows = found[: request.limit][:: 1 if request.after else -1]
    return ops.Happenings(
        events=await events.told(at, only, rows, await _names(at, only, rows)),
        more=len(found) > len(rows),
        next=rows[-1].id if rows else request.after or _START,
    )


def _wanted(at: Reading, only: Filter, request: ops.Feed) -> Iterator[ColumnElement[bool]]:
    h = happenings.c
    yield h.in_feed & (objects.c.id.is_(None) | objects.c.dimension.is_not(None))
    if request.kinds:
        yield among(events.KIND, request.kinds)
    else:
        yield h.kind.not_in(("capture", "delivery"))
    if "delivery" in request.kinds:
        gave = exists().where(deliveries.c.seq == h.seq, delivered.has_something_seen(at, only))
        yield (h.type != Delivered.TYPE) | gave
    if request.person:
        yield h.person == request.person
    if request.agent:
        yield h.agent == request.agent
    if request.since:
        yield h.time >= request.since
    if request.until:
        yield h.time <= request.until


async def _place(at: Reading, id: str, field: str) -> Row[Any]:
    """An id, and not a place in the log, which would count what the caller may not see."""
    named = select(*_ORDER).where(happenings.c.id == id, happenings.c.workspace == at.workspace)
    if not (last := (await at.db.execute(named)).first()):
        raise NotFound(f"`{field}` names no event here.", hint="Take it from an earlier reply.")
    return last


async def _names(
    at: Reading, only: Filter, rows: Sequence[Row[Any]]
) -> Callable[[Row[Any]], tuple[str, str | None]]:
    name = await events.namer(at, (id for row in rows for id in (row.object_id, row.other_id)))
    made = [row.seq for row in rows if row.type == Delivered.TYPE]
    query = select(*deliveries.c["seq", "objects", "details"]).where(deliveries.c.seq.in_(made))
    given = {
        one.seq: (one.objects, [id for id, *_ in one.details["corrections"]])
        for one in (await at.db.execute(query) if made else ())
    }
    every = (id for parts in given.values() for some in parts for id in some)
    seen = await relations.visible_among(at, only, every)

    def listed(some: list[str]) -> str:
        shown = [ids.short(id) for id in dict.fromkeys(some) if id in seen]
        more = f" and {len(shown) - _NAMED:,} more" * (len(shown) > _NAMED)
        return ", ".join(shown[:_NAMED]) + more

    def names(row: Row[Any]) -> tuple[str, str | None]:
        if row.seq in given:
            handed, corrected = map(listed, given[row.seq])
            return handed or "memories from elsewhere" * (not corrected), corrected
        return name(row.object_id) if row.object_id else "", row.other_id and name(row.other_id)

    return names
