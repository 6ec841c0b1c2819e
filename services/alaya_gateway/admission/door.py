"""The limits on requests, before anybody knows whose they are."""

from time import monotonic

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alaya import limits
from alaya.errors import TOO_MANY_FAILURES, AlayaError, TooFast
from alaya.operations.oauth import SIGN_IN_PATH
from alaya.runtime.telemetry import tracing
from alaya.settings import Settings
from alaya_gateway import messages, pages
from alaya_gateway.admission.rates import Rates, pause
from alaya_gateway.guard import PROBES
from alaya_gateway.oauth import forms
from alaya_gateway.oauth.site import (
    AUTHORIZATION_PATH,
    CONSENT_PATH,
    REGISTRATION_PATH,
    REVOCATION_PATH,
    TOKEN_PATH,
)

# Anybody may succeed at these, or guess at a short code, so every attempt counts.
_OPEN = (REGISTRATION_PATH, AUTHORIZATION_PATH, CONSENT_PATH)
# These take a secret that cannot be guessed. Only failures count, so that one client's dead token
# does not stop another's refresh.
_EXCHANGES = (TOKEN_PATH, REVOCATION_PATH, SIGN_IN_PATH)
_PAGES = (AUTHORIZATION_PATH, CONSENT_PATH, SIGN_IN_PATH)
_SESSION = b"mcp-session-id"


class Door:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        # Above the rate of calls, whose refusal MCP can put to the model as a tool's error.
        self._requests = Rates(2 * settings.rate_limit, limits.BURST_SECONDS)
        self._sign_ins = Rates(settings.sign_in_rate, limits.SIGN_IN_BURST_SECONDS)
        self._failures = Rates(settings.sign_in_rate, limits.SIGN_IN_BURST_SECONDS)
        # Each has less than its address, so that one bad token does not use up what all share.
        self._of_one_token = Rates(settings.sign_in_rate / 2, limits.SIGN_IN_BURST_SECONDS)
        self._mistakes = Rates(settings.rate_limit and limits.MISTAKE_RATE, limits.BURST_SECONDS)
        self._sessions = Rates(settings.rate_limit and limits.SESSION_RATE, limits.SESSION_BURST)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, headers = scope["path"], dict(reversed(scope["headers"]))
        address = (scope.get("client") or ("",))[0]
        who = _who(path, address, headers)
        try:
            self._check_rate(path, address, who)
            if path == "/mcp" and scope["method"] == "POST":
                if _opens_a_session(headers):
                    self._check_sessions(who)
                # Read here, because the SDK's own 413 is bare text.
                receive = forms.replayed(await messages.body(Request(scope, receive)), receive)
        except AlayaError as error:
            tracing.turned_away(error)
            if error.retry_after is not None:
                await pause()
            return await _refusal(path, error)(scope, receive, send)
        is_replaced = False

        async def watched(message: Message) -> None:
            nonlocal is_replaced
            status = message.get("status", 0)
            if status and path == "/mcp" and _leaves_no_session(scope["method"], headers, message):
                self._sessions.give_back(who)
            is_failure = 400 <= status < 500 and status != 429
            if is_failure and (error := await self._failed(status, path, address, who)):
                is_replaced = True
                await _refusal(path, error)(scope, receive, send)
            elif not is_replaced:
                await send(message)

        return await self._app(scope, receive, watched)

    def _check_rate(self, path: str, address: str, who: int) -> None:
        if path in _OPEN:
            if wait := self._sign_ins.take((address, path), monotonic()):
                raise TooFast(
                    "Too many sign-ins have come from this address.",
                    hint="Try again shortly, or raise ALAYA_SIGN_IN_RATE on the server.",
                    retry_after=wait,
                )
        # Apart, or a flood by way of a proxy would have that proxy take the gateway for dead.
        elif wait := self._requests.take((who, path in PROBES), monotonic()):
            raise TooFast(
                f"This caller is past {self._requests.per_second:,} requests a second, "
                "so nothing was done.",
                hint="Slow down, or raise ALAYA_RATE_LIMIT on the server.",
                retry_after=wait,
            )

    def _check_sessions(self, who: int) -> None:
        """The SDK keeps 10,000 for half an hour each, and then opens none for anybody."""
        if wait := self._sessions.take(who, monotonic()):
            raise TooFast(
                "This caller has opened too many MCP sessions, and left them open.",
                hint="Use one session for many calls, or end each with `DELETE /mcp`.",
                retry_after=wait,
            )

    async def _failed(self, status: int, path: str, address: str, who: int) -> TooFast | None:
        """Counted afterwards, so that a good token is served whatever its neighbours send."""
        now = monotonic()
        if status != 401 and path not in _EXCHANGES:
            if self._mistakes.take(who, now):
                await pause()  # It is still told what is wrong.
            return None
        if not (wait := self._of_one_token.take(who, now) or self._failures.take(address, now)):
            return None
        await pause()
        return TooFast(
            "That token or code is not valid, and too many such have come from this address.",
            hint="Stop whatever is sending it, and sign in again. A valid one is not held up.",
            code=TOO_MANY_FAILURES,
            retry_after=wait,
        )


def _who(path: str, address: str, headers: dict[bytes, bytes]) -> int:
    """A hash, so that no secret is kept. One that is not valid gains nothing by its own count,
    except at a probe, which would never find that out."""
    token = b"".join(headers.get(b"authorization", b"").split()[-1:])
    return hash((address, None if path in PROBES else token or headers.get(b"cookie")))


def _opens_a_session(headers: dict[bytes, bytes]) -> bool:
    """From protocol 2026-07-28 on there are none."""
    return _SESSION not in headers and headers.get(b"mcp-protocol-version", b"") < b"2026"


def _leaves_no_session(method: str, headers: dict[bytes, bytes], start: Message) -> bool:
    """Whether it ended one, or failed to open one."""
    if method == "POST":
        return _opens_a_session(headers) and start["status"] != 200
    return method == "DELETE" and start["status"] == 200


def _refusal(path: str, error: AlayaError) -> Response:
    if path in _PAGES:
        response = pages.trouble("The sign-in cannot go on", error)
        response.headers["Retry-After"] = str(error.retry_after)
        return response
    if path in (*_OPEN, *_EXCHANGES):
        return forms.failure(error, "invalid_request")
    return messages.failure(error)
