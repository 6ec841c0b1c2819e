"""Dramatiq: the queue, and the workers that take jobs from it.

Messages carry only row ids, and the scheduler sends a job again until its row is closed. So the
queue holds no words and nothing that would be missed.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any
from uuid import UUID

import dramatiq
import psycopg
from dramatiq_postgres import PostgresBroker
from dramatiq_postgres.schema import init
from psycopg_pool import ConnectionPool

from alaya import ids
from alaya.runtime.database import Database
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya_maintenance import jobs, scrubs
from alaya_maintenance.garden import scheduler
from alaya_maintenance.garden.ledger import SCHEMA
from alaya_maintenance.projection import PROJECTION

logger = logging.getLogger("alaya")

_QUEUE = "garden"
_THREADS = 2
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
            check=ConnectionPool.check_connection,
            open=True,
        )
        # No middleware: to-do rows and the Scheduler retry. Polling spares a connection for LISTEN.
        self.broker = PostgresBroker(
            pool=self._pool,
            schema=SCHEMA,
            results=False,
            middleware=[],
            listen=False,
            notify=False,
            poll_interval=0.25,
        )

    def ensure(self) -> None:
        with psycopg.connect(self._conninfo) as db:
            init(db.cursor(), schema=SCHEMA)

    async def send(self, job: str, *args: str) -> None:
        # One id for each piece of work, so that sending it again replaces the waiting message.
        id = str(UUID(ids.derive(job, *args)))
        message = dramatiq.Message[None](_QUEUE, job, args, {}, {}, id)
        await asyncio.to_thread(self.ensure)
        await asyncio.to_thread(self.broker.enqueue, message)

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

    def healthy(self) -> bool:
        return self._working

    async def run(self) -> None:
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
            try:
                asyncio.run_coroutine_threadsafe(
                    self._jobs[name](self._service, *args), loop
                ).result()
            except Exception as error:
                # Not raised: Dramatiq would store its message, which may quote words.
                logger.warning("The %s job will be tried again: %s", name, explain(error, name))

        return actor
