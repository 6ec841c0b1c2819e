"""Operations on the installation: tokens, status and rebuilding."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from alaya import limits
from alaya.operations.shapes import NotBlank, Operation, Reply, Request
from alaya.vocabulary import Role


def _plain(name: str) -> str:
    if not all(char.isalnum() or char in "._-@+' " for char in name):
        raise ValueError("a name may hold letters, digits, spaces and . _ - @ + '")
    return name.strip()


# Names sign the audit, which cannot be erased, so they are short and plain.
Name = Annotated[str, Field(min_length=1, max_length=64), NotBlank, AfterValidator(_plain)]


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


class Status(Request):
    """Say how each service is doing, and count what you can see in this workspace."""


class Rebuild(Request):
    """Drop every projection and replay the log into it. Appends nothing."""


class ServiceReport(Reply):
    state: Literal["ready", "starting", "stuck", "down"]
    problem: str | None = None
    hint: str | None = None
    position: int = Field(0, description="The last log entry that it has projected.")
    backlog: int = Field(0, description="Reactions and embeddings that are still to do.")
    counts: dict[str, int] | None = None
    embeddings: str | None = Field(None, description="`ready`, `loading`, `off`, or the trouble.")
    extraction: str | None = Field(None, description="Why a model or a plugin last failed.")


class Report(Reply):
    services: dict[str, ServiceReport]
    counts: dict[str, int] | None
    head: int = Field(description="The log's last entry.")
    caught_up: bool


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
STATUS = Operation("status", Status, Report, "all", group="health", effect="reads")
REBUILD = Operation("rebuild", Rebuild, Report, "all", role="admin", tool=False)
