"""Running one task in one workspace, a batch at a time; or foreseeing what it would do."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import select

from alaya.access import ALAYA
from alaya.errors import Unavailable
from alaya.events import Event
from alaya.events.garden import GraphSnapshot, PathsChanged, Suggested
from alaya.paths import Path
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import checkpoint
from alaya.runtime.telemetry import tracing
from alaya_maintenance.garden import ledger
from alaya_maintenance.garden.ledger import Batch, Lease
from alaya_maintenance.garden.planning import Look, Plan, Task

Watcher = Callable[[Task, Plan], Awaitable[None]]

_LONGEST_REST = 0.25  # After a full batch it rests as long as that took, for recall to take it in.
_SEEN = select(checkpoint.c.position)


def own_call(workspace: str) -> Call:
    return Call(operation="garden", workspace=workspace, actor=ALAYA, command=secrets.token_hex(16))


async def run(
    service: Service,
    workspace: str,
    task: Task,
    now: datetime,
    deadline: float,
    watcher: Watcher | None = None,
) -> bool | None:
    """Whether it got to the end by the deadline, or None if another holds the lease."""
    lease = Lease(service.database, workspace, task, secrets.token_hex(16))
    if not await lease.take():
        return None
    renewing = asyncio.create_task(_renew(lease))
    try:
        with tracing.span(f"garden {task.name}", None):
            is_done = await _work(service, workspace, task, now, deadline, lease, watcher)
    except Exception as error:
        problem = explain(error, f"running the garden's task `{task.name}`")
        with suppress(Exception):  # The lease runs out by itself.
            # A server that is down is no fault of the task's.
            await lease.fail(problem.message, counts=not isinstance(problem, Unavailable))
        raise problem from None
    finally:
        renewing.cancel()
    # From when it began, since the machine may have slept meanwhile.
    await lease.release(min(now, service.settings.now()) if is_done else None)
    return is_done


async def _renew(lease: Lease) -> None:
    while True:
        await asyncio.sleep(ledger.LEASE.total_seconds() / 3)
        with suppress(Exception):
            await lease.renew()


async def _work(
    service: Service,
    workspace: str,
    task: Task,
    now: datetime,
    deadline: float,
    lease: Lease,
    watcher: Watcher | None,
) -> bool:
    """The log comes before the ledger. After a crash between them, the batch is looked at again,
    and there is nothing left to record."""
    while True:
        async with service.database.engine.connect() as db:
            batch = await ledger.changed(
                db, workspace, task, await ledger.place_of(db, workspace, task)
            )
            if not batch.ids:
                batch = Batch(await ledger.due(db, workspace, task, now, task.batch), batch.place)
        if not batch.ids:
            return True
        began = time.monotonic()
        plan, seconds = await _record(service, workspace, task, now, batch.ids)
        if not await lease.advance(batch, plan.again, len(plan.events), seconds):
            return False
        if watcher:
            await watcher(task, plan)
        if time.monotonic() > deadline:
            return False
        if len(batch.ids) >= task.batch:
            await asyncio.sleep(min(time.monotonic() - began, _LONGEST_REST))


async def _record(
    service: Service, workspace: str, task: Task, now: datetime, some: Sequence[str]
) -> tuple[Plan, float]:
    """Planned inside the decision, so that of two workers the second sees what the first did."""
    plan, seconds = Plan(), 0.0

    async def decide(at: Decision) -> Done:
        nonlocal plan, seconds
        began = time.monotonic()
        plan = await task.plan(Look(at, now, await at.db.scalar(_SEEN) or 0), some)
        seconds += time.monotonic() - began
        at.record(plan.events)
        return Done()

    await service.decide(own_call(workspace), decide, Done)
    return plan, seconds


class Foresight:
    """A dry run. What one task would have recorded is shown to the next."""

    def __init__(self, at: Reading, now: datetime) -> None:
        self._at, self._now = at, now
        self._events: list[Event] = []
        self._learned: dict[str, Path] = {}
        self._told: set[Event] = set()

    async def of(self, task: Task) -> AsyncIterator[Plan]:
        async for some in self._batches(task):
            plan = await task.plan(Look(self._at, self._now, 0, self._events, self._learned), some)
            # A memory may be in one batch for its own sake, and in another for a neighbour's.
            plan.events = [one for one in plan.events if one not in self._told]
            self._told.update(plan.events)
            for event in plan.events:
                if isinstance(event, PathsChanged):
                    self._learned |= {one.id: one for one in event.paths}
                elif isinstance(event, Suggested | GraphSnapshot):
                    self._events.append(event)
            yield plan

    async def _batches(self, task: Task) -> AsyncIterator[Sequence[str]]:
        db, workspace = self._at.db, self._at.workspace
        place, seen = await ledger.place_of(db, workspace, task), set[str]()
        while (batch := await ledger.changed(db, workspace, task, place)).ids:
            place = batch.place
            seen.update(batch.ids)
            yield batch.ids
        more = set(await ledger.due(db, workspace, task, self._now, None))
        if "link" in task.follows:
            more |= {id for one in self._learned.values() for id in (one.source, one.target)}
        rest = sorted(more - seen)
        for start in range(0, len(rest), task.batch):
            yield rest[start : start + task.batch]
