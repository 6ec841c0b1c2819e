"""Operations on what reaches a workspace from outside it."""

from datetime import datetime
from typing import Any

from pydantic import Field

from alaya import ids
from alaya.errors import Refused
from alaya.operations.shapes import Domain, Operation, Reply, Request


def read_only(object_id: str) -> Refused:
    """For any change to what was recalled from elsewhere."""
    return Refused(
        f"Memory {ids.short(object_id)} belongs to another workspace, and is only read from here.",
        hint="Change it or report on it in its own workspace. For a different rule here, use "
        "`remember`: this project's own rule comes first.",
        code="READ_ONLY",
    )


class JoinDomain(Request):
    """Let a domain's memories reach this workspace from all the others."""

    domain: Domain = Field(description="As given to `remember --scope global_domain --domain`.")


class LeaveDomain(Request):
    """Stop a domain's memories from other workspaces reaching this one."""

    domain: Domain = Field(description="A domain that this workspace has joined.")


class Membership(Reply):
    joined: bool
    changed: bool = Field(description="False if it was so already.")


class ListDomains(Request):
    """List the domains that this workspace has joined."""


class JoinedDomain(Reply):
    domain: str
    joined_by: str
    joined_at: datetime
    memories: int = Field(description="How many of its memories reach you from other workspaces.")


class Domains(Reply):
    domains: list[JoinedDomain]


JOIN_DOMAIN = Operation(
    "domain.join",
    JoinDomain,
    Membership,
    "recall",
    role="admin",
    tool=False,
    positional=("domain",),
    example="payments",
)
LEAVE_DOMAIN = Operation(
    "domain.leave",
    LeaveDomain,
    Membership,
    "recall",
    role="admin",
    tool=False,
    positional=("domain",),
    example="payments",
)
LIST_DOMAINS = Operation(
    "domain.list", ListDomains, Domains, "recall", role="admin", tool=False, effect="reads"
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (JOIN_DOMAIN, LEAVE_DOMAIN, LIST_DOMAINS)
