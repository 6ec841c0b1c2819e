"""Serving invitations, the list of people, and their removal."""

from collections import defaultdict
from dataclasses import asdict
from typing import get_args

from alaya import ids
from alaya.errors import Invalid
from alaya.events.identity import Invited, TokenIssued
from alaya.operations import identity as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.vocabulary import Role
from alaya_governance.identity import roster
from alaya_governance.identity.projection import tokens
from alaya_governance.rules import people as rules
from alaya_governance.rules.tokens import Token

routes = Routes()

_STEM = 57  # Of a person's name, in a token's name of 64.


@routes.serves(ops.INVITE)
async def invite(service: Service, call: Call, request: ops.Invite) -> ops.InvitationMade:
    secret = await roster.new_secret(service, call)

    async def make(at: Decision) -> ops.Invitation:
        token_id, limits = ids.of_token(secret), roster.limits_asked(at, request)
        until = ops.moment(request.within, at.now)
        new = Invited(
            token_id=token_id,
            name=f"{request.person[:_STEM]}-{at.new_id('name')[:6]}",
            person=request.person,
            role=request.role,
            limits=limits,
            until=min(until, limits.expires or until),
            text=at.note([token_id], workspace=request.only and request.only.strip()),
        )
        known = await roster.every_token(at)
        invited = rules.invite(known, at.actor, call.limits, new, at.now, again=request.again)
        roster.record(at, invited)
        return ops.Invitation.model_validate(new.model_dump() | asdict(limits))

    made = await roster.decide(service, call, make, ops.Invitation)
    return ops.InvitationMade(secret=secret, **dict(made))


@routes.serves(ops.REDEEM)
async def redeem(service: Service, call: Call, _: ops.Redeem) -> ops.TokenCreated:
    secret = await roster.new_secret(service, call)

    async def exchange(at: Decision) -> ops.Described:
        row = (await at.db.execute(roster.ROWS.where(tokens.c.id == call.token_id))).one()
        if not row.invitation_until:
            raise Invalid("That is a token, not an invitation.", hint="Use it as it is.")
        new = TokenIssued(
            token_id=ids.of_token(secret),
            name=row.name,
            person=row.person,
            role=row.role,
            **asdict(call.limits),
        )
        roster.record(at, rules.redeem(roster.token_of(row), new, at.now))
        return ops.Described.model_validate(new.model_dump())

    writing = call.model_copy(update={"read_only": False})  # That limit is the new token's.
    made = await roster.decide(service, writing, exchange, ops.Described)
    return ops.TokenCreated(token=secret, **dict(made))


@routes.serves(ops.REMOVE_PERSON)
async def remove(service: Service, call: Call, request: ops.RemovePerson) -> ops.Removed:
    async def end(at: Decision) -> ops.Removed:
        known = await roster.every_token(at)
        roster.record(at, rules.remove(known, call.limits, request.person))
        stopped = sum(one.person == request.person and one.works(at.now) for one in known)
        return ops.Removed(person=request.person, tokens=stopped)

    return await roster.decide(service, call, end, ops.Removed)


@routes.query(ops.LIST_PEOPLE)
async def list_people(at: Reading, _: ops.ListPeople) -> ops.People:
    """A token that is limited to a workspace learns only of those who reach it."""
    held, keys = defaultdict[str, list[Token]](list), {}
    for row in await at.db.execute(roster.ROWS):
        if not at.call.only or row.only in (None, at.call.only):
            held[row.person].append(roster.token_of(row))
            keys[row.person] = row.key
    listed = []
    for person, theirs in sorted(held.items()):
        working = [token for token in theirs if token.works(at.now)]
        roles = [token.role for token in working if not token.invitation_until]
        if working or not all(token.invitation_until for token in theirs):
            listed.append(
                ops.Person(
                    person=person,
                    role=max(roles, key=get_args(Role).index, default=None),
                    tokens=len(roles) - roles.count("agent"),
                    agents=roles.count("agent"),
                    invited=len(working) > len(roles),
                    key=keys[person],
                    removed=theirs[0].removed,
                )
            )
    return ops.People(people=listed)
