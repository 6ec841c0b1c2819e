"""The HTTP server: `/v1/<operation>`, `/mcp`, `/whoami`, and the probes."""

import asyncio
import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from alaya import ids, inbound, limits, operations
from alaya.errors import AlayaError, Invalid, NotFound, TooLarge, Unauthenticated
from alaya.operations.shapes import Operation
from alaya.runtime import tracing
from alaya.runtime.failures import explain
from alaya.settings import Settings
from alaya.vocabulary import Role
from alaya_gateway import callers, openapi, tools
from alaya_gateway.dispatch import Caller, Dispatcher

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_DRAINED = 32 * limits.REQUEST_BYTES


class Gateway:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._dispatcher = Dispatcher(settings)
        self._listener = listener
        local = listener.getsockname()[0] in ("127.0.0.1", "::1")
        self._mcp = StreamableHTTPSessionManager(
            tools.make_server(_Tools(self._dispatcher)),
            json_response=True,
            max_request_body_size=limits.REQUEST_BYTES,
            security_settings=TransportSecuritySettings(
                enable_dns_rebinding_protection=local,
                allowed_hosts=[f"{host}:*" for host in _LOOPBACK],
                allowed_origins=[f"http://{host}:*" for host in _LOOPBACK],
            ),
        )
        app = Starlette(
            routes=[
                Route("/v1/{operation}", self._operation, methods=["POST"]),
                Route("/mcp", _Asgi(self._serve_mcp)),
                Route("/whoami", self._whoami),
                Route("/healthz", lambda _: JSONResponse({"ok": True})),
                Route("/readyz", self._ready),
                Route("/openapi.json", lambda _: _json(openapi.document())),
            ],
            exception_handlers={HTTPException: _no_such_route},
        )
        self._server = _Server(
            uvicorn.Config(app, lifespan="off", log_config=None, access_log=False, ws="none")
        )

    def healthy(self) -> bool:
        return self._server.started and self._dispatcher.connected

    async def run(self) -> None:
        async with self._mcp.run(), asyncio.TaskGroup() as tasks:
            tasks.create_task(self._dispatcher.connect())
            await self._server.serve([self._listener])

    async def _operation(self, request: Request) -> Response:
        with tracing.span("POST /v1", callers.header(request, "traceparent")):
            try:
                data = await _body(request)
                caller = await callers.of(self._dispatcher, request)
                operation = operations.find(request.path_params["operation"])
                body = inbound.parse(data, "The request") if data.strip() else {}
                response = _json(await self._dispatcher.call(caller, operation, body))
            except Exception as error:
                response = _failure(explain(error, "passing on a request"))
            response.headers["traceparent"] = tracing.traceparent() or ""
            return response

    async def _serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            scope["alaya.caller"] = await callers.of(self._dispatcher, Request(scope))
        except Exception as error:
            await _failure(explain(error, "checking a token"))(scope, receive, send)
        else:
            await self._mcp.handle_request(scope, receive, send)

    async def _whoami(self, request: Request) -> Response:
        try:
            token = (await callers.of(self._dispatcher, request)).token
        except Exception as error:
            return _failure(explain(error, "checking a token"))
        return JSONResponse(callers.described(token))

    async def _ready(self, _: Request) -> Response:
        """Ready without maintenance: a stopped garden stops nothing else."""
        try:
            reports = (await self._dispatcher.report()).services
        except Exception as error:
            return _failure(explain(error, "checking readiness"))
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


class _Asgi:
    """Starlette would take a plain function for a request handler."""

    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _mcp_caller(context: tools.Context) -> Caller:
    assert isinstance(context.request, Request)
    caller: Caller = context.request.scope["alaya.caller"]
    return caller


async def _body(request: Request) -> bytes:
    """Reads on past the limit, keeping nothing: a client that is cut off never sees the reason."""
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size <= limits.REQUEST_BYTES:
                chunks.append(chunk)
            elif size > _DRAINED:
                break
    except ClientDisconnect:
        raise Invalid("The request was cut short.", hint="Send it again.") from None
    if size > limits.REQUEST_BYTES:
        raise TooLarge(
            f"The request is larger than {limits.REQUEST_BYTES:,} bytes.", hint="Send less at once."
        )
    return b"".join(chunks)


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _failure(error: AlayaError) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else None
    return JSONResponse(error.as_json(), error.status, challenge)


def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    hint = "Operations are `POST /v1/<name>`; `/openapi.json` lists them."
    body = NotFound(f"{error.detail}.", hint=hint).as_json()
    return JSONResponse(body, error.status_code, error.headers)
