"""The HTTP server: `/v1/<operation>`, `/mcp`, `/whoami`, OAuth, the Inspector, and the probes."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alaya import inbound, operations, reach
from alaya.errors import NotFound, Unauthenticated, Unavailable
from alaya.operations.admin import ServiceReport
from alaya.runtime import process
from alaya.runtime.failures import explain
from alaya.runtime.jetstream import bus
from alaya.runtime.telemetry import tracing
from alaya.settings import Settings
from alaya_gateway import callers, messages, openapi, sdk
from alaya_gateway.admission.door import Door
from alaya_gateway.dispatch import Caller, Dispatcher
from alaya_gateway.guard import Guard
from alaya_gateway.inspector import routes as inspector
from alaya_gateway.inspector.browsers import Browsers
from alaya_gateway.oauth import routes as oauth
from alaya_gateway.oauth import site
from alaya_gateway.oauth.grants import Grants

if TYPE_CHECKING:
    from alaya_gateway.sessions import Sessions

_ENDING = 1.0
_READYING = 3.0
_CATCHING_UP = 1.5


class Gateway:
    def __init__(
        self, settings: Settings, listener: socket.socket, *, balanced: bool = False
    ) -> None:
        self._dispatcher = Dispatcher(settings)
        self._listener = listener
        self._reach = reach.of(settings)
        self._grants = Grants(self._dispatcher)
        self._balanced, self._mcp_is_wanted = balanced, asyncio.Event()
        self._linger = process.LINGER if balanced else 0.0
        self._stopping = False
        app = Starlette(
            routes=[
                Route("/v1/{operation}", self._operation, methods=["POST"]),
                Route("/mcp", _Asgi(self._serve_mcp)),
                Route("/whoami", self._whoami),
                Route("/healthz", lambda _: JSONResponse({"ok": True})),
                Route("/readyz", self._ready),
                Route("/openapi.json", lambda _: messages.json(openapi.document())),
                *oauth.routes(self._reach, self._grants),
                *inspector.routes(Browsers(settings, self._reach, self._dispatcher, self._grants)),
            ],
            exception_handlers={HTTPException: _no_such_route},
        )
        config = uvicorn.Config(
            Guard(Door(app, settings), self._reach),
            lifespan="off",
            log_config=None,
            access_log=False,
            ws="none",
            proxy_headers=False,  # Or a header could say which address a request came from.
        )
        self._server = _Server(config)

    def healthy(self) -> bool:
        return self._server.started and self._dispatcher.connected

    async def probe(self) -> None:
        if not _is_ready(await self._states()):
            raise Unavailable("A service is not ready.", hint="Run `alaya doctor`.")

    async def drain(self) -> None:
        self._stopping = True
        await asyncio.sleep(self._linger)
        await self._server.drain()

    async def run(self) -> None:
        tracing.part.set("gateway")
        self._mcp: asyncio.Future[Sessions] = asyncio.Future()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_mcp())
            tasks.create_task(self._dispatcher.connect())
            try:
                await self._server.serve([self._listener])
            finally:
                await self._server.hang_up()

    async def _keep_mcp(self) -> None:
        await self._mcp_is_wanted.wait()
        await sdk.loaded()
        from alaya_gateway.sessions import Sessions

        sessions = Sessions(self._dispatcher, balanced=self._balanced)
        async with sessions.run():
            self._mcp.set_result(sessions)
            await asyncio.Future()  # Until the gateway stops.

    async def _operation(self, request: Request) -> Response:
        name = request.path_params["operation"]
        with tracing.request("http", name, callers.header(request, "traceparent")):
            try:
                data = await messages.body(request)
                caller = await self._grants.admit(request)
                operation = operations.find(name)
                body = inbound.parse(data, "The request") if data.strip() else {}
                response = messages.json(await self._dispatcher.call(caller, operation, body))
            except Exception as error:
                response = messages.failure(explain(error, "passing on a request"))
            response.headers["traceparent"] = tracing.traceparent() or ""
            return response

    async def _serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        here = site.find(self._reach, request)
        is_stream = False

        async def admit() -> Caller:
            if is_stream and self._stopping:  # It ends cleanly, and its client opens another.
                raise Unauthenticated("The gateway is stopping.", hint="Connect again.")
            return await self._grants.admit(request, here)

        async def say(message: Message) -> None:
            nonlocal is_stream
            is_stream |= b"event-stream" in dict(message.get("headers", ())).get(
                b"content-type", b""
            )
            await send(message)

        try:
            scope["alaya.caller"] = await admit()
        except Exception as error:
            refusal = messages.failure(
                explain(error, "checking a token"), site.challenge(here, request)
            )
            await refusal(scope, receive, send)
        else:
            self._mcp_is_wanted.set()
            sessions = await asyncio.shield(self._mcp)
            await callers.while_allowed(admit, sessions.handle_request, scope, receive, say)

    async def _whoami(self, request: Request) -> Response:
        try:
            token = (await self._grants.admit(request)).token
        except Exception as error:
            return messages.failure(explain(error, "checking a token"))
        return JSONResponse(callers.described(token))

    async def _ready(self, request: Request) -> Response:
        """A balancer asks `?gateway`: a service that is away is as far from every other gateway,
        and the calls that do not need it should still be answered. So is a NATS with no leader."""
        try:
            if self._stopping:
                raise Unavailable("The gateway is stopping.", hint="Use another, or start it.")
            async with asyncio.timeout(_READYING + _CATCHING_UP):
                if "gateway" in request.query_params:
                    await self._dispatcher.ping()
                    return JSONResponse({"ok": True})
                states = await self._states()
        except TimeoutError:
            return messages.failure(bus.unreachable())
        except Exception as error:
            return messages.failure(explain(error, "checking readiness"))
        ready = _is_ready(states)
        return JSONResponse({"ok": ready, "services": states}, 200 if ready else 503)

    async def _states(self) -> dict[str, str]:
        """A service that follows the log from far behind, as in a rebuild, would refuse a call."""
        clock = asyncio.get_running_loop().time
        report = await self._dispatcher.report()
        head, deadline = report.head, clock() + _CATCHING_UP
        while True:
            states = {name: _state(one, head) for name, one in report.services.items()}
            if _is_ready(states) or "behind" not in states.values() or clock() > deadline:
                return states
            report = await self._dispatcher.report()


def _state(report: ServiceReport, head: int) -> str:
    return "behind" if report.state == "ready" and report.position < head else report.state


def _is_ready(states: dict[str, str]) -> bool:
    """Without maintenance too: a stopped garden stops nothing else."""
    return all(state == "ready" for name, state in states.items() if name != "maintenance")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The process has one handler, for all of its parts.

    async def drain(self) -> None:
        for server in self.servers if self.started else ():
            server.close()
        if self.server_state.connections:
            await asyncio.sleep(0.05)  # One that was just accepted has yet to say what it wants.
        while self.server_state.connections:
            for connection in list(self.server_state.connections):
                connection.shutdown()  # At once if it is idle, or else after its answer.
            await asyncio.sleep(0.01)

    async def hang_up(self) -> None:
        """An open stream ends quietly when its connection does. Cancelled, it logs a fault."""
        for server in self.servers if self.started else ():
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=_ENDING)


class _Asgi:
    """Starlette would take a plain function for a request handler."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    hint = "Operations are `POST /v1/<name>`; `/openapi.json` lists them."
    body = NotFound(f"{error.detail}.", hint=hint).as_json()
    return JSONResponse(body, error.status_code, error.headers)
