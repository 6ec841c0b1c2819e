"""How far a service is behind and what waits in its queues, for the gauges and for `doctor`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from nats.aio.client import Client
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.operations.admin import ServiceReport
from alaya.operations.checkup import Checkup, Lag, Queue
from alaya.runtime.calls import Call
from alaya.runtime.jetstream import bus
from alaya.runtime.tables import todos
from alaya.runtime.telemetry import exporting, metrics

if TYPE_CHECKING:
    from alaya.runtime.service import Service

_PATIENCE = 1.0  # For each half, so that both fit in the gateway's wait for a report.
_STALE = 10.0


def is_wanted(call: Call) -> bool:
    return bool(call.body.get("warnings")) and call.actor.is_person


async def added(service: "Service", nc: Client, call: Call, report: ServiceReport) -> ServiceReport:
    if not is_wanted(call):
        return report
    checkup = await _measure(service, nc)
    if call.only:  # The queues are every workspace's.
        checkup = checkup.model_copy(update={"queues": []})
    return report.model_copy(update={"checkup": checkup})


async def keep_gauges(service: "Service", nc: Client) -> None:
    """Every copy of a service reports the same queues, so a query takes their `max`. To elect one
    would lose the gauges just when that one hangs."""
    while pause := exporting.seconds_between_readings():
        readings = list(_readings(service.name, await _measure(service, nc)))
        metrics.note(service.name, readings, pause + _STALE)
        await asyncio.sleep(pause)


def _readings(service: str, checkup: Checkup) -> Iterator[metrics.Reading]:
    if checkup.lag:
        yield metrics.BEHIND, {"service": service}, checkup.lag.entries
        yield metrics.LAG, {"service": service}, checkup.lag.seconds
    for queue in checkup.queues:
        labels = {"service": service, "queue": queue.name}
        yield metrics.QUEUE_DEPTH, labels, queue.depth
        yield metrics.QUEUE_AGE, labels, queue.seconds


async def _measure(service: "Service", nc: Client) -> Checkup:
    """What cannot be read is left out, and never given as nought. The projector says why."""
    lag, queues = None, []
    with suppress(Exception):
        async with asyncio.timeout(_PATIENCE):
            lag = await _lag(service, nc)
    with suppress(Exception):
        async with asyncio.timeout(_PATIENCE), service.database.engine.connect() as db:
            queues = [*await _todos(db, nc), *await service.queues(db)]
    return Checkup(lag=lag, queues=queues, telemetry=exporting.state())


async def _lag(service: "Service", nc: Client) -> Lag | None:
    head, projector = await service.log.head(), service.projector
    if not (position := projector.position) and not projector.following:
        return None  # It has not read its checkpoint.
    if position >= head:
        return Lag(entries=0, seconds=0)
    return Lag(entries=head - position, seconds=await _age(nc, position + 1))


async def _todos(db: AsyncConnection, nc: Client) -> list[Queue]:
    query = select(todos.c.bulk, func.count(), func.min(todos.c.seq)).group_by(todos.c.bulk)
    found = {bulk: (depth, await _age(nc, seq)) for bulk, depth, seq in await db.execute(query)}
    return [
        Queue(name=name, depth=depth, seconds=seconds)
        for name, bulk in (("todos", False), ("bulk_todos", True))
        for depth, seconds in [found.get(bulk, (0, 0))]
    ]


async def _age(nc: Client, seq: int) -> float:
    """By when NATS stored it: an entry's own time may be a simulation's."""
    stored = await nc.jetstream().get_msg(bus.LOG_STREAM, seq)
    assert stored.time
    return max(time.time() - stored.time.timestamp(), 0)


async def queue_of(
    db: AsyncConnection, name: str, since: ColumnElement[Any], *where: ColumnElement[bool]
) -> Queue:
    """The rows of `since`'s table that wait."""
    depth, oldest = (await db.execute(select(func.count(), func.min(since)).where(*where))).one()
    seconds = max(time.time() - oldest.timestamp(), 0) if oldest else 0
    return Queue(name=name, depth=depth, seconds=seconds)
