"""Dramatiq: the queue, and the workers that take jobs from it.

Messages carry only row ids, and the scheduler sends a job again until its row is closed. So the
queue holds no words and nothing that would be missed.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import UUID

import dramatiq
import psycopg
from dramatiq.middleware import CurrentMessage
from dramatiq_postgres import PostgresBroker
from dramatiq_postgres.schema import init
from psycopg_pool import ConnectionPool
from sqlalchemy import Text, cast, column, func, select, table
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import ids
from alaya.operations import checkup
from alaya.runtime import checkups
from alaya.runtime.failures import explain
from alaya.runtime.postgres.database import Database
from alaya.runtime.service import Service
from alaya.runtime.telemetry import tracing
from alaya.settings import Settings
from alaya_maintenance import jobs, scrubs
from alaya_maintenance.garden import scheduler
from alaya_maintenance.garden.ledger import SCHEMA
from alaya_maintenance.projection import PROJECTION

logger = logging.getLogger("alaya")

_QUEUE = "garden"
_THREADS = 2
_MESSAGES = table("queue", column("state"), column("mtime"), schema=SCHEMA)
_IS_WAITING = f"SELECT FROM {SCHEMA}.queue WHERE message_id = %s AND state = 'queued'"
Job = Callable[..., Coroutine[Any, Any, None]]


class Queue:
    def __init__(self, database: Database) -> None:
        self._conninfo = database.conninfo
        self._pool = ConnectionPool(
            database.conninfo,
            min_size=0,
            max_size=8,
            max_idle=10,
            timeout=5,
            reconnect_timeout=2,  # Or its pauses grow to a minute while Postgres is away.
            check=ConnectionPool.check_connection,
            open=True,
        )
        # No retries: to-do rows and the Scheduler do that. Polling spares a connection for LISTEN.
        self.broker = PostgresBroker(
            pool=self._pool,
            schema=SCHEMA,
            results=False,
            middleware=[CurrentMessage()],
            listen=False,
            notify=False,
            poll_interval=0.25,
        )

    def ensure(self) -> None:
        with psycopg.connect(self._conninfo) as db:
            init(db.cursor(), schema=SCHEMA)

    async def send(self, job: str, *args: str) -> None:
        # One id for each piece of work, so that it waits in the queue only once.
        id = str(UUID(ids.derive(job, *args)))
        message = dramatiq.Message[None](
            _QUEUE, job, args, {}, {"trace": tracing.traceparent()}, id
        )
        await asyncio.to_thread(self.ensure)
        await asyncio.to_thread(self._enqueue, message)

    def _enqueue(self, message: dramatiq.Message[None]) -> None:
        """One that is waiting keeps its place, and its age."""
        with self._pool.connection() as db:
            is_waiting = db.execute(_IS_WAITING, [message.message_id]).rowcount
        if not is_waiting:
            self.broker.enqueue(message)

    async def waiting(self, db: AsyncConnection) -> checkup.Queue:
        if not await db.scalar(select(func.to_regclass(_MESSAGES.fullname).is_not(None))):
            return checkup.Queue(name="jobs", depth=0, seconds=0)
        is_queued = cast(_MESSAGES.c.state, Text) == "queued"
        return await checkups.queue_of(db, "jobs", _MESSAGES.c.mtime, is_queued)

    def close(self) -> None:
        self._pool.close(timeout=1)


class Worker:
    """Reads maintenance's projection, which the maintenance service keeps."""

    def __init__(self, settings: Settings, clear_home: scrubs.ClearHome) -> None:
        self._jobs: dict[str, Job] = {
            "erase": jobs.erase,
            "end_scrub": partial(scrubs.end, clear_home=clear_home),
            "sweep": jobs.sweep,
        }
        self._service = Service(settings, PROJECTION, {})
        self._working = False
        self._running: set[tuple[str, ...]] = set()

    def healthy(self) -> bool:
        return self._working

    async def probe(self) -> None:
        await self._service.probe()

    async def run(self) -> None:
        tracing.part.set("garden")
        service, queue = self._service, Queue(self._service.database)
        self._jobs |= dict.fromkeys(scheduler.ROLES, partial(scheduler.share, send=queue.send))
        for priority, name in enumerate(self._jobs):  # The lowest goes first.
            declare = dramatiq.actor(
                actor_name=name, queue_name=_QUEUE, priority=priority, broker=queue.broker
            )
            declare(self._blocking(name))
        worker = dramatiq.Worker(queue.broker, worker_threads=_THREADS, worker_timeout=250)
        async with service.connected():
            while not self._working:
                try:
                    await service.database.provision()
                    await asyncio.to_thread(queue.ensure)
                    self._working = True
                except Exception as error:
                    logger.warning("The garden is waiting: %s", explain(error, "starting"))
                    await asyncio.sleep(1)
            worker.start()
            try:
                await asyncio.Event().wait()
            finally:
                await asyncio.to_thread(worker.stop, 1000)
                queue.close()

    def _blocking(self, name: str) -> Callable[..., None]:
        """Dramatiq calls from its own threads, and the connections belong to this loop."""
        loop = asyncio.get_running_loop()

        def actor(*args: str) -> None:
            message = CurrentMessage.get_current_message()
            work = self._work(name, args, message.options.get("trace") if message else None)
            with suppress(CancelledError):  # The process is stopping, and the job is sent again.
                asyncio.run_coroutine_threadsafe(work, loop).result()

        return actor

    async def _work(self, name: str, args: Sequence[str], trace: str | None) -> None:
        """A long job is sent again while it runs, and would take every thread. A role's share of
        the garden is let through: it sends itself on purpose."""
        if (job := (name, *args)) in self._running and name not in scheduler.ROLES:
            return
        self._running.add(job)
        tracing.part.set("garden")
        with tracing.job(name, trace):
            try:
                await self._jobs[name](self._service, *args)
            except Exception as error:
                # Not raised: Dramatiq would store its message, which may quote words.
                problem = explain(error, f"running the {name} job")
                logger.warning("The %s job will be tried again: %s", name, problem)
            finally:
                self._running.discard(job)
