"""The gateway, over HTTP or over standard input and output."""

import socket
from typing import TYPE_CHECKING

from alaya.settings import Settings

if TYPE_CHECKING:
    from alaya_gateway.stdio import Bridge
    from alaya_gateway.web import Gateway


def build(settings: Settings, listener: socket.socket, *, balanced: bool = False) -> "Gateway":
    from alaya_gateway.web import Gateway  # Not needed for stdio, which must list tools at once.

    return Gateway(settings, listener, balanced=balanced)


def serve_stdio(bridge: "Bridge") -> None:
    """Serve MCP until the client closes the pipe."""
    from alaya_gateway import stdio

    stdio.serve(bridge)
