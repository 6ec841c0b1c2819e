"""Registered clients. A client's id is its registration, sealed, and its secret derives from it."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import InvalidRedirectUriError, InvalidScopeError, OAuthClientInformationFull
from pydantic import AnyUrl

from alaya import ids
from alaya.reach import LOOPBACK
from alaya_gateway.oauth.seals import Registration, Seals
from alaya_gateway.oauth.site import SCOPES

# The id travels in a URL, and proxies commonly take 8 KB of that.
_NAME = 80
_REDIRECT_URIS = 2000
# A browser acts on these itself. Any other scheme opens an app (RFC 8252).
_BROWSERS_OWN = (
    *("about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript"),
    *("vbscript", "view-source", "ws", "wss"),
)


def is_local(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and uri.host in LOOPBACK


class Client(OAuthClientInformationFull):
    @property
    def digest(self) -> str:
        return ids.derive("client", self.client_id)

    def validate_scope(self, requested_scope: str | None) -> list[str]:
        allowed = (self.scope or "").split()
        # Some clients always ask for this one. Whether they may refresh was settled before.
        asked = set((requested_scope or "").split()) - {"offline_access"} or set(allowed)
        if not asked <= set(allowed):
            raise InvalidScopeError(f"This client may ask for: {self.scope}.")
        return _scopes(asked)

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri is None:
            return super().validate_redirect_uri(None)
        if _compared(redirect_uri) not in map(_compared, self.redirect_uris or ()):
            raise InvalidRedirectUriError("The client did not register that redirect_uri.")
        return redirect_uri


def _compared(uri: AnyUrl) -> str:
    """Exactly, but that an app on loopback takes whichever port is free (RFC 8252)."""
    return str(uri).replace(f":{uri.port}/", "/", 1) if is_local(uri) else str(uri)


def _scopes(asked: set[str]) -> list[str]:
    """Writing includes reading."""
    return ["read"] if asked & set(SCOPES) == {"read"} else list(SCOPES)


def register(seals: Seals, info: OAuthClientInformationFull) -> None:
    """Changes `info`, which the SDK sends back, to what was granted."""
    uris = info.redirect_uris or []
    if not uris:
        raise RegistrationError("invalid_redirect_uri", "A redirect URI is required.")
    for uri in uris:
        is_exposed = uri.scheme == "http" and not is_local(uri)
        has_more = uri.fragment is not None or uri.username or uri.password
        if is_exposed or has_more or uri.scheme in _BROWSERS_OWN:
            raise RegistrationError(
                "invalid_redirect_uri",
                "A redirect URI is https, http on loopback, or an app's own scheme, and has no "
                "fragment or password.",
            )
    if sum(len(str(uri)) + 3 for uri in uris) > _REDIRECT_URIS:
        raise RegistrationError(
            "invalid_redirect_uri", f"The redirect URIs may take {_REDIRECT_URIS} characters."
        )
    # What cannot be seen could reverse or hide what the person reads beside it.
    name = "".join(filter(str.isprintable, " ".join((info.client_name or "").split())))
    registration = Registration(
        name=name[:_NAME].strip() or "Unnamed client",
        redirect_uris=[str(uri) for uri in uris],
        method=info.token_endpoint_auth_method or "none",
        refreshes="refresh_token" in info.grant_types,
        scopes=_scopes(set((info.scope or "").split())),
    )
    granted = _client(seals, seals.seal(registration), registration)
    for field in ("client_id", "client_secret", "client_name", "grant_types", "scope"):
        setattr(info, field, getattr(granted, field))


def find(seals: Seals, client_id: str) -> Client | None:
    registration = seals.open(Registration, client_id)
    return _client(seals, client_id, registration) if registration else None


def _client(seals: Seals, client_id: str, registration: Registration) -> Client:
    is_public = registration.method == "none"
    return Client(
        client_id=client_id,
        client_secret=None if is_public else seals.derived("client secret", client_id),
        client_name=registration.name,
        redirect_uris=[AnyUrl(uri) for uri in registration.redirect_uris],
        token_endpoint_auth_method=registration.method,
        grant_types=["authorization_code", *(["refresh_token"] * registration.refreshes)],
        scope=" ".join(registration.scopes),
    )
