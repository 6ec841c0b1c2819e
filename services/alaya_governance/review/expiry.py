"""Closing what has waited too long, so that the queue stays short enough to be read."""

import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Column, Row, Select, Table, and_, func, or_, select

from alaya import ids
from alaya.access import ALAYA
from alaya.batching import batched
from alaya.events.governance import LAPSED, ItemOpened, PolicyTerms
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import among
from alaya_governance.lookup import Lookup
from alaya_governance.rules import effects, waiting
from alaya_governance.tables import endings, items, objects, supports, terms

_PERIOD = 3600.0
_RETRY = 30.0
_AT_ONCE = 200

_sources = select(func.count()).where(supports.c.memory_id == objects.c.id).correlate(objects)
# With an item's own columns, what `wait_of` reads.
COLUMNS = (
    *objects.c["origin", "standing", "supersedes", "used"],
    (1 + _sources.scalar_subquery()).label("sources"),
)


def wait_of(row: Row[Any]) -> waiting.Wait:
    is_stated_with = row.id == row.object_id and row.standing == "draft"
    is_taken_up = row.assignee or row.deadline or row.approvers
    return waiting.Wait(
        since=row.due or row.created_at,
        expires=row.expires,
        origin=row.origin if is_stated_with else None,
        is_supported=bool(row.sources > 1 or row.used or row.supersedes or is_taken_up),
    )


async def hourly(
    service: Service, work: Callable[[Service], Awaitable[float | None]], terms: Table
) -> None:
    """At the start, every hour, when the terms change, and after as many seconds as the work
    returns. An idle pass writes nothing."""
    while True:
        await service.projector.until_following()
        try:
            pause = min(await work(service) or _PERIOD, _PERIOD)
        except Exception as error:
            explain(error, "closing what has expired")
            pause = _RETRY
        await service.projector.added_to(terms, pause)


async def sweep(service: Service) -> None:
    async with service.reading(_call(ids.SYSTEM)) as at:
        found = await lapsed(at, at.now)
    for workspace, rows in found.items():
        await close(service, workspace, rows, at.now)


async def close(service: Service, workspace: str, rows: list[Row[Any]], now: datetime) -> None:
    for some in batched(rows, _AT_ONCE):
        await service.decide(_call(workspace), partial(_expire, some, now), Done)


async def end_locks(service: Service) -> float | None:
    """Recall drops a lock by the clock. This is so that the log, and the quorum, know it too."""
    async with service.reading(_call(ids.SYSTEM)) as at:
        workspaces = set(await at.db.scalars(ended(at.now, objects.c.workspace)))
        upcoming = await at.db.scalar(
            select(func.min(endings.c.time)).where(endings.c.time > at.now)
        )
    for workspace in workspaces:
        await unlock(service, workspace, at.now)
    return float((upcoming - at.now).total_seconds()) if upcoming else None


async def unlock(service: Service, workspace: str, now: datetime) -> None:
    await service.decide(_call(workspace), partial(_unlock, now), Done)


def ended(now: datetime, column: Column[str]) -> Select[Any]:
    is_over = (endings.c.time <= now, objects.c.standing == "locked")
    return select(column).join(endings, endings.c.id == objects.c.id).where(*is_over)


async def _unlock(now: datetime, at: Decision) -> Done:
    locks = ended(now, objects.c.id).where(objects.c.workspace == at.workspace)
    state = await (await Lookup.open(at)).state(over := (await at.db.scalars(locks)).all())
    for id in over:
        at.record(effects.apply(state, ItemOpened(item_id=id, kind="unlock", object_id=id), LAPSED))
    return Done()


def _call(workspace: str) -> Call:
    command = secrets.token_hex(16)
    return Call(operation=waiting.EXPIRY, workspace=workspace, actor=ALAYA, command=command)


async def lapsed(
    at: Reading, now: datetime, only: list[str] | None = None
) -> dict[str, list[Row[Any]]]:
    """In the caller's workspace, or with no caller, in each."""
    may_lapse = and_(items.c.id == items.c.object_id, among(objects.c.origin, waiting.LAPSING))
    query = (
        select(*(column for column in items.c if column.name != "change"), *COLUMNS)
        .join(objects, objects.c.id == items.c.object_id)
        .where(items.c.verdict.is_(None), or_(items.c.expires <= now, may_lapse))
        .where(~objects.c.quarantined)
    )
    if at.workspace != ids.SYSTEM:
        query = query.where(items.c.workspace == at.workspace)
    rows = await at.db.execute(query if only is None else query.where(among(items.c.id, only)))
    policies = await at.db.execute(select(terms))
    chosen = defaultdict(PolicyTerms, {id: PolicyTerms(**body) for id, body in policies})
    found = defaultdict(list)
    for row in rows:
        if (end := waiting.expires_at(wait_of(row), chosen[row.workspace])) and end <= now:
            found[row.workspace].append(row)
    return found


async def _expire(some: list[Row[Any]], now: datetime, at: Decision) -> Done:
    """Each is checked again: it may have been decided or supported meanwhile."""
    rows = (await lapsed(at, now, [row.id for row in some]))[at.workspace]
    lookup = await Lookup.open(at)
    state = await lookup.state(row.object_id for row in rows)
    for row in rows:
        at.record(events := waiting.expire(state, state.items[row.id]))
        state = state.after(lookup.act, events)
    return Done()
