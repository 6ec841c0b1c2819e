"""OAuth's routes. Their errors have the RFCs' shape, and not Alaya's."""

import json
import re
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
from starlette.routing import Route

from alaya.errors import AlayaError, Invalid
from alaya.reach import Reach
from alaya.runtime.failures import explain
from alaya_gateway import pages
from alaya_gateway.oauth import clients, consent, forms, site
from alaya_gateway.oauth.grants import Grants
from alaya_gateway.oauth.provider import CONSENT_PATH, Provider

Handler = Callable[[Provider, Request], Awaitable[Response]]

_CANNOT = "The sign-in cannot go on"
_NOT_IN_DESCRIPTIONS = re.compile(r'[^ -~]|["\\]')  # RFC 6749, section 5.2.


def routes(reach: Reach, grants: Grants) -> list[Route]:
    def route(path: str, handler: Handler, *methods: str) -> Route:
        registers = path == sdk.REGISTRATION_PATH

        async def serve(request: Request) -> Response:
            try:
                given, request = await forms.read(request, is_json=registers)
                here = site.of(reach, request)
                return await handler(Provider(grants, await grants.seals(), here, given), request)
            except Exception as error:
                problem = explain(error, "signing a client in")
            if "GET" in methods:  # A person is looking.
                return pages.trouble(_CANNOT, problem)
            return failure(problem, "invalid_client_metadata" if registers else "invalid_request")

        return Route(path, serve, methods=methods)

    def document(path: str, make: Callable[[site.Site], dict[str, object]]) -> Route:
        async def serve(request: Request) -> Response:
            try:
                return JSONResponse(make(site.of(reach, request)))
            except AlayaError as error:
                return failure(error, "invalid_request")

        return Route(path, serve)

    return [
        document(f"{site.RESOURCE_METADATA}/mcp", _of_resource),
        document(site.RESOURCE_METADATA, _of_resource),  # Where some clients look first.
        document("/.well-known/oauth-authorization-server", _of_server),
        route(sdk.REGISTRATION_PATH, _register, "POST"),
        route(sdk.AUTHORIZATION_PATH, _authorize, "GET", "POST"),
        route(CONSENT_PATH, consent.Page(reach).serve, "GET", "POST"),
        route(sdk.TOKEN_PATH, _token, "POST"),
        route(sdk.REVOCATION_PATH, _revoke, "POST"),
    ]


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


def failure(error: AlayaError, code: str) -> Response:
    if error.status in (429, 500, 503):
        code = "server_error" if error.status == 500 else "temporarily_unavailable"
    description = _NOT_IN_DESCRIPTIONS.sub("'", f"{error.message} {error.hint}")
    body = {"error": code, "error_description": description}
    wait = {} if error.retry_after is None else {"Retry-After": str(error.retry_after)}
    return JSONResponse(body, error.status, {"Cache-Control": "no-store", **wait})
