"""Answering OAuth's routes, with the MCP SDK's handlers."""

import json
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlsplit

from mcp.server.auth import routes as sdk
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import ProtectedResourceMetadata
from pydantic import AnyHttpUrl, AnyUrl
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from alaya.errors import AlayaError, Invalid
from alaya.reach import Reach
from alaya.runtime.failures import explain
from alaya_gateway import pages
from alaya_gateway.oauth import clients, consent, forms, site
from alaya_gateway.oauth.forms import failure
from alaya_gateway.oauth.grants import Grants
from alaya_gateway.oauth.provider import Provider

Handler = Callable[[Provider, Request], Awaitable[Response]]

_CANNOT = "The sign-in cannot go on"


class Endpoints:
    def __init__(self, reach: Reach, grants: Grants) -> None:
        self._reach, self._grants = reach, grants
        self._handlers: dict[str, Handler] = {
            site.REGISTRATION_PATH: _register,
            site.AUTHORIZATION_PATH: _authorize,
            site.CONSENT_PATH: consent.Page(reach).serve,
            site.TOKEN_PATH: _token,
            site.REVOCATION_PATH: _revoke,
        }

    async def serve(self, path: str, request: Request) -> Response:
        if path not in self._handlers:
            return self._document(path, request)
        registers, grants = path == site.REGISTRATION_PATH, self._grants
        try:
            given, request = await forms.read(request, is_json=registers)
            here = site.of(self._reach, request)
            return await self._handlers[path](
                Provider(grants, await grants.seals(), here, given), request
            )
        except Exception as error:
            problem = explain(error, "signing a client in")
        if path in (site.AUTHORIZATION_PATH, site.CONSENT_PATH):  # A person is looking.
            return pages.trouble(_CANNOT, problem)
        return failure(problem, "invalid_client_metadata" if registers else "invalid_request")

    def _document(self, path: str, request: Request) -> Response:
        make = _of_server if path == site.SERVER_METADATA else _of_resource
        try:
            return JSONResponse(make(site.of(self._reach, request)))
        except AlayaError as error:
            return failure(error, "invalid_request")


def _of_resource(here: site.Site) -> dict[str, object]:
    fields = {
        "resource": here.resource,
        "authorization_servers": [here.issuer],
        "scopes_supported": site.SCOPES,
        "resource_name": "Alaya",
    }
    metadata = ProtectedResourceMetadata.model_validate(fields)
    return metadata.model_dump(mode="json", exclude_none=True)


def _of_server(here: site.Site) -> dict[str, object]:
    registration = ClientRegistrationOptions(enabled=True, valid_scopes=list(site.SCOPES))
    metadata = sdk.build_metadata(
        AnyHttpUrl(here.issuer), None, registration, RevocationOptions(enabled=True)
    )
    return {
        **metadata.model_dump(mode="json", exclude_none=True),
        "issuer": here.issuer,  # Clients compare it as text, and a URL gains a slash.
        "authorization_response_iss_parameter_supported": True,
    }


async def _register(provider: Provider, request: Request) -> Response:
    options = ClientRegistrationOptions(enabled=True)
    response = await RegistrationHandler(provider, options).handle(request)
    response.headers["Cache-Control"] = "no-store"
    return response


async def _token(provider: Provider, request: Request) -> Response:
    response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
    return response


async def _revoke(provider: Provider, request: Request) -> Response:
    return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)


async def _authorize(provider: Provider, request: Request) -> Response:
    response = await AuthorizationHandler(provider).handle(request)
    location, issuer = response.headers.get("location"), provider.site.issuer
    if location is None:
        why = json.loads(bytes(response.body))["error_description"]
        why = why if provider.client else "The client is not registered here."
        raise Invalid(why, hint="Remove this server from the client, and add it again.")
    refusal = dict(parse_qsl(urlsplit(location).query))
    if "error" not in refusal:
        return response
    back = response.headers["location"] = construct_redirect_uri(location, iss=issuer)
    if clients.is_local(AnyUrl(back)):
        return response
    # Anybody can register any site, so going there unasked would be an open redirect (RFC 9700).
    problem = Invalid(
        f"The client's request was refused (`{refusal['error']}`).",
        hint=refusal.get("error_description", ""),
    )
    return pages.trouble(_CANNOT, problem, (back, f"Go back to {consent.place(back)}"))
