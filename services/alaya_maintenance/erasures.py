"""Serving the list of erasures, and their receipts."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, Select, func, select
from sqlalchemy.dialects.postgresql import distinct_on

from alaya.errors import NotFound
from alaya.events.privacy import SCRUBBED
from alaya.operations import erasure as ops
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import Id, among
from alaya_maintenance.rules import receipts
from alaya_maintenance.tables import parts, scrubs

routes = Routes()

_IDS = 1000


def _mine(at: Reading, *columns: Any) -> Select[Any]:
    query = select(*columns).select_from(parts).where(parts.c.workspace == at.workspace)
    return query if at.actor.holds("admin") else query.where(parts.c.person == at.actor.person)


async def _parts(at: Reading, erasures: Sequence[str]) -> Sequence[Row[Any]]:
    query = _mine(at, parts, *(column for column in scrubs.c if column.name != "id"))
    query = query.outerjoin(scrubs, scrubs.c.id == parts.c.scrub)
    query = query.where(among(parts.c.erasure, erasures)).order_by(parts.c.time)
    return (await at.db.execute(query)).all()


def _summary(rows: Sequence[Row[Any]]) -> ops.Erasure:
    ends = [row.ended_at for row in rows]
    return ops.Erasure(
        erasure_id=rows[0].erasure,
        agent=rows[0].agent,
        person=rows[0].person,
        rules=sorted({rule for row in rows for rule in row.rules}),
        requested_at=rows[0].time,
        finished_at=max(ends) if all(ends) else None,
        objects=len({id for row in rows for id in row.objects}),
    )


@routes.query(ops.LIST)
async def list_erasures(at: Reading, request: ops.ListErasures) -> ops.Erasures:
    latest = _mine(at, parts.c.erasure).group_by(parts.c.erasure)
    latest = latest.order_by(func.min(parts.c.time).desc()).limit(request.limit)
    found = (await at.db.scalars(latest)).all()
    rows = await _parts(at, found)
    return ops.Erasures(
        erasures=[_summary([row for row in rows if row.erasure == id]) for id in found]
    )


@routes.query(ops.RECEIPT)
async def receipt(at: Reading, request: ops.ReadReceipt) -> ops.Receipt:
    rows = await _parts(at, [await _named(at, request.id)])
    progress = [
        receipts.Progress(
            texts=bool(row.erased_at),
            tables=frozenset(service for service in SCRUBBED if getattr(row, service)),
            ended=bool(row.ended_at),
            gaps=row.gaps or (),
            home=bool(row.home),
        )
        for row in rows
    ]
    return ops.Receipt(
        **dict(_summary(rows)),
        object_ids=list(dict.fromkeys(id for row in rows for id in row.objects))[:_IDS],
        stores=list(receipts.stores(progress)),
        out_of_reach=list(receipts.OUT_OF_REACH),
    )


async def _named(at: Reading, given: str) -> str:
    """Of the erasures that name an object, the latest."""
    by_id = _mine(at, parts.c.erasure.label("id")).where(starts_with(parts.c.erasure, given))
    try:
        return str((await one(at.db, by_id.distinct(), "erasure", given)).id)
    except NotFound as error:
        unknown = NotFound(error.message, hint="`alaya erasure list` shows those that you may see.")
    each = _mine(
        at, func.unnest(parts.c.objects, type_=Id).label("id"), parts.c.erasure, parts.c.time
    )
    named = each.subquery()
    latest = select(named).where(starts_with(named.c.id.collate("C"), given))
    latest = latest.ext(distinct_on(named.c.id)).order_by(named.c.id, named.c.time.desc())
    try:
        return str((await one(at.db, latest, "forgotten object", given)).erasure)
    except NotFound:
        raise unknown from None
