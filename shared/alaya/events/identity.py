"""What governance records about who may call: tokens, people and keys.

Each token and each person has a subject of its own, whose last event says how it stands. That is
all the gateway reads, so a revocation holds at once and needs no service to be running.
"""

from dataclasses import asdict
from datetime import datetime

from alaya import ids
from alaya.access import Limits
from alaya.errors import Unauthenticated
from alaya.events.envelope import Worded, aggregate
from alaya.events.governance import Governed
from alaya.vocabulary import Role, Sensitivity

KIND = "token"  # One aggregate for all of these, so that its rules see them in one order.
AGGREGATE = aggregate(ids.SYSTEM, "governance", KIND)


def subject_of(person: str) -> str:
    return ids.derive("person", person)


def was_removed(person: str) -> Unauthenticated:
    return Unauthenticated(
        f"{person} was removed from this team.", hint="Ask an admin.", code="PERSON_REMOVED"
    )


class TokenIssued(Governed, Worded):
    """A token was made. Its id is a hash of its secret. Words: `workspace`, if it is limited."""

    TYPE = "token.issued"
    UPCASTERS = (lambda old: {**old, "expires": None, "read_only": False, "sensitivity": None},)
    token_id: str
    name: str
    person: str
    role: Role
    only: str | None = None
    expires: datetime | None = None
    read_only: bool = False
    sensitivity: Sensitivity | None = None  # The highest that it may read or write.

    @property
    def limits(self) -> Limits:
        return Limits(self.only, self.expires, self.read_only, self.sensitivity)


class TokenRevoked(Governed):
    """A token stopped working."""

    TYPE = "token.revoked"
    token_id: str


class Invited(Governed, Worded):
    """A secret was made that can be exchanged for a token, once. Words: as for a token."""

    TYPE = "person.invited"
    token_id: str
    name: str
    person: str
    role: Role
    limits: Limits  # The token's.
    until: datetime

    def token(self, token_id: str) -> TokenIssued:
        holder = self.model_dump(include={"name", "person", "role", "text"})
        return TokenIssued(token_id=token_id, **holder, **asdict(self.limits))


class PersonRemoved(Governed):
    """Every token that acts for this person stopped working, and so will any later one."""

    TYPE = "person.removed"
    person: str


class KeyAdded(Governed):
    """A person's writes are signed with this Ed25519 key from here on."""

    TYPE = "key.added"
    person: str
    key: str


class KeyRevoked(Governed):
    """A person's key signs nothing more. What it signed stays signed."""

    TYPE = "key.revoked"
    person: str
    key: str
