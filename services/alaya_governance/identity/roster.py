"""Reading tokens and people, and deciding about them."""

import hmac
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from sqlalchemy import Row, func, select

from alaya import ids
from alaya.access import Limits
from alaya.errors import Unauthenticated
from alaya.events import Event
from alaya.events import identity as events
from alaya.operations import identity as ops
from alaya.operations.shapes import Out
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.service import Service
from alaya_governance.identity.projection import people, tokens
from alaya_governance.oauth.projection import consents
from alaya_governance.rules import tokens as rules

_maker, _giver = people.alias("inviter"), tokens.alias("giver")
# An invitation goes with whoever sent it, and an OAuth client's token with the one that allowed it.
_ORPHANED = (_maker.c.removed & tokens.c.invitation_until.is_not(None)) | _giver.c.revoked

ROWS = (
    select(
        tokens,
        people.c.key,
        func.coalesce(people.c.removed, False).label("removed"),
        func.coalesce(_ORPHANED, False).label("orphaned"),
    )
    .select_from(tokens)
    .outerjoin(people, people.c.id == tokens.c.person)
    .outerjoin(_maker, _maker.c.id == tokens.c.maker)
    .outerjoin(consents, consents.c.token_id == tokens.c.id)
    .outerjoin(_giver, _giver.c.id == consents.c.given_by)
    .order_by(tokens.c.created_at)
)


def token_of(row: Row[Any]) -> rules.Token:
    return rules.Token(
        row.id,
        row.name,
        row.person,
        row.role,
        Limits(row.only, row.expires, row.read_only, row.sensitivity),
        row.revoked or row.removed or row.orphaned,
        row.removed,
        row.invitation_until,
    )


async def every_token(at: Reading) -> list[rules.Token]:
    return [token_of(row) for row in await at.db.execute(ROWS)]


async def working_here(at: Reading) -> list[rules.Token]:
    tokens = (one for one in await every_token(at) if one.limits.only in (None, at.workspace))
    return [one for one in tokens if one.works(at.now) and not one.invitation_until]


async def named(at: Reading, name: str) -> rules.Token | None:
    """The latest of that name that could work here, whether or not it still does."""
    is_here = tokens.c.only.is_(None) | (tokens.c.only == at.workspace)
    rows = (await at.db.execute(ROWS.where(tokens.c.name == name, is_here))).all()
    return token_of(rows[-1]) if rows else None


async def key_of(at: Reading, person: str) -> str | None:
    key: str | None = await at.db.scalar(select(people.c.key).where(people.c.id == person))
    return key


async def workspace_names(at: Reading, only: Sequence[str | None]) -> dict[str | None, str]:
    """A token that took its limit from its maker has no words of its own."""
    named = select(tokens.c.only, tokens.c.text).where(tokens.c.only.in_(set(only)))
    rows = (await at.db.execute(named)).all()
    said = await words.read(at.db, [row.text for row in rows])
    return {row.only: said[row.text]["workspace"] for row in rows if row.text in said}


def limits_asked(at: Decision, request: ops.Limited) -> Limits:
    asked = Limits(
        ids.of_workspace(request.only.strip()) if request.only else None,
        ops.moment(request.expires, at.now) if request.expires else None,
        request.read_only,
        request.sensitivity,
    )
    return rules.inherited(asked, at.call.limits)


async def new_secret(service: Service, call: Call) -> str:
    """A retry is given the same one. Working it out takes both the caller's secret and this key."""
    key = await service.texts.key(ids.SYSTEM)
    return "alaya_" + hmac.digest(key, call.seed.encode(), "sha256").hex()


def record(at: Decision, decided: Sequence[Event]) -> None:
    """On the subject of the last event, where the gateway will look."""
    at.record(decided)
    match decided:
        case [*_, events.TokenIssued() | events.TokenRevoked() | events.Invited() as last]:
            at.key = last.token_id
        case [*_, events.PersonRemoved() | events.KeyAdded() | events.KeyRevoked() as about]:
            at.key = events.subject_of(about.person)


async def decide(
    service: Service, call: Call, handler: Callable[[Decision], Awaitable[Out]], reply: type[Out]
) -> Out:
    async def checked(at: Decision) -> Out:
        # A call that passed the gateway just before a removal or a revocation must not undo it.
        own = (await at.db.execute(ROWS.where(tokens.c.id == call.token_id))).first()
        if own and own.removed:
            raise events.was_removed(own.person)
        if own and own.revoked and not own.invitation_until:  # `redeem` has its own words for that.
            raise Unauthenticated(f"The token {own.name} was revoked.", hint="Ask for another.")
        return await handler(at)

    everywhere = call.model_copy(update={"workspace": ids.SYSTEM, "signed": None})
    return await service.decide(everywhere, checked, reply, kind=events.KIND)
