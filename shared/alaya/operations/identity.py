"""Operations on who may call: tokens."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from alaya import limits
from alaya.operations.shapes import Name, NotBlank, Operation, Reply, Request
from alaya.vocabulary import Role


class CreateToken(Request):
    """Make a token for an agent or a person. It is shown once."""

    name: Name = Field(description="What the audit calls it.")
    role: Role = Field(description="A reviewer's or admin's token speaks as the person.")
    person: Name | None = Field(None, description="Whom it acts for; you by default.")
    only: Annotated[str, Field(max_length=limits.WORKSPACE_NAME), NotBlank] | None = Field(
        None, description="The one workspace that it may use."
    )


class TokenCreated(Reply):
    token: str
    name: str
    person: str
    role: Role


class RevokeToken(Request):
    """Stop a token working, at once."""

    name: Name = Field(description="The token's name.")


class Revoked(Reply):
    name: str
    revoked: bool = True


class ListTokens(Request):
    """List the tokens that you may revoke."""


class Token(Reply):
    name: str
    person: str
    role: Role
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
    example="ci-bot --role agent",
)
REVOKE_TOKEN = Operation(
    "token.revoke",
    RevokeToken,
    Revoked,
    "governance",
    role="reviewer",
    tool=False,
    positional=("name",),
    example="ci-bot",
)
LIST_TOKENS = Operation("token.list", ListTokens, Tokens, "governance", role="reviewer", tool=False)

OPERATIONS: tuple[Operation[Any, Any], ...] = (CREATE_TOKEN, REVOKE_TOKEN, LIST_TOKENS)
