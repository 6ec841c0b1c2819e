"""Who may make and revoke tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

from alaya.access import Actor
from alaya.errors import Forbidden, NotFound, Refused
from alaya.events import Event
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya.vocabulary import Role

OWNER = "owner"


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    name: str
    person: str
    role: Role
    only: str | None = None
    revoked: bool = False


def manages(actor: Actor, limit: str | None, token: Token | TokenIssued) -> bool:
    """An admin manages everybody's tokens, and a reviewer their own agents'. Neither reaches past
    the workspace that their own token is limited to."""
    if limit not in (None, token.only):
        return False
    return actor.holds("admin") or (token.person, token.role) == (actor.person, "agent")


def issue(
    tokens: Sequence[Token], actor: Actor, limit: str | None, new: TokenIssued
) -> list[Event]:
    if not manages(actor, limit, new):
        raise Forbidden(
            "A token cannot be given rights that its maker's token cannot give.",
            hint="A reviewer may make agent tokens for themselves. Ask an admin for any other.",
        )
    for token in tokens:
        # A name may be used again, to rotate a token, but the audit must not confuse two people.
        if token.name == new.name and not (token.revoked and token.person == new.person):
            raise Refused(
                f"The name {new.name} is taken by another token.",
                hint="Choose another name. To replace a token of yours, revoke it first.",
                code="NAME_TAKEN",
            )
    return [new]


def revoke(tokens: Sequence[Token], actor: Actor, limit: str | None, name: str) -> list[Event]:
    named = [token for token in tokens if token.name == name and manages(actor, limit, token)]
    if not named:
        raise NotFound(f"You have no token named {name}.", hint="`alaya token list` shows them.")
    admins = [token for token in tokens if token.role == "admin" and not token.only]
    if all(token.revoked or token.name == name for token in admins):
        raise Refused(
            f"{name} is the last admin token, and nobody could manage Alaya without it.",
            hint="Make another admin token first.",
            code="LAST_ADMIN",
        )
    return [TokenRevoked(token_id=token.id) for token in named if not token.revoked]


def owner_steps(tokens: Sequence[Token], token_id: str) -> list[Event]:
    """Whoever configures the service names its owner. A new secret replaces the one before."""
    if any(token.id == token_id for token in tokens):
        return []
    earlier = [token for token in tokens if token.name == OWNER and not token.revoked]
    issued = TokenIssued(token_id=token_id, name=OWNER, person=OWNER, role="admin")
    return [*(TokenRevoked(token_id=token.id) for token in earlier), issued]
