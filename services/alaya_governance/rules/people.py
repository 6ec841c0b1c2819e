"""Who may join and leave, and which key is whose."""

from collections.abc import Sequence
from datetime import datetime

from alaya.access import Actor, Limits
from alaya.errors import Forbidden, Invalid, NotFound, Refused, Unauthenticated
from alaya.events import Event
from alaya.events.identity import (
    Invited,
    KeyAdded,
    KeyRevoked,
    PersonRemoved,
    TokenIssued,
    TokenRevoked,
)
from alaya_governance.rules.tokens import OWNER, Token, check_an_admin_stays, issue


def invite(
    tokens: Sequence[Token],
    actor: Actor,
    limits: Limits,
    new: Invited,
    now: datetime,
    *,
    again: bool,
) -> list[Event]:
    """Whoever takes a name sees that person's private memories, so it is never taken by mishap."""
    issue(tokens, actor, limits, new.token(new.token_id), now)
    if new.until <= now:
        raise Invalid("`within` is not in the future.", hint="Give a later time, such as 3d.")
    here = {token.person for token in tokens if not token.invitation_until}
    alike = sorted(name for name in here if name.casefold() == new.person.casefold())
    if alike and not (again and new.person in here):
        raise Refused(
            f"There is already a person called {alike[0]}.",
            hint="Choose another name. If it is the same person, write it so and add `--again`.",
            code="PERSON_EXISTS",
        )
    return [new]


def redeem(invitation: Token, new: TokenIssued, now: datetime, *, maker_left: bool) -> list[Event]:
    """One entry spends it and makes the token, so of two who try at once only one gets in."""
    if maker_left or not invitation.works(now):
        raise Unauthenticated(
            "That invitation has been used, or was withdrawn.",
            hint="Ask an admin for another. If you never used it, tell them so.",
            code="INVITATION_USED",
        )
    return [TokenRevoked(token_id=invitation.id), new]


def remove(tokens: Sequence[Token], limits: Limits, person: str) -> list[Event]:
    _check_everywhere(limits, "Removing a person")
    theirs = [token for token in tokens if token.person == person]
    if not theirs:
        raise NotFound(f"There is nobody called {person}.", hint="`alaya people list` shows them.")
    if person == OWNER:
        raise Refused(
            "The owner is whoever runs the server, and is the way back in if every admin is lost.",
            hint="Run `alaya token revoke owner`. A new ALAYA_OWNER_TOKEN restores it.",
            code="OWNER",
        )
    check_an_admin_stays(tokens, theirs, person)
    return [] if theirs[0].removed else [PersonRemoved(person=person)]


def add_key(actor: Actor, held: str | None, key: str, *, was_revoked: bool) -> list[Event]:
    if key == held:
        return []
    if held:
        raise Refused(
            f"{actor.person} already has another key.",
            hint="Bring it here with `alaya key import`. If it is lost, run `alaya key revoke`.",
            code="KEY_EXISTS",
        )
    if was_revoked:
        raise Refused(
            "That key was revoked.",
            hint="Make another with `alaya key create`.",
            code="KEY_REVOKED",
        )
    return [KeyAdded(person=actor.person, key=key)]


def revoke_key(actor: Actor, limits: Limits, person: str, held: str | None) -> KeyRevoked:
    if person != actor.person:
        if not actor.holds("admin"):
            raise Forbidden("Only an admin may revoke another's key.", hint="Ask an admin.")
        _check_everywhere(limits, "Revoking another's key")
    if not held:
        raise NotFound(f"{person} has no key.", hint="`alaya people list` shows who has one.")
    return KeyRevoked(person=person, key=held)


def _check_everywhere(limits: Limits, doing: str) -> None:
    if limits.only:
        raise Forbidden(
            f"{doing} affects every workspace, and this token is limited to one.",
            hint="Use an admin token that is not limited.",
        )
