"""What the gateway hands out signed, so that it need store nothing and a stranger adds nothing."""

import hmac
import secrets
import time
from typing import ClassVar, TypeVar

import jwt
from pydantic import BaseModel, Field

Kind = TypeVar("Kind", bound="Sealed")


class Sealed(BaseModel, frozen=True):
    """Anybody who holds it can read it, and nobody can change it."""

    LIFE: ClassVar[int | None] = None  # In seconds.
    nonce: str = Field(default_factory=lambda: secrets.token_urlsafe(24))


class Registration(Sealed, frozen=True):
    """A client's id."""

    name: str
    redirect_uris: list[str]
    method: str
    refreshes: bool
    scopes: list[str]


class Asked(Sealed, frozen=True):
    """A checked authorization request, on its way to the consent page."""

    LIFE = 30 * 60
    client: str
    client_name: str
    redirect_uri: str
    redirect_uri_given: bool
    state: str | None
    challenge: str
    scopes: list[str]
    audience: str


class Ticket(Sealed, frozen=True):
    """Buys tokens once. Governance holds the hash of a consent's one unspent ticket, and its
    expiry, so a sealed ticket with another hash is one that was spent."""

    consent_id: str
    client: str
    scopes: list[str]
    audience: str


class Code(Ticket, frozen=True):
    redirect_uri: str
    redirect_uri_given: bool
    challenge: str


class Refresh(Ticket, frozen=True):
    pass


class Seals:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def derived(self, *parts: str) -> str:
        """A secret that can be worked out again."""
        return hmac.digest(self._key, repr(parts).encode(), "sha256").hex()

    def seal(self, content: Sealed) -> str:
        claims = content.model_dump()
        if content.LIFE:
            claims["exp"] = int(time.time()) + content.LIFE
        return jwt.encode(claims, self._key_of(type(content)), "HS256")

    def open(self, kind: type[Kind], sealed: str) -> Kind | None:
        try:
            return kind.model_validate(jwt.decode(sealed, self._key_of(kind), ["HS256"]))
        except (jwt.InvalidTokenError, ValueError, RecursionError):
            return None

    def _key_of(self, kind: type[Sealed]) -> str:
        """Each kind has its own, so that none passes for another. Renaming one voids its seals."""
        return self.derived("seal", kind.__name__)
