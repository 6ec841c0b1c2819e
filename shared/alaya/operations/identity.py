"""Operations on who may call: tokens."""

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


class CreateToken(Request):
    """Make a token for an agent or a person. It is shown once, and has at least your limits."""

    name: Name = Field(description="What the audit calls it.")
    role: Role = Field(description="A reviewer's or admin's token speaks as the person.")
    person: Name | None = Field(None, description="Whom it acts for; you by default.")
    only: Workspace | None = Field(None, description="The one workspace that it may use.")
    expires: Expiry | None = Field(None, description="A duration such as 30d, or a time.")
    read_only: bool = Field(False, description="It may recall and list, and change nothing.")
    sensitivity: Sensitivity | None = Field(None, description="The highest it may read or write.")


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
    """List the tokens that you may revoke."""


class Token(Described):
    only: str | None
    created_at: datetime


class Tokens(Reply):
    tokens: list[Token]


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

OPERATIONS: tuple[Operation[Any, Any], ...] = (CREATE_TOKEN, REVOKE_TOKEN, LIST_TOKENS)
