"""The HTTP server: `/v1/<operation>`, `/mcp`, `/whoami`, OAuth, the Inspector, and the probes."""

import asyncio
import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from alaya import ids, inbound, limits, operations, reach
from alaya.errors import NotFound
from alaya.operations.shapes import Operation
from alaya.runtime import tracing
from alaya.runtime.failures import explain
from alaya.settings import Settings
from alaya.vocabulary import Role
from alaya_gateway import callers, messages, openapi, tools
from alaya_gateway.dispatch import Caller, Dispatcher
from alaya_gateway.guard import Guard
from alaya_gateway.inspector import routes as inspector
from alaya_gateway.inspector.browsers import Browsers
from alaya_gateway.oauth import endpoints, site
from alaya_gateway.oauth.grants import Grants

_ENDING = 1.0


class Gateway:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._dispatcher = Dispatcher(settings)
        self._listener = listener
        self._reach = reach.of(settings)
        self._grants = Grants(self._dispatcher)
        self._mcp = StreamableHTTPSessionManager(
            tools.make_server(_Tools(self._dispatcher)),
            json_response=True,
            max_request_body_size=limits.REQUEST_BYTES,
            # The guard does that, for every route.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        app = Starlette(
            routes=[
                Route("/v1/{operation}", self._operation, methods=["POST"]),
                Route("/mcp", _Asgi(self._serve_mcp)),
                Route("/whoami", self._whoami),
                Route("/healthz", lambda _: JSONResponse({"ok": True})),
                Route("/readyz", self._ready),
                Route("/openapi.json", lambda _: messages.json(openapi.document())),
                *endpoints.routes(self._reach, self._grants),
                *inspector.routes(Browsers(settings, self._reach, self._dispatcher, self._grants)),
            ],
            exception_handlers={HTTPException: _no_such_route},
        )
        config = uvicorn.Config(
            Guard(app, self._reach),
            lifespan="off",
            log_config=None,
            access_log=False,
            ws="none",
            proxy_headers=False,  # Or a header could say which address a request came from.
        )
        self._server = _Server(config)

    def healthy(self) -> bool:
        return self._server.started and self._dispatcher.connected

    async def run(self) -> None:
        async with self._mcp.run(), asyncio.TaskGroup() as tasks:
            tasks.create_task(self._dispatcher.connect())
            try:
                await self._server.serve([self._listener])
            finally:
                await self._server.hang_up()

    async def _operation(self, request: Request) -> Response:
        with tracing.span("POST /v1", callers.header(request, "traceparent")):
            try:
                data = await messages.body(request)
                caller = await self._grants.admit(request)
                operation = operations.find(request.path_params["operation"])
                body = inbound.parse(data, "The request") if data.strip() else {}
                response = messages.json(await self._dispatcher.call(caller, operation, body))
            except Exception as error:
                response = messages.failure(explain(error, "passing on a request"))
            response.headers["traceparent"] = tracing.traceparent() or ""
            return response

    async def _serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        here = site.find(self._reach, request)
        admit = partial(self._grants.admit, request, here)
        try:
            caller = scope["alaya.caller"] = await admit()
        except Exception as error:
            refusal = messages.failure(
                explain(error, "checking a token"), site.challenge(here, request)
            )
            await refusal(scope, receive, send)
        else:
            scope["user"] = callers.as_user(caller.token)
            await callers.while_allowed(admit, self._mcp.handle_request, scope, receive, send)

    async def _whoami(self, request: Request) -> Response:
        try:
            token = (await self._grants.admit(request)).token
        except Exception as error:
            return messages.failure(explain(error, "checking a token"))
        return JSONResponse(callers.described(token))

    async def _ready(self, _: Request) -> Response:
        """Ready without maintenance: a stopped garden stops nothing else."""
        try:
            reports = (await self._dispatcher.report()).services
        except Exception as error:
            return messages.failure(explain(error, "checking readiness"))
        states = {name: report.state for name, report in reports.items()}
        ready = all(state == "ready" for name, state in states.items() if name != "maintenance")
        return JSONResponse({"ok": ready, "services": states}, 200 if ready else 503)


class _Tools:
    """MCP over HTTP, where each request brings its own token."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    async def role(self, context: tools.Context) -> Role:
        return _mcp_caller(context).token.role

    def session(self, context: tools.Context) -> str:
        caller = _mcp_caller(context)
        return ids.of_session(caller.token.name, caller.workspace or "", caller.session or "")

    async def invoke(
        self, context: tools.Context, operation: Operation[Any, Any], arguments: dict[str, Any]
    ) -> dict[str, Any]:
        with tracing.span("tools/call"):
            try:
                reply = await self._dispatcher.call(_mcp_caller(context), operation, arguments)
            except Exception as error:
                raise explain(error, "passing on a tool call") from None
        output: dict[str, Any] = json.loads(reply)
        return output


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The process has one handler, for all of its parts.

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


def _mcp_caller(context: tools.Context) -> Caller:
    assert isinstance(context.request, Request)
    caller: Caller = context.request.scope["alaya.caller"]
    return caller


def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    hint = "Operations are `POST /v1/<name>`; `/openapi.json` lists them."
    body = NotFound(f"{error.detail}.", hint=hint).as_json()
    return JSONResponse(body, error.status_code, error.headers)
