"""The consent page: what it shows, and what a person's answer does."""

import hmac
import secrets
from dataclasses import dataclass

from mcp.server.auth.provider import construct_redirect_uri
from pydantic import AnyUrl
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from alaya import ids, limits
from alaya.errors import AlayaError, Forbidden, Invalid
from alaya.events.oauth import Proof
from alaya.operations.oauth import Give
from alaya.reach import Reach
from alaya_gateway import callers, pages
from alaya_gateway.oauth import clients
from alaya_gateway.oauth.provider import Provider
from alaya_gateway.oauth.seals import Asked, Code
from alaya_gateway.oauth.site import CONSENT_PATH

_LONGEST_CODE = 24  # With room for stray spaces. No token is this short.
_AGAIN = "Start the sign-in again from the client."


def place(redirect_uri: str) -> str:
    """The part of it that a person should judge. A foreign name is in Punycode by now."""
    uri = AnyUrl(redirect_uri)
    if clients.is_local(uri):
        return "an app on this computer"
    return str(uri.host) if uri.scheme == "https" else f"the app that opens {uri.scheme}: links"


@dataclass(frozen=True, slots=True)
class Page:
    reach: Reach

    async def serve(self, provider: Provider, request: Request) -> Response:
        given, site = provider.given, provider.site
        asked = provider.seals.open(Asked, given.get("request", ""))
        if asked is None or asked.audience != site.audience:
            raise Invalid("This sign-in has expired, or was not started here.", hint=_AGAIN)
        is_secure = site.issuer.startswith("https:")
        cookie = "__Host-alaya-consent" if is_secure else "alaya-consent"
        kept = request.cookies.get(cookie, "")
        browser = kept if ids.is_prefix(kept) else secrets.token_hex(16)
        person = self._named_by_proxy(request)
        csrf = provider.seals.derived("form", browser, asked.nonce, person or "")
        problem = None
        if request.method == "POST":
            # Loopback's ports share their cookies, so the origin must be this very one.
            is_ours = request.headers.get("origin", site.issuer) == site.issuer
            if not (is_ours and hmac.compare_digest(given.get("csrf", "").encode(), csrf.encode())):
                raise Forbidden(
                    "That answer did not come from this browser's consent page.",
                    hint=f"Allow cookies for this site. {_AGAIN}",
                )
            try:
                return await _answer(provider, asked, person)
            except AlayaError as error:
                problem = error
        # A 401 would promise an HTTP challenge, and this is a form.
        status = 200 if problem is None else 403 if problem.status == 401 else problem.status
        response = pages.card(
            "consent.html",
            status,
            title="Allow a client",
            asked=asked,
            given=given,
            csrf=csrf,
            person=person,
            problem=problem,
            place=place(asked.redirect_uri),
            path=CONSENT_PATH,
            longest=limits.WORKSPACE_NAME,
        )
        response.set_cookie(cookie, browser, secure=is_secure, httponly=True, samesite="lax")
        return response

    def _named_by_proxy(self, request: Request) -> str | None:
        header, peer = self.reach.proxy_header, request.client
        if not (header and peer and self.reach.trusts(peer.host)):
            return None
        # Of two, one may be the visitor's own, which the proxy failed to remove.
        is_alone = len(request.headers.getlist(header)) == 1
        return (callers.header(request, header) or None) if is_alone else None


async def _answer(provider: Provider, asked: Asked, person: str | None) -> Response:
    if provider.given.get("answer") == "allow":
        outcome = {"code": await _allow(provider, asked, person)}
    else:
        outcome = {"error": "access_denied"}
    back = construct_redirect_uri(
        asked.redirect_uri, **outcome, state=asked.state, iss=provider.site.issuer
    )
    return RedirectResponse(back, 303, {"Cache-Control": "no-store"})


async def _allow(provider: Provider, asked: Asked, person: str | None) -> str:
    workspace = provider.given.get("workspace", "").strip()
    if not 0 < len(workspace) <= limits.WORKSPACE_NAME:
        raise Invalid(
            f"A workspace's name has 1 to {limits.WORKSPACE_NAME} characters.",
            hint="`alaya status` shows it.",
        )
    proof, shown = _proof(provider.given.get("code", "").strip(), person)
    writes = "write" in asked.scopes and "write" in provider.given
    ticket = Code(
        consent_id=secrets.token_hex(16),
        scopes=["read", "write"] if writes else ["read"],
        **asked.model_dump(include=set(Code.model_fields) - {"nonce", "scopes"}),
    )
    code = provider.seals.seal(ticket)
    step = Give(
        consent_id=ticket.consent_id,
        proof=proof,
        shown=shown,
        client=asked.client,
        client_name=asked.client_name,
        redirect_uri=asked.redirect_uri,
        resource=asked.audience,
        workspace=workspace,
        read_only=not writes,
        secret_id=ids.of_token(code),
    )
    await provider.grants.take(step)
    return code


def _proof(typed: str, person: str | None) -> tuple[Proof, str]:
    if len(typed) > _LONGEST_CODE:
        return "token", ids.of_token(typed)
    if typed:
        return "code", typed
    if person:
        return "proxy", person
    raise Invalid("The sign-in code is missing.", hint="Run `alaya consent code` for one.")
