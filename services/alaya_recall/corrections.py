"""Telling a session, once, that something which it was given no longer stands."""

from typing import Any

from sqlalchemy import and_, bindparam, case, func, literal_column, or_, select

from alaya import block, ids
from alaya.operations.recall import Correction
from alaya.runtime.decision import Reading
from alaya_recall.relations import visible_among
from alaya_recall.rules import notices
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries, is_corrected, objects, received

_AT_ONCE = 20  # The others come with the delivery after.

# Why an object should not be gone by today, or NULL.
FATE = case(
    (
        objects.c.quarantined & (objects.c.standing != "retired"),
        literal_column("'quarantined'"),
    ),
    else_=objects.c.correction,
)
_SESSION = bindparam("session", type_=received.c.session.type)
_HAS_NEWS = and_(
    objects.c.corrected > received.c.seen,
    FATE.is_distinct_from(received.c.told),
    # One that has been told to drop a memory need not hear that its words have gone too.
    ((FATE == "forgotten") & received.c.told.in_(notices.FINAL)).is_not(True),
)
_GIVEN = (
    select(objects.c.id, objects.c.superseded_by, func.coalesce(FATE, "restored").label("kind"))
    .join(received, received.c.object_id == objects.c.id)
    .where(received.c.session == _SESSION, is_corrected)
    .correlate(None)
)
ANY_DUE = _GIVEN.where(_HAS_NEWS).exists()
_LAST = select(func.max(deliveries.c.seq)).where(deliveries.c.session == _SESSION)


async def due(at: Reading, only: Filter, *, again: bool = False) -> list[Correction]:
    """`again` is for a session that never saw its last delivery."""
    was_last = received.c.told_in == _LAST.scalar_subquery()
    query = _GIVEN.where(or_(_HAS_NEWS, was_last) if again else _HAS_NEWS)
    query = query.order_by(objects.c.corrected, objects.c.id).limit(_AT_ONCE)
    rows = (await at.db.execute(query, {"session": at.call.session})).all()
    heirs = await visible_among(at, only, (row.superseded_by for row in rows))
    return [
        told(row.id, row.kind, row.superseded_by if row.superseded_by in heirs else None)
        for row in rows
    ]


def told(id: str, kind: Any, successor: str | None) -> Correction:
    notice = f"Memory {ids.short(id)} {notices.fate(kind, successor)}"
    return Correction(object_id=id, kind=kind, successor=successor, notice=notice)


def lines(some: list[Correction]) -> list[str]:
    return [
        block.line(one.object_id, f"This {notices.fate(one.kind, one.successor)}") for one in some
    ]
