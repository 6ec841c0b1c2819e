"""MCP over HTTP, with sessions that may have begun at another gateway."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from alaya import ids, limits
from alaya.events.identity import TokenIssued
from alaya.operations.shapes import Operation
from alaya.runtime.failures import explain
from alaya.runtime.telemetry import tracing
from alaya.vocabulary import Role
from alaya_gateway import tools
from alaya_gateway.dispatch import Caller, Dispatcher


class Sessions:
    """A session lives in the gateway that opened it. Behind a balancer, the others answer its calls
    too, which need only the token. They cannot tell it that its list of tools has changed."""

    def __init__(self, dispatcher: Dispatcher, *, balanced: bool) -> None:
        manager = partial(
            StreamableHTTPSessionManager,
            tools.make_server(_Tools(dispatcher)),
            json_response=True,
            max_request_body_size=limits.REQUEST_BYTES,
            # The guard does that, for every route.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self._own, self._others = manager(), manager(stateless=True)
        self._balanced = balanced

    @asynccontextmanager
    async def run(self) -> AsyncIterator[None]:
        async with self._own.run(), self._others.run():
            yield

    async def handle_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["user"] = _as_user(scope["alaya.caller"].token)
        session = Headers(scope=scope).get("mcp-session-id") if self._balanced else None
        is_others = session and session not in self._own._server_instances
        await (self._others if is_others else self._own).handle_request(scope, receive, send)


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
        assert isinstance(context.request, Request)
        given = (context.meta or {}).get("traceparent"), context.request.headers.get("traceparent")
        with tracing.request("mcp", operation.name, str(given[0] or given[1])):
            try:
                reply = await self._dispatcher.call(_mcp_caller(context), operation, arguments)
            except Exception as error:
                raise explain(error, "passing on a tool call") from None
        output: dict[str, Any] = json.loads(reply)
        return output


def _mcp_caller(context: tools.Context) -> Caller:
    assert isinstance(context.request, Request)
    caller: Caller = context.request.scope["alaya.caller"]
    return caller


def _as_user(token: TokenIssued) -> AuthenticatedUser:
    """The SDK keeps a session to whoever opened it. A name lasts across a refresh or a rotation."""
    return AuthenticatedUser(AccessToken(token=token.token_id, client_id=token.name, scopes=[]))
