"""What the SDK's handlers ask of an authorization server."""

import math
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl

from alaya import ids
from alaya.errors import Forbidden, Refused, Unauthenticated
from alaya.operations.oauth import End, Renew
from alaya_gateway.oauth import clients
from alaya_gateway.oauth.clients import Client
from alaya_gateway.oauth.grants import Grants
from alaya_gateway.oauth.seals import Asked, Code, Refresh, Seals, Ticket
from alaya_gateway.oauth.site import CONSENT_PATH, Site

_CHALLENGE = re.compile("[A-Za-z0-9_-]{43}")
_VERIFIER = re.compile("[A-Za-z0-9._~-]{43,128}")
_STATE = re.compile("[ -~]{0,2048}")


class HeldCode(AuthorizationCode):
    ticket: Code


class HeldRefresh(RefreshToken):
    ticket: Refresh


class HeldAccess(AccessToken):
    consent_id: str


@dataclass
class Provider(OAuthAuthorizationServerProvider[HeldCode, HeldRefresh, HeldAccess]):
    """Lives for one request, because the SDK does not pass on all that must be checked."""

    grants: Grants
    seals: Seals
    site: Site
    given: Mapping[str, str]
    client: Client | None = None

    async def get_client(self, client_id: str) -> Client | None:
        self.client = clients.find(self.seals, client_id)
        return self.client

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        clients.register(self.seals, client_info)

    async def authorize(
        self, client: OAuthClientInformationFull, params: AuthorizationParams
    ) -> str:
        assert self.client
        # Left out, the method is `plain` (RFC 7636), though the SDK would take it for S256.
        is_s256 = self.given.get("code_challenge_method") == "S256"
        if not (is_s256 and _CHALLENGE.fullmatch(params.code_challenge)):
            raise AuthorizeError("invalid_request", "PKCE is required, with the method S256.")
        if not _STATE.fullmatch(params.state or ""):
            raise AuthorizeError("invalid_request", "The state is at most 2048 ASCII characters.")
        if not self.site.is_named(params.resource):
            raise AuthorizeError("invalid_target", f"The resource here is {self.site.resource}")
        asked = Asked(
            client=self.client.digest,
            client_name=client.client_name or "",
            redirect_uri=str(params.redirect_uri),
            redirect_uri_given=params.redirect_uri_provided_explicitly,
            state=params.state,
            challenge=params.code_challenge,
            scopes=params.scopes or [],
            audience=self.site.audience,
        )
        return f"{self.site.issuer}{CONSENT_PATH}?request={self.seals.seal(asked)}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> HeldCode | None:
        code = self.seals.open(Code, authorization_code)
        if code is None or not self._is_own(code.client):
            return None
        return HeldCode(
            ticket=code,
            code=authorization_code,
            scopes=code.scopes,
            expires_at=math.inf,  # Governance keeps the time.
            client_id=client.client_id,
            code_challenge=code.challenge,
            redirect_uri=AnyUrl(code.redirect_uri),
            # A client may repeat the URI that it left out before.
            redirect_uri_provided_explicitly=code.redirect_uri_given
            or "redirect_uri" in self.given,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: HeldCode
    ) -> OAuthToken:
        if not _VERIFIER.fullmatch(self.given["code_verifier"]):
            raise TokenError(
                "invalid_request", "A code_verifier has 43 to 128 URL-safe characters."
            )
        held = authorization_code
        return await self._spend(client, held.code, held.ticket, held.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> HeldRefresh | None:
        ticket = self.seals.open(Refresh, refresh_token)
        if ticket is None or not self._is_own(ticket.client):
            return None
        return HeldRefresh(
            ticket=ticket, token=refresh_token, client_id=client.client_id, scopes=ticket.scopes
        )

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: HeldRefresh, scopes: list[str]
    ) -> OAuthToken:
        return await self._spend(client, refresh_token.token, refresh_token.ticket, scopes)

    async def load_access_token(self, token: str) -> HeldAccess | None:
        """Only to revoke it. `Grants.admit` is what lets a request in."""
        grant = await self.grants.behind(ids.of_token(token))
        if not (grant and self.client and self._is_own(grant.client)):
            return None
        return HeldAccess(
            consent_id=grant.consent_id, token=token, client_id=self.client.client_id, scopes=[]
        )

    async def revoke_token(self, token: HeldAccess | HeldRefresh) -> None:
        held = token if isinstance(token, HeldAccess) else token.ticket
        await self.grants.take(End(consent_id=held.consent_id))

    def _is_own(self, digest: str) -> bool:
        return self.client is not None and self.client.digest == digest

    async def _spend(
        self, client: OAuthClientInformationFull, spent: str, ticket: Ticket, scopes: list[str]
    ) -> OAuthToken:
        site = self.site
        if ticket.audience != site.audience or not site.is_named(self.given.get("resource")):
            raise TokenError("invalid_target", "The consent was given for another resource.")
        access, refresh = f"alaya_{secrets.token_hex(32)}", None
        if "refresh_token" in client.grant_types:
            kept = ticket.model_dump(include={"consent_id", "client", "scopes", "audience"})
            refresh = self.seals.seal(Refresh(**kept))
        step = Renew(
            consent_id=ticket.consent_id,
            spent_id=ids.of_token(spent),
            secret_id=refresh and ids.of_token(refresh),
            token_id=ids.of_token(access),
            read_only="write" not in scopes,
        )
        try:
            expires = (await self.grants.take(step)).expires
        except (Unauthenticated, Forbidden, Refused) as error:
            raise TokenError("invalid_grant", f"{error.message} {error.hint}") from None
        assert expires
        return OAuthToken(
            access_token=access,
            expires_in=max(1, int(expires.timestamp() - time.time())),
            scope="read" if step.read_only else "read write",
            refresh_token=refresh,
        )
