"""Telling a session, once, that something which it was given no longer stands."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Row,
    and_,
    bindparam,
    case,
    func,
    literal_column,
    or_,
    select,
    union_all,
)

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
_IS_REWORDED = objects.c.reworded > received.c.seen
_HAS_NEWS = and_(
    objects.c.corrected > received.c.seen,
    FATE.is_distinct_from(received.c.told) | (FATE.is_(None) & _IS_REWORDED),
    # One that has been told to drop a memory need not hear that its words have gone too.
    ((FATE == "forgotten") & received.c.told.in_(notices.FINAL)).is_not(True),
)
_LAST = select(func.max(deliveries.c.seq)).where(deliveries.c.session == _SESSION)


def _given(which: ColumnElement[bool]) -> CompoundSelect[*tuple[Any, ...]]:
    """A memory that was merged into another shares that one's fate."""
    kind = func.coalesce(FATE, case((_IS_REWORDED, "reworded"), else_="restored")).label("kind")
    fates = select(received.c.object_id.label("id"), *objects.c["superseded_by", "corrected"], kind)
    fates = fates.where(received.c.session == _SESSION, is_corrected, which).correlate(None)
    folded = objects.alias("folded")
    was_merged = folded.c.retired_as == literal_column("'merged'")
    return union_all(
        fates.where(
            received.c.object_id == objects.c.id, objects.c.retired_as.is_distinct_from("merged")
        ),
        fates.where(
            received.c.object_id == folded.c.id, was_merged, folded.c.superseded_by == objects.c.id
        ),
    )


_DUE = _given(_HAS_NEWS)
_DUE_AGAIN = _given(or_(_HAS_NEWS, received.c.told_in == _LAST.scalar_subquery()))
ANY_DUE = _DUE.exists()


async def due(at: Reading, only: Filter, *, again: bool = False) -> list[Correction]:
    """`again` is for a session that never saw its last delivery."""
    query = (_DUE_AGAIN if again else _DUE).order_by("corrected", "id").limit(_AT_ONCE)
    rows = (await at.db.execute(query, {"session": at.call.session})).all()
    heirs = await visible_among(at, only, (row.superseded_by for row in rows))
    return [
        told(row.id, row.kind, row.superseded_by if row.superseded_by in heirs else None)
        for row in rows
    ]


def since_then(rows: Iterable[Row[Any]]) -> list[Correction]:
    """For what a search of the past gives. A draft already comes with its warning."""
    withdrawn = (row for row in rows if row.correction)
    news = (row for row in withdrawn if (row.correction, row.standing) != ("unaccepted", "draft"))
    return list({row.id: told(row.id, row.correction, None) for row in news}.values())


def told(id: str, kind: Any, successor: str | None) -> Correction:
    notice = f"Memory {ids.short(id)} {notices.fate(kind, successor)}"
    return Correction(object_id=id, kind=kind, successor=successor, notice=notice)


def lines(some: list[Correction]) -> list[str]:
    return [
        block.line(one.object_id, f"This {notices.fate(one.kind, one.successor)}") for one in some
    ]
