"""What governance records about signing in: OAuth consents, and the Inspector's browsers.

Registering a client records nothing.
"""

from datetime import datetime
from typing import Literal

from alaya.events.envelope import Worded
from alaya.events.governance import Governed

# Each consent's agent is called this, and then the start of the consent's id.
AGENT_PREFIX = "mcp-"

Proof = Literal["code", "token", "proxy"]
Ending = Literal["person", "client", "reuse"]


class SignInCodeIssued(Governed):
    """A person asked for a code to type on the consent page. Its id is a keyed hash of it."""

    TYPE = "consent.code_issued"
    code_id: str
    token_id: str
    expires: datetime


class ConsentGiven(Governed, Worded):
    """A person let a client act as their agent. Words: `client`, `redirect_uri`, `workspace`."""

    TYPE = "consent.given"
    consent_id: str
    name: str
    person: str
    given_by: str  # The person's token. The consent ends with it.
    proof: Proof
    code_id: str | None = None
    client: str  # A hash of the client's id, which holds its name.
    resource: str  # A hash of the URL that its tokens are for.
    only: str
    read_only: bool
    secret_id: str  # A hash of the authorization code.
    expires: datetime


class ConsentRenewed(Governed):
    """An authorization code or a refresh token was spent, for the token issued in this entry."""

    TYPE = "consent.renewed"
    consent_id: str
    token_id: str
    # The gateway has no tables, so the token's own entry tells it these three.
    given_by: str
    client: str
    resource: str
    secret_id: str  # A hash of the next refresh token.
    expires: datetime


class AccessRetired(Governed):
    """A consent's access token was revoked to make way for the next. The consent stands."""

    TYPE = "consent.access_retired"
    consent_id: str
    token_id: str


class ConsentEnded(Governed):
    """A person or the client revoked a consent, or a spent secret was used again."""

    TYPE = "consent.ended"
    consent_id: str
    by: Ending


class SignInLinkIssued(Governed):
    """A person asked for a link to the Inspector. Its id is a hash of its secret."""

    TYPE = "browser.link_issued"
    link_id: str
    token_id: str
    expires: datetime


class BrowserSignedIn(Governed):
    """A link was spent, and a browser acts as that token. Its id is a hash of its cookie."""

    TYPE = "browser.signed_in"
    browser_id: str
    link_id: str
    token_id: str
    expires: datetime


class BrowserSignedOut(Governed):
    """A browser's cookie stopped working."""

    TYPE = "browser.signed_out"
    browser_id: str
