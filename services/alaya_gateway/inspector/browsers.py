"""Signing a browser in and out, and knowing that a request is its person's own."""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from alaya import ids
from alaya.errors import Forbidden
from alaya.operations.identity import ADD_KEY, CREATE_TOKEN, INVITE
from alaya.operations.oauth import MAKE_CODE, MAKE_LINK, Enter, Leave
from alaya.operations.shapes import Operation
from alaya.reach import Reach, is_local, origin_of
from alaya.settings import Settings
from alaya_gateway import credentials
from alaya_gateway.dispatch import Caller, Dispatcher
from alaya_gateway.inspector.addresses import ROOT
from alaya_gateway.oauth.grants import Grants

CSRF_HEADER = "Alaya-CSRF"
_MINTING = {one.name for one in (MAKE_LINK, MAKE_CODE, INVITE, ADD_KEY)}


def csrf_of(caller: Caller) -> str:
    return ids.derive("csrf", caller.secret)


def check_outlasts_nothing(operation: Operation[Any, Any], body: Mapping[str, Any]) -> None:
    """A sign-in ends, so it is not to be exchanged for a person's credentials, which might not."""
    is_for_a_person = operation is CREATE_TOKEN and body.get("role") != "agent"
    if is_for_a_person or operation.name in _MINTING:
        raise Forbidden(
            "A browser cannot make a person's credentials.", hint="Use the command line for that."
        )


@dataclass(frozen=True, slots=True)
class Browsers:
    settings: Settings
    reach: Reach
    dispatcher: Dispatcher
    grants: Grants

    def cookie(self, request: Request, what: str = "browser") -> str:
        return request.cookies.get(_name(request, what), "")

    def keep(self, request: Request, response: Response, what: str, value: str, life: int) -> None:
        response.set_cookie(
            _name(request, what),
            value,
            max_age=life,
            path=ROOT,
            secure=self._origin(request).startswith("https:"),
            httponly=True,
            samesite="lax",  # So that a teammate's link to a memory opens. No GET changes anything.
        )

    async def sign_in(self, request: Request, response: Response, code: str) -> None:
        cookie = secrets.token_hex(32)
        step = Enter(link_id=ids.of_link(code), browser_id=ids.of_browser(cookie))
        expires = (await self.grants.take(step)).expires
        assert expires
        life = int((expires - self.settings.now()).total_seconds())
        self.keep(request, response, "browser", cookie, life)

    async def sign_out(self, request: Request, response: Response) -> None:
        await self.grants.take(Leave(browser_id=ids.of_browser(self.cookie(request))))
        self.keep(request, response, "browser", "", 0)

    async def caller(self, request: Request, workspace: str) -> Caller:
        cookie = self.cookie(request)
        token = await credentials.behind_cookie(self.dispatcher.log, cookie, self.settings.now())
        caller = Caller(cookie, token, workspace, session="inspector")
        if request.method not in ("GET", "HEAD"):
            self._check_is_own(request, caller)
        return caller

    def _check_is_own(self, request: Request, caller: Caller) -> None:
        """The guard lets any page on loopback call, and loopback's ports share their cookies."""
        here, given = self._origin(request), request.headers.get(CSRF_HEADER, "")
        is_ours = request.headers.get("origin", here) == here
        if not (is_ours and hmac.compare_digest(given.encode(), csrf_of(caller).encode())):
            raise Forbidden(
                "That request did not come from a page of this sign-in, so nothing was done.",
                hint="Reload the page. Behind a proxy, the server needs ALAYA_PUBLIC_URL.",
                code="CSRF",
            )

    def _origin(self, request: Request) -> str:
        """As the browser has it. A proxy may pass on a name of its own."""
        direct = origin_of(f"http://{request.headers.get('host', '')}") or ""
        public = self.reach.public_url
        headers = request.headers
        is_proxied = headers.get("origin") == public or headers.get("x-forwarded-proto") == "https"
        return public if public and (is_proxied or not is_local(direct)) else direct


def _name(request: Request, what: str) -> str:
    """With the port, or two Alayas on one machine would sign each other out."""
    return f"alaya-{what}-{request.url.port}" if request.url.port else f"alaya-{what}"
