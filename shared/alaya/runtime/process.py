"""Running one or more parts of Alaya in this process, until it is told to stop."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from alaya.errors import AlayaError
from alaya.runtime import failures

_HEARTBEAT = 2.0
_UNTIL_HEALTHY = 0.1


class Part(Protocol):
    async def run(self) -> None: ...

    def healthy(self) -> bool: ...


def serve(parts: Sequence[Part], health_file: Path | None = None) -> None:
    failures.log_without_words()
    logging.getLogger("alaya").setLevel(logging.INFO)
    # An import makes many short-lived objects, and each full collection would walk every module.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    if sys.platform == "win32":
        factory = asyncio.SelectorEventLoop
    else:
        import uvloop

        factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner, suppress(asyncio.CancelledError):
        try:
            runner.run(_serve(parts, health_file))
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, AlayaError):
                raise error from None
            raise


async def _serve(parts: Sequence[Part], health_file: Path | None) -> None:
    main = asyncio.current_task()
    assert main
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main.cancel)
    async with asyncio.TaskGroup() as tasks:
        for part in parts:
            tasks.create_task(part.run())
        while health_file:
            if is_healthy := all(part.healthy() for part in parts):
                await asyncio.to_thread(health_file.touch)
            await asyncio.sleep(_HEARTBEAT if is_healthy else _UNTIL_HEALTHY)
