"""Serving tokens."""

import secrets
from dataclasses import asdict

from alaya import ids
from alaya.access import ALAYA
from alaya.events.identity import TokenIssued
from alaya.operations import identity as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Done, Service
from alaya_governance.identity import roster
from alaya_governance.identity.projection import tokens
from alaya_governance.rules import tokens as rules

routes = Routes()


@routes.serves(ops.CREATE_TOKEN)
async def create(service: Service, call: Call, request: ops.CreateToken) -> ops.TokenCreated:
    secret = await roster.new_secret(service, call)

    async def issue(at: Decision) -> ops.Described:
        token_id = ids.of_token(secret)
        new = TokenIssued(
            token_id=token_id,
            name=request.name,
            person=request.person or at.actor.person,
            role=request.role,
            text=at.note([token_id], workspace=request.only and request.only.strip()),
            **asdict(roster.limits_asked(at, request)),
        )
        known = await roster.every_token(at)
        roster.record(at, rules.issue(known, at.actor, call.limits, new, at.now))
        return ops.Described.model_validate(new.model_dump())

    made = await roster.decide(service, call, issue, ops.Described)
    return ops.TokenCreated(token=secret, **dict(made))


@routes.serves(ops.REVOKE_TOKEN)
async def revoke(service: Service, call: Call, request: ops.RevokeToken) -> ops.Revoked:
    async def end(at: Decision) -> Done:
        ended = rules.revoke(await roster.every_token(at), at.actor, call.limits, request.name)
        roster.record(at, ended[:1])  # One entry concerns one token.
        return Done()

    await roster.decide(service, call, end, Done)
    return ops.Revoked(name=request.name)


@routes.query(ops.LIST_TOKENS)
async def list_tokens(at: Reading, _: ops.ListTokens) -> ops.Tokens:
    rows = [
        row
        for row in await at.db.execute(roster.ROWS.where(~tokens.c.revoked))
        if (token := roster.token_of(row)).works(at.now)
        and rules.manages(at.actor, at.call.limits, token)
    ]
    names = await roster.workspace_names(at, [row.only for row in rows])
    described = ({**row._asdict(), "only": names.get(row.only, row.only)} for row in rows)
    return ops.Tokens(tokens=list(map(ops.Token.model_validate, described)))


@routes.query(ops.WHOAMI)
async def whoami(at: Reading, _: ops.WhoAmI) -> ops.Identity:
    only = at.call.only
    return ops.Identity.model_validate(
        asdict(at.actor)
        | asdict(at.call.limits)
        | {
            "only": (await roster.workspace_names(at, [only])).get(only, only),
            "key": await roster.key_of(at, at.actor.person),
        }
    )


async def ensure_owner(service: Service, secret: str) -> None:
    async def step(at: Decision) -> Done:
        steps = rules.owner_steps(await roster.every_token(at), ids.of_token(secret))
        roster.record(at, steps[:1])
        return Done()

    for _ in ("revoke the earlier owner token", "issue this one"):
        command = secrets.token_hex(16)
        call = Call(operation="owner", workspace=ids.SYSTEM, actor=ALAYA, command=command)
        await roster.decide(service, call, step, Done)
