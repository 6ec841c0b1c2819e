"""Operations on who may call: tokens, invitations, people and keys."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, Field, TypeAdapter

from alaya import limits
from alaya.operations.shapes import Name, NotBlank, Operation, Reply, Request, Time
from alaya.vocabulary import Role, Sensitivity

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


def moment(expiry: str, now: datetime) -> datetime:
    """When a duration from now, or a time, is."""
    if span := re.fullmatch(r"([0-9]{1,5}) ?([smhdw])", expiry.strip()):
        return now + timedelta(seconds=int(span[1]) * _UNITS[span[2]])
    try:
        time: datetime = TypeAdapter(Time).validate_python(expiry)
    except (ValueError, OverflowError):
        raise ValueError("write it as 90m, 12h, 30d or 2w, or as a time like 2031-01-31") from None
    return time


def _readable(expiry: str) -> str:
    moment(expiry, datetime.now(UTC))
    return expiry


Expiry = Annotated[str, Field(max_length=64), AfterValidator(_readable)]
Workspace = Annotated[str, Field(max_length=limits.WORKSPACE_NAME), NotBlank]


PublicKey = Annotated[str, Field(pattern="^ed25519:[0-9a-f]{64}$")]


class Limited(Request):
    only: Workspace | None = Field(None, description="The one workspace that it may use.")
    expires: Expiry | None = Field(None, description="A duration such as 30d, or a time.")
    read_only: bool = Field(False, description="It may recall and list, and change nothing.")
    sensitivity: Sensitivity | None = Field(None, description="The highest it may read or write.")


class CreateToken(Limited):
    """Make a token for an agent or a person. It is shown once, and has at least your limits."""

    name: Name = Field(description="What the audit calls it.")
    role: Role = Field(description="A reviewer's or admin's token speaks as the person.")
    person: Name | None = Field(None, description="Whom it acts for; you by default.")


class Described(Reply):
    name: str
    person: str
    role: Role
    expires: datetime | None = None
    read_only: bool = False
    sensitivity: Sensitivity | None = None


class TokenCreated(Described):
    token: str


class RevokeToken(Request):
    """Stop a token working, at once."""

    name: Name = Field(description="The token's name.")


class Revoked(Reply):
    name: str
    revoked: bool = True


class ListTokens(Request):
    """List the working tokens and invitations that you may revoke."""


class Token(Described):
    only: str | None
    created_at: datetime
    invitation_until: datetime | None = Field(None, description="Set until it is taken up.")


class Tokens(Reply):
    tokens: list[Token]


class Invite(Limited):
    """Make a link that lets one person in, once, with `alaya login`. The limits are those of the
    token that it gives."""

    person: Name = Field(description="Their name, which signs the log and cannot be erased.")
    role: Role = Field("reviewer", description="`reviewer` by default.")
    within: Expiry = Field("3d", description="How long the link works; 3d by default.")
    again: bool = Field(False, description="They are here already, and need another sign-in.")


class Invitation(Described):
    until: datetime


class InvitationMade(Invitation):
    secret: str


class Redeem(Request):
    """Exchange an invitation, sent in place of a token, for a token. `alaya login` does it."""


class WhoAmI(Request):
    """Say whom your token acts for, and what limits it."""


class Identity(Described):
    only: str | None
    key: str | None = Field(description="The public key that signs this person's writes.")


class ListPeople(Request):
    """List the team's people, with their roles and keys."""


class Person(Reply):
    person: str
    role: Role | None = Field(description="The highest among their working tokens.")
    tokens: int
    agents: int
    invited: bool
    key: str | None
    removed: bool


class People(Reply):
    people: list[Person]


class RemovePerson(Request):
    """Stop every token of a person, their agents and their MCP clients, for good. What they wrote
    stays, and the name cannot be used again."""

    person: Name = Field(description="Their name.")


class Removed(Reply):
    person: str
    tokens: int = Field(description="How many stopped.")


class AddKey(Request):
    """Say that this public key signs your writes. `alaya key create` and `key import` do it."""

    key: PublicKey


class RevokeKey(Request):
    """Stop a key signing. What it has signed can still be checked."""

    person: Name | None = Field(None, description="Whose key; yours by default.")


class Key(Reply):
    person: str
    key: str


class ListEntries(Request):
    """Read this workspace's decisions as the log holds them, as far as you may see them, for
    `alaya key verify` to check."""

    after: int = Field(0, ge=0, lt=2**62, description="The `next` of the page before.")


class StoredText(Reply):
    words: dict[str, Any]
    salts: list[str] = Field([], description="For the words that were signed.")


class HeldKey(Key):
    added: datetime
    revoked: datetime | None = None


class Entries(Reply):
    entries: dict[int, str] = Field(description="Each as it is stored, by its place in the log.")
    texts: dict[str, StoredText]
    keys: list[HeldKey]
    next: int | None


CREATE_TOKEN = Operation(
    "token.create",
    CreateToken,
    TokenCreated,
    "governance",
    role="reviewer",
    tool=False,
    positional=("name",),
    flags={"person": "--for"},
    example="ci-bot --role agent --expires 30d --read-only",
)
REVOKE_TOKEN = Operation(
    "token.revoke",
    RevokeToken,
    Revoked,
    "governance",
    role="reviewer",
    tool=False,
    effect="removes",
    positional=("name",),
    example="ci-bot",
)
LIST_TOKENS = Operation(
    "token.list", ListTokens, Tokens, "governance", role="reviewer", tool=False, effect="reads"
)

INVITE = Operation(
    "invite",
    Invite,
    InvitationMade,
    "governance",
    role="admin",
    tool=False,
    positional=("person",),
)
REDEEM = Operation("invite.redeem", Redeem, TokenCreated, "governance", tool=False, verb="login")
WHOAMI = Operation("whoami", WhoAmI, Identity, "governance", tool=False, effect="reads")
LIST_PEOPLE = Operation(
    "people.list", ListPeople, People, "governance", role="reviewer", tool=False, effect="reads"
)
REMOVE_PERSON = Operation(
    "people.remove",
    RemovePerson,
    Removed,
    "governance",
    role="admin",
    tool=False,
    effect="removes",
    positional=("person",),
)
ADD_KEY = Operation(
    "key.add", AddKey, Key, "governance", role="reviewer", tool=False, verb="key.import"
)
REVOKE_KEY = Operation(
    "key.revoke",
    RevokeKey,
    Key,
    "governance",
    role="reviewer",
    tool=False,
    effect="removes",
    flags={"person": "--for"},
)
LIST_ENTRIES = Operation(
    "key.entries",
    ListEntries,
    Entries,
    "governance",
    role="reviewer",
    tool=False,
    effect="reads",
    verb="key.verify",
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    *(CREATE_TOKEN, REVOKE_TOKEN, LIST_TOKENS, INVITE, REDEEM, WHOAMI),
    *(LIST_PEOPLE, REMOVE_PERSON, ADD_KEY, REVOKE_KEY, LIST_ENTRIES),
)
