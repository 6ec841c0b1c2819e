"""Who an HTTP request comes from."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alaya.errors import Unauthenticated
from alaya.events.identity import TokenIssued
from alaya.operations.identity import REDEEM
from alaya_gateway.dispatch import Caller, Dispatcher

_RECHECK = 1.0  # Seconds. A stream carries no memory, and each call on it is checked by itself.


async def of(dispatcher: Dispatcher, request: Request) -> Caller:
    scheme, _, secret = (header(request, "authorization") or "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    joining = request.path_params.get("operation") in (REDEEM.name, REDEEM.tool_name)
    token = await dispatcher.authenticate(secret, joining=joining)
    if header(request, "alaya-role") == "agent":  # Anybody may ask for less.
        token = token.model_copy(update={"role": "agent"})
    is_mcp = request.url.path == "/mcp"
    return Caller(
        secret=secret,
        token=token,
        workspace=header(request, "alaya-workspace"),
        session=header(request, "alaya-session") or header(request, "mcp-session-id"),
        # Over MCP the headers belong to the connection, not to one call.
        idempotency_key=None if is_mcp else header(request, "idempotency-key"),
        signature=None if is_mcp else header(request, "alaya-signature"),
    )


async def while_allowed(
    admit: Callable[[], Awaitable[Caller]], app: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """Serve a request that may stay open. When its token stops working, the app is told that the
    client has left, and the client that the stream has ended."""

    async def stopped() -> Message:
        while True:
            await asyncio.sleep(_RECHECK)
            try:
                await admit()
            except Unauthenticated:
                return {"type": "http.disconnect"}
            except Exception:
                continue

    is_open, watch = False, asyncio.ensure_future(stopped())

    async def hear() -> Message:
        heard = asyncio.ensure_future(receive())
        try:
            done, _ = await asyncio.wait((heard, watch), return_when=asyncio.FIRST_COMPLETED)
            return (heard if heard in done else watch).result()
        finally:
            heard.cancel()

    async def say(message: Message) -> None:
        nonlocal is_open
        is_open = message["type"] == "http.response.start" or bool(message.get("more_body"))
        await send(message)

    try:
        await app(scope, hear, say)
        if is_open and watch.done():
            await send({"type": "http.response.body"})
    finally:
        watch.cancel()


def described(token: TokenIssued) -> dict[str, Any]:
    return {"name": token.name, "person": token.person, "role": token.role}


def header(request: Request, name: str) -> str | None:
    """Clients send names in UTF-8 or in Latin-1, and Starlette reads all of them as Latin-1."""
    value = request.headers.get(name)
    try:
        return value and value.encode("latin-1").decode().strip()
    except UnicodeDecodeError:
        return value
