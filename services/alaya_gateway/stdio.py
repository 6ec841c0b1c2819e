"""MCP on standard input and output. Each tool call is passed on to a gateway."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from alaya.operations.shapes import Operation
from alaya.vocabulary import Role
from alaya_gateway import tools
from alaya_gateway.tools import Context, Json

T = TypeVar("T")

_ASKING = 2.0  # For the role, or for the roots. Codex gives a server 10 s to list its tools.
_PARTING = 2.0  # A write that is under way when the host leaves takes far less.


class Bridge(Protocol):
    """The way to a gateway. Its methods may block."""

    def role(self) -> Role | None:
        """None while no gateway says."""

    def knows_project(self) -> bool: ...

    def use_roots(self, roots: list[Path]) -> None: ...

    def call(self, operation: str, arguments: Json) -> Json: ...


class _Pipe:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._role: Role | None = None
        self._placing = asyncio.Lock()
        self._placed = False
        self._threads: list[threading.Thread] = []

    async def role(self, context: Context) -> Role:
        if self._role is None:
            with suppress(TimeoutError):
                self._role = await asyncio.wait_for(self._aside(self._bridge.role), _ASKING)
        return self._role or "agent"

    def session(self, context: Context) -> str:
        return ""  # A pipe is one session.

    async def invoke(
        self, context: Context, operation: Operation[Any, Any], arguments: Json
    ) -> Json:
        async with self._placing:
            if not self._placed and not self._bridge.knows_project():
                self._bridge.use_roots(await _roots(context))
            self._placed = True
        return await self._aside(lambda: self._bridge.call(operation.name, arguments))

    async def _aside(self, work: Callable[[], T]) -> T:
        """Python waits for the threads of `to_thread`, so a stalled call would outlive the host."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        deadline = time.monotonic() + _PARTING
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))


async def _roots(context: Context) -> list[Path]:
    """The folders that the host has open. From protocol 2026-07-28 on, a server cannot ask."""
    session = context.session
    declared = session.client_capabilities
    if not (declared and declared.roots is not None and session.can_send_request):
        return []
    try:
        async with asyncio.timeout(_ASKING):
            answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValidationError):
        return []
    places = (urlsplit(str(root.uri)) for root in answer.roots)
    return [Path(url2pathname(place.path)) for place in places if not place.netloc]


def serve(bridge: Bridge) -> None:
    pipe = _Pipe(bridge)
    server = tools.make_server(pipe)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        asyncio.run(run())
    except* BrokenPipeError:
        pass  # The host left while it was being answered.
    finally:
        pipe.close()
