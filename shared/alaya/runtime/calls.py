"""What the gateway sends a service, and what comes back."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from alaya import errors
from alaya.access import Actor, Limits
from alaya.events.envelope import Signature
from alaya.vocabulary import ServiceName

SETTLE = "settle"  # Not an operation: asks a service to answer once it has reacted to the log.


def subject(service: ServiceName) -> str:
    """Outside both streams, so that a request's words are never stored."""
    return f"alaya.ask.{service}"


class Signed(BaseModel, frozen=True):
    """A signature that the gateway has checked."""

    signature: Signature
    seed: str  # Of its salts. It is never stored.


class Call(BaseModel, frozen=True):
    """Everything here but `body` is the gateway's word, taken from the token and the headers."""

    operation: str
    body: dict[str, Any] = {}
    workspace: str
    actor: Actor
    token_id: str | None = None
    only: str | None = None  # The one workspace that the token may use, if it is limited.
    expires: datetime | None = None
    read_only: bool = False
    session: str | None = None
    session_name: str = ""  # As the caller gave it. It is never stored.
    command: str  # The same for every retry under one Idempotency-Key.
    fingerprint: str | None = None
    seed: str = ""  # Secret, and the same for every retry. It is never stored.
    trace: str | None = None
    signed: Signed | None = None

    @property
    def limits(self) -> Limits:
        return Limits(self.only, self.expires, self.read_only, self.actor.sensitivity)


def success(reply: Any) -> bytes:
    return b"200" + to_json(reply)


def failure(error: errors.AlayaError) -> bytes:
    """A handler that raises would send nothing, and leave the gateway to time out."""
    return b"%d%b" % (error.status, to_json(error.as_json()))


def unwrap(answer: bytes) -> bytes:
    """The reply's JSON, which the gateway passes on unread."""
    status, body = int(answer[:3]), answer[3:]
    if status != 200:
        raise errors.from_json(status, from_json(body))
    return body
