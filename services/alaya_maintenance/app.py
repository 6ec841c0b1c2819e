"""The maintenance service, which schedules the garden's work, and the garden's worker."""

import asyncio
from collections.abc import Coroutine, Sequence
from io import BufferedReader
from typing import Any

import nats.errors
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.events.maintenance import PresenceChanged
from alaya.operations import checkup
from alaya.operations.admin import ServiceReport
from alaya.operations.audit import EXPORT, VERIFY, Verdict
from alaya.operations.copies import READ_TEXTS
from alaya.runtime.decision import Reading
from alaya.runtime.failures import explain
from alaya.runtime.routes import Route
from alaya.runtime.service import Reaction, Service
from alaya.runtime.tables import todos
from alaya.runtime.todos import Todo
from alaya.settings import Settings
from alaya_maintenance import erasures, scrubs
from alaya_maintenance.audit import checking, exports
from alaya_maintenance.audit.auditor import Auditor
from alaya_maintenance.copies import backups, exporting, importing, restoring
from alaya_maintenance.copies.importing import Import as Import
from alaya_maintenance.copies.lines import File as File
from alaya_maintenance.copies.restoring import Restore as Restore
from alaya_maintenance.copies.restoring import Stores as Stores
from alaya_maintenance.copies.serving import read_texts
from alaya_maintenance.garden import atlas, health, scheduler, serving
from alaya_maintenance.projection import PROJECTION
from alaya_maintenance.workers import Queue, Worker

_QUEUED = 3
_SWEEP_EVERY = 300.0
_SETTLING = 5.0  # The first sweep waits until the start is over.


class Maintenance(Service):
    def __init__(self, settings: Settings) -> None:
        reactions: dict[str, Reaction] = {
            "erase": self._erase,
            "begin_scrub": scrubs.begin,
            "end_scrub": self._end_scrub,
            "move": _move,
        }
        self._auditor = auditor = Auditor(settings.nats_url_of("maintenance") or "")
        routes: dict[str, Route] = {
            **erasures.routes | serving.routes | health.routes | atlas.routes,
            READ_TEXTS.name: read_texts,
            VERIFY.name: lambda _, call, request: auditor.verify(self._nc, call, request),
            EXPORT.name: lambda _, call, request: auditor.export(self._nc, call, request),
        }
        super().__init__(settings, PROJECTION, routes, reactions)
        self._queue = Queue(self.database)

    async def _erase(self, _: Service, todo: Todo) -> None:
        """A whole workspace may take an hour, so only its next few steps are ever in the queue."""
        if todo.bulk:
            steps = select(todos.c.id).where(todos.c.kind == "erase", todos.c.bulk)
            async with self.reading(todo.call()) as at:
                if todo.id not in set(
                    await at.db.scalars(steps.order_by(todos.c.seq).limit(_QUEUED))
                ):
                    return
        await self._queue.send("erase", todo.id)

    async def _end_scrub(self, _: Service, todo: Todo) -> None:
        async with self.reading(todo.call()) as at:
            is_due = await scrubs.may_end(at, todo.data["scrub"])
        if is_due:
            await self._queue.send("end_scrub", todo.data["scrub"])

    def background(self) -> Sequence[Coroutine[Any, Any, None]]:
        return [
            self._sweep(),
            scheduler.run(self, self._queue.send),
            self._auditor.run(self._nc, self.settings.seal_seconds),
        ]

    async def queues(self, db: AsyncConnection) -> Sequence[checkup.Queue]:
        return [await self._queue.waiting(db)]

    async def report(self, at: Reading) -> ServiceReport:
        report = await super().report(at)
        if at.call.body.get("warnings"):
            report = report.model_copy(update={"warnings": await scheduler.warnings(at)})
        if (damage := self._auditor.damage) and not report.problem:
            return report.model_copy(update={"problem": damage.message, "hint": damage.hint})
        return report

    async def _sweep(self) -> None:
        pause = _SETTLING
        try:
            while True:
                await asyncio.sleep(pause)
                try:
                    await self._queue.send("sweep")
                    pause = _SWEEP_EVERY
                except Exception as error:
                    explain(error, "scheduling a sweep")
                    pause = _SETTLING
        finally:
            self._queue.close()


async def _move(service: Service, todo: Todo) -> None:
    """A change of presence is one append, so it needs no worker."""
    moved = PresenceChanged(memory_id=todo.data["memory_id"], presence=todo.data["presence"])
    await service.record(todo, [moved])


def build(settings: Settings) -> Service:
    return Maintenance(settings)


def build_worker(settings: Settings, clear_home: scrubs.ClearHome) -> Worker:
    return Worker(settings, clear_home)


def verify_store(nats_url: str, against: str | None) -> Verdict:
    """With no service running. It writes nothing."""
    try:
        return asyncio.run(checking.of_server(nats_url, against))
    except nats.errors.Error as error:
        raise explain(error, "checking the log") from None


def verify_export(file: BufferedReader, name: str, against: str | None) -> Verdict:
    return exports.check(file, name, against)


# These run in the `alaya` command.
back_up, export_workspace, import_workspace = backups.make, exporting.make, importing.run
restore = restoring.run
