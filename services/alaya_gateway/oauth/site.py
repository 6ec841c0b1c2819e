"""This server's names in OAuth, and its scopes."""

from dataclasses import dataclass

from starlette.requests import Request

from alaya import ids
from alaya.errors import NotFound
from alaya.reach import Reach, origin_of

SCOPES = ("read", "write")
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
# The first four are where the MCP SDK's metadata says that they are.
REGISTRATION_PATH, AUTHORIZATION_PATH = "/register", "/authorize"
TOKEN_PATH, REVOCATION_PATH = "/token", "/revoke"
CONSENT_PATH = "/consent"


@dataclass(frozen=True, slots=True)
class Site:
    issuer: str

    @property
    def resource(self) -> str:
        return f"{self.issuer}/mcp"

    @property
    def audience(self) -> str:
        return ids.derive("resource", self.resource)

    def is_named(self, resource: str | None) -> bool:
        """A client that names no resource can only mean the one that there is."""
        return not resource or (
            origin_of(resource.removesuffix("/").removesuffix("/mcp")) == self.issuer
        )


def find(reach: Reach, request: Request) -> Site | None:
    issuer = reach.issuer(request.headers.get("host", ""))
    return Site(issuer) if issuer else None


def of(reach: Reach, request: Request) -> Site:
    if site := find(reach, request):
        return site
    raise NotFound(
        "OAuth needs HTTPS, except on loopback.",
        hint="On the server, set ALAYA_PUBLIC_URL to an https URL. Or send a bearer token.",
    )


def challenge(site: Site | None, request: Request) -> str:
    """What a 401 from `/mcp` says, so that a client finds the rest (RFC 9728)."""
    if site is None:
        return "Bearer"
    error = 'error="invalid_token", ' if "authorization" in request.headers else ""
    metadata = f"{site.issuer}{RESOURCE_METADATA}/mcp"
    return f'Bearer {error}resource_metadata="{metadata}", scope="{" ".join(SCOPES)}"'
