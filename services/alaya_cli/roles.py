"""Asking the gateway for the role of a token."""

from typing import get_args

from alaya.errors import AlayaError
from alaya.settings import Settings
from alaya.vocabulary import Role
from alaya_cli.client import Client
from alaya_cli.home import Home

_TIMEOUT = 2  # It only chooses which tools to list, and a host is waiting for the list.


def of_token(settings: Settings) -> Role | None:
    """None when no gateway says. It starts nothing, and leaves errors to the first real call."""
    try:
        client = Client(settings.url or Home(settings.home).gateway_url(), settings.token, "-")
        headers = {"Authorization": f"Bearer {client.token}".encode()}
        _, reply = client.request("GET", "/whoami", None, headers, _TIMEOUT)
    except (AlayaError, OSError, ValueError):  # The last is a token that cannot be a header.
        return None
    return reply["role"] if reply.get("role") in get_args(Role) else None
