"""Serving `garden.run` and `garden.status`."""

import asyncio
import time
from datetime import datetime
from typing import get_args

from sqlalchemy import func, select

from alaya.errors import AlayaError, Unavailable
from alaya.operations import garden as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.steps import Steps
from alaya.vocabulary import Retention, Tier
from alaya_maintenance.garden import health, ledger, running, scheduler
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.planning import Plan, Task
from alaya_maintenance.garden.tasks import TASKS
from alaya_maintenance.garden.viewing import View
from alaya_maintenance.rules import telling

routes = Routes()
_SHARE = 20.0  # Seconds, well within the gateway's patience.
_POLL = 0.1


@routes.serves(ops.RUN)
async def run(service: Service, call: Call, request: ops.Run) -> ops.Pass:
    """Here, under the workers' own leases, so that it needs no worker and waits for no queue."""
    now, steps = request.time_for(call.actor, service.settings.now()), Steps()
    await ledger.ensure(service.database)
    if request.dry_run:
        async with service.reading(call) as at:
            foresight = running.Foresight(at, now)
            for task in TASKS.values():
                async for plan in foresight.of(task):
                    steps.add(await _visible(at, task, plan))
        return steps.reply(now, dry_run=True)

    async def watch(task: Task, plan: Plan) -> None:
        if plan.events:
            async with service.reading(call) as at:
                steps.add(await _visible(at, task, plan))

    deadline, is_done, failures = time.monotonic() + _SHARE, True, []
    for task in TASKS.values():
        try:
            is_done = is_done and await _finish(service, call, task, now, deadline, watch)
        except Unavailable:
            raise
        except AlayaError as error:
            failures.append(ops.Failure(task=task.name, problem=f"{error.message} {error.hint}"))
    return steps.reply(now, dry_run=False).model_copy(
        update={"done": is_done, "failures": failures}
    )


async def _finish(
    service: Service, call: Call, task: Task, now: datetime, deadline: float, watch: running.Watcher
) -> bool:
    while time.monotonic() < deadline:
        async with service.reading(call) as at:
            found = await ledger.standings(at.db, task, now, at.workspace)
        if not any(one.has_work or one.failures for _, one in found):
            return True
        if await running.run(service, call.workspace, task, now, deadline, watch):
            return True
        await asyncio.sleep(_POLL)
    return False


async def _visible(at: Reading, task: Task, plan: Plan) -> list[ops.Step]:
    steps = [
        step
        for event in plan.events
        for step in telling.steps(
            task.role, event, plan.memories.get(getattr(event, "memory_id", ""))
        )
    ]
    seen = await (await View.open(at)).among(id for step in steps for id in step.object_ids)
    return [step for step in steps if seen.issuperset(step.object_ids)]


@routes.serves(ops.STATUS)
async def status(service: Service, call: Call, _: ops.Status) -> ops.Tended:
    await ledger.ensure(service.database)
    async with service.reading(call) as at:
        view = await View.open(at)
        states = t.memories.c["presence", "retention"]
        counted = (
            select(*states, func.count().label("memories")).where(view.governed()).group_by(*states)
        )
        presence = dict.fromkeys((*get_args(Tier), "dormant"), 0)
        retention = dict.fromkeys(get_args(Retention), 0)
        for row in await at.db.execute(counted):
            presence[row.presence] = presence.get(row.presence, 0) + row.memories
            retention[row.retention] += row.memories
        its = t.suggestions.c
        waiting = select(its.memories).where(its.workspace == at.workspace, its.verdict.is_(None))
        suggested = (await at.db.scalars(waiting)).all()
        seen = await view.among(id for some in suggested for id in some)
        clusters = select(func.count()).where(t.clusters.c.workspace == at.workspace)
        last, is_due = await health.checkpoint_state(view)
        return ops.Tended(
            scheduled=bool(at.settings.garden_seconds),
            presence=presence,
            retention=retention,
            findings=sum((await health.counts(view)).values()),
            suggestions=sum(map(seen.issuperset, suggested)),
            clusters=await at.db.scalar(clusters) or 0,
            last_checkpoint=last,
            checkpoint_due=is_due,
            tasks=await scheduler.states(at),
        )
