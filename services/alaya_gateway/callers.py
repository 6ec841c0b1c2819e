"""Who an HTTP request comes from."""

from typing import Any

from starlette.requests import Request

from alaya.events.identity import TokenIssued
from alaya_gateway.dispatch import Caller, Dispatcher


async def of(dispatcher: Dispatcher, request: Request) -> Caller:
    scheme, _, secret = (header(request, "authorization") or "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    return Caller(
        secret=secret,
        token=await dispatcher.authenticate(secret),
        workspace=header(request, "alaya-workspace"),
        session=header(request, "alaya-session") or header(request, "mcp-session-id"),
        # Over MCP the headers belong to the connection, not to one call.
        idempotency_key=None if request.url.path == "/mcp" else header(request, "idempotency-key"),
    )


def described(token: TokenIssued) -> dict[str, Any]:
    return {"name": token.name, "person": token.person, "role": token.role}


def header(request: Request, name: str) -> str | None:
    """Clients send names in UTF-8 or in Latin-1, and Starlette reads all of them as Latin-1."""
    value = request.headers.get(name)
    try:
        return value and value.encode("latin-1").decode().strip()
    except UnicodeDecodeError:
        return value
