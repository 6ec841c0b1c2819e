"""The gateway, over HTTP or over standard input and output."""

import asyncio
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mcp.server.stdio import stdio_server

from alaya.settings import Settings
from alaya.vocabulary import Role
from alaya_gateway import tools

if TYPE_CHECKING:
    from alaya_gateway.web import Gateway


def build(settings: Settings, listener: socket.socket) -> "Gateway":
    from alaya_gateway.web import Gateway  # Not needed for stdio, which must list tools at once.

    return Gateway(settings, listener)


def serve_stdio(role: Role, call: Callable[[str, dict[str, Any]], dict[str, Any]]) -> None:
    """Serve MCP until the client closes the pipe. `call` takes each tool call to a gateway."""
    server = tools.make_server(
        lambda _: role,
        lambda _, operation, arguments: asyncio.to_thread(call, operation.name, arguments),
    )

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(serve())
