"""The Scheduler, which hands due tasks to the workers; a worker's share of one; and their state."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import get_args

from sqlalchemy import func, select

from alaya import ids
from alaya.operations.garden import TaskState
from alaya.runtime.decision import Reading
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya.vocabulary import GardenRole
from alaya_maintenance.garden import ledger, running
from alaya_maintenance.garden.planning import Task
from alaya_maintenance.garden.tasks import TASKS
from alaya_maintenance.rules import scheduling
from alaya_maintenance.rules.scheduling import ATTEMPTS, Standing, State

ROLES: tuple[GardenRole, ...] = get_args(GardenRole)
Send = Callable[..., Awaitable[None]]  # A job's name, and its arguments.

_SHARE = 2.0  # Seconds. Then a long task goes to the back of the queue, behind any erasure.
_UNCLAIMED = 3  # Ticks.
_SETTLING = 5.0  # The first tick waits until the start is over.


def _state(settings: Settings, task: Task, standing: Standing) -> State:
    tick = timedelta(seconds=settings.garden_seconds)
    return scheduling.state(standing, task.period, tick, settings.now())


async def run(service: Service, send: Send) -> None:
    """Where nothing is due it writes nothing, not even to Postgres."""
    every = service.settings.garden_seconds
    pause = min(every, _SETTLING)
    while every:
        await asyncio.sleep(pause)
        await service.projector.until_following()
        try:
            await _tick(service, send)
        except Exception as error:
            explain(error, "scheduling the garden's tasks")
        pause = every


async def _tick(service: Service, send: Send) -> None:
    await ledger.ensure(service.database)
    async with service.reading(running.own_call(ids.SYSTEM)) as at:
        for task in sorted(TASKS.values(), key=lambda one: ROLES.index(one.role)):
            for row, standing in await ledger.standings(at.db, task, at.now):
                # Sending one again replaces its message, which may have been lost.
                if _state(at.settings, task, standing) in ("due", "queued"):
                    await ledger.queued(at.db, row.id, task)
                    await send(task.role, row.id, task.name)


async def share(service: Service, workspace: str, name: str, *, send: Send) -> None:
    """What a worker does with one message."""
    task, now = TASKS[name], service.settings.now()
    async with service.database.engine.connect() as db:
        found = await ledger.standings(db, task, now, workspace)
        await ledger.unqueued(db, workspace, task)
    # A message may be old, or have been taken twice.
    if any(_state(service.settings, task, one) in ("due", "queued") for _, one in found):
        is_done = await running.run(service, workspace, task, now, time.monotonic() + _SHARE)
        if is_done is False:
            await send(task.role, workspace, name)


async def states(at: Reading) -> list[TaskState]:
    found = []
    for task in sorted(TASKS.values(), key=lambda one: ROLES.index(one.role)):
        rows = await ledger.standings(at.db, task, at.now, at.workspace)
        row, standing = rows[0] if rows else (None, Standing(has_work=False))
        accounts = {
            name: getattr(row, name, None) or 0
            for name in ("runs", "examined", "recorded", "seconds")
        }
        failures = standing.failures - standing.is_leased
        found.append(
            TaskState(
                task=task.name,
                role=task.role,
                state=_state(at.settings, task, standing),
                period_seconds=task.period.total_seconds(),
                last_run=standing.last_run,
                failures=max(failures, 0),
                problem=(row and row.problem) or ("Its worker died." if failures > 0 else None),
                **accounts,
            )
        )
    return found


async def warnings(at: Reading) -> list[tuple[str, str]]:
    """For `doctor`: of every workspace, unless the token is limited to one."""
    if not await ledger.is_there(at.db):
        return []
    its, patience = ledger.tasks.c, timedelta(seconds=_UNCLAIMED * at.settings.garden_seconds)
    is_free = (its.leased_until > func.now()).is_not(True)
    kinds = (
        its.failures >= ATTEMPTS,
        its.failures.between(1, ATTEMPTS - 1),
        its.queued_at < func.now() - patience,
    )
    query = select(*(func.array_agg(its.task.distinct()).filter(one & is_free) for one in kinds))
    query = query.where(its.workspace == at.call.only) if at.call.only else query
    parked, failing, unclaimed = (
        ", ".join(one or ()) for one in (await at.db.execute(query)).one()
    )
    look = "`alaya garden status` says why, in the workspace concerned"
    found = {
        f"Parked after {ATTEMPTS} failures: {parked}." * bool(parked): (
            f"{look}, and `alaya garden run` tries again."
        ),
        f"Failing, and to be tried again: {failing}." * bool(failing): f"{look}.",
        f"No worker has claimed: {unclaimed}." * bool(unclaimed and patience): (
            "Start one with `alaya up`, or `alaya serve garden`."
        ),
    }
    return [(detail, fix) for detail, fix in found.items() if detail]
