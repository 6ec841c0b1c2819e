"""Running one or more parts of Alaya in this process, until it is told to stop."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, runtime_checkable

from alaya.errors import AlayaError
from alaya.runtime.jetstream import watching

logger = logging.getLogger("alaya")

DRAIN = 6.0  # Seconds for the calls in flight. With the parting, it fits a supervisor's usual 10.
LINGER = 2.0  # Before that, a gateway behind a balancer goes on serving until that has noticed.
_PARTING = 3.0
_TIDYING = 2.2  # Enough for the last seal.
_PROBING = 4.0
_HEARTBEAT = 2.0
_UNTIL_HEALTHY = 0.1


class Part(Protocol):
    async def run(self) -> None: ...

    def healthy(self) -> bool: ...


@runtime_checkable
class Probed(Protocol):
    async def probe(self) -> None:
        """Try what a request needs. It raises, or hangs, if a request would."""


@runtime_checkable
class Draining(Protocol):
    async def drain(self) -> None:
        """Take no more calls, and return when those in flight have been answered."""


def serve(parts: Sequence[Part], health_file: Path | None = None, linger: float = 0) -> None:
    """Parts are drained in order, so one that calls others goes first."""
    # An import makes many short-lived objects, and each full collection would walk every module.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    gc.enable()
    if sys.platform == "win32":
        factory = asyncio.SelectorEventLoop
    else:
        import uvloop

        factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner, suppress(asyncio.CancelledError):
        try:
            runner.run(_serve(parts, health_file, linger))
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, AlayaError):
                raise error from None
            raise


async def _serve(parts: Sequence[Part], health_file: Path | None, linger: float) -> None:
    main, stopping = asyncio.current_task(), asyncio.Event()
    assert main
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    async with asyncio.TaskGroup() as tasks:
        for part in parts:
            tasks.create_task(part.run())
        watches = [tasks.create_task(watching.run())]
        watches += (
            [tasks.create_task(_tell_health(parts, health_file, stopping))] if health_file else []
        )
        await stopping.wait()
        # A thread that is stuck, or a server that is away, must not keep the process.
        last_resort = threading.Timer(linger + DRAIN + _PARTING, _give_up)
        last_resort.daemon = True
        last_resort.start()
        for watch in watches:
            watch.cancel()
        try:
            async with asyncio.timeout(linger + DRAIN):
                for part in parts:
                    if isinstance(part, Draining):
                        await part.drain()
        except TimeoutError:
            logger.warning("Some calls were still in flight after %.0f s, and were cut.", DRAIN)
        main.cancel()
        asyncio.get_running_loop().call_later(_TIDYING, _cancel_again)


def _give_up() -> None:
    logger.warning("It did not stop in time, and is ended as it stands. Nothing stored is lost.")
    os._exit(1)


def _cancel_again() -> None:
    """Python 3.11's `wait_for`, which every request to NATS uses, drops a cancellation that comes
    together with the answer. That task would then go on for good."""
    for task in asyncio.all_tasks():
        if task.cancelling():
            task.cancel()
    asyncio.get_running_loop().call_later(0.1, _cancel_again)


async def _tell_health(parts: Sequence[Part], file: Path, stopping: asyncio.Event) -> None:
    """The file is there, and fresh, only while a request would be served."""
    try:
        while not stopping.is_set():
            is_healthy = await _are_healthy(parts) and not stopping.is_set()
            await asyncio.to_thread(_mark, file, is_healthy)
            await asyncio.sleep(_HEARTBEAT if is_healthy else _UNTIL_HEALTHY)
    finally:
        _mark(file, False)


def _mark(file: Path, is_healthy: bool) -> None:
    with suppress(OSError):  # A full disk is no reason to stop.
        file.touch() if is_healthy else file.unlink()


async def _are_healthy(parts: Sequence[Part]) -> bool:
    if not all(part.healthy() for part in parts):
        return False
    try:
        async with asyncio.timeout(_PROBING):
            for part in parts:
                if isinstance(part, Probed):
                    await part.probe()
    except Exception:
        return False
    return True
