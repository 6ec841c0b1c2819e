"""MCP over HTTP, with sessions that may have begun at another gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from alaya import limits


class Sessions:
    """A session lives in the gateway that opened it. Behind a balancer, the others answer its calls
    too, which need only the token. They cannot tell it that its list of tools has changed."""

    def __init__(self, server: Server[Any], *, balanced: bool) -> None:
        manager = partial(
            StreamableHTTPSessionManager,
            server,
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
        session = Headers(scope=scope).get("mcp-session-id") if self._balanced else None
        is_others = session and session not in self._own._server_instances
        await (self._others if is_others else self._own).handle_request(scope, receive, send)
