"""Operations on signing in: what people have allowed OAuth clients, and links to the Inspector."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from alaya import limits
from alaya.events.oauth import Proof
from alaya.operations.shapes import Id, Operation, Reply, Request

Scope = Literal["read", "write"]
SIGN_IN_PATH = "/inspector/sign-in"


class MakeCode(Request):
    """Get a code that proves who you are on the consent page. It works once, for ten minutes."""


class CodeMade(Reply):
    code: str
    person: str
    expires: datetime


class MakeLink(Request):
    """Get a link that signs a browser in to the Inspector. It works once, for ten minutes."""


class LinkMade(Reply):
    path: str = Field(description="Put the gateway's URL before it, and `&workspace=NAME` after.")
    expires: datetime


class ListConsents(Request):
    """List the MCP clients that you have allowed. An admin sees everybody's."""


class Consent(Reply):
    id: str
    agent: str
    person: str
    client: str | None
    redirect_uri: str | None
    workspace: str
    scopes: list[Scope]
    given_at: datetime
    renewed_at: datetime | None
    expires: datetime


class Consents(Reply):
    consents: list[Consent]


class RevokeConsent(Request):
    """Take back what a client was allowed. Its access and its refresh token stop at once."""

    id: Id = Field(description="The consent's id, or its agent's name.")


class ConsentRevoked(Reply):
    id: str
    agent: str
    revoked: bool = True


class Key(Request):
    """Ask for the key with which every gateway signs."""

    kind: Literal["key"] = "key"


class Give(Request):
    """Record a consent."""

    kind: Literal["give"] = "give"
    consent_id: Id
    proof: Proof
    shown: str  # The code, the token's id, or the person that the proxy named.
    client: Id
    client_name: str
    redirect_uri: str
    resource: Id
    workspace: Annotated[str, Field(min_length=1, max_length=limits.WORKSPACE_NAME)]
    read_only: bool
    secret_id: Id


class Renew(Request):
    """Spend an authorization code or a refresh token. Each id here is a hash of a secret."""

    kind: Literal["renew"] = "renew"
    consent_id: Id
    spent_id: Id
    secret_id: Id | None  # None for a client that takes no refresh token.
    token_id: Id
    read_only: bool


class End(Request):
    """Revoke a consent at its client's request."""

    kind: Literal["end"] = "end"
    consent_id: Id


class Enter(Request):
    """Spend a link to the Inspector. Each id here is a hash of a secret."""

    kind: Literal["enter"] = "enter"
    link_id: Id
    browser_id: Id


class Leave(Request):
    """Sign a browser out."""

    kind: Literal["leave"] = "leave"
    browser_id: Id


Step = Key | Give | Renew | End | Enter | Leave


class TakeStep(Request):
    """The gateway's own part in a sign-in."""

    step: Step


class Stepped(Reply):
    key: str | None = None
    expires: datetime | None = None  # Of the access token or the cookie, if one was issued.


def _of_consents(name: str, request: Any, reply: Any, **more: Any) -> Operation[Any, Any]:
    return Operation(name, request, reply, "governance", role="reviewer", tool=False, **more)


MAKE_CODE: Operation[MakeCode, CodeMade] = _of_consents("consent.code", MakeCode, CodeMade)
LIST_CONSENTS: Operation[ListConsents, Consents] = _of_consents(
    "consent.list", ListConsents, Consents, effect="reads"
)
REVOKE_CONSENT: Operation[RevokeConsent, ConsentRevoked] = _of_consents(
    "consent.revoke",
    RevokeConsent,
    ConsentRevoked,
    effect="removes",
    positional=("id",),
    example="3fa85f64",
)
# It changes no memory, so a read-only token may look too.
MAKE_LINK: Operation[MakeLink, LinkMade] = _of_consents(
    "inspect", MakeLink, LinkMade, effect="reads"
)
STEP = Operation("consent.step", TakeStep, Stepped, "governance", role="admin", tool=False)

OPERATIONS: tuple[Operation[Any, Any], ...] = (MAKE_CODE, LIST_CONSENTS, REVOKE_CONSENT, MAKE_LINK)
