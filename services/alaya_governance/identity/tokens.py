"""Serving tokens.

Each token has a subject of its own, named by its hash, whose last entry says whether it works.
That is all the gateway reads, so a revocation holds at once and needs no service to be running.
"""

import hmac
import secrets
from dataclasses import asdict
from typing import Any

from sqlalchemy import Row, select

from alaya import ids
from alaya.access import ALAYA, Limits
from alaya.events import Event
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya.operations import identity as ops
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Done, Service
from alaya_governance.identity.projection import tokens
from alaya_governance.rules import tokens as rules

routes = Routes()


def _token(row: Row[Any]) -> rules.Token:
    limits = Limits(row.only, row.expires, row.read_only, row.sensitivity)
    return rules.Token(row.id, row.name, row.person, row.role, limits, row.revoked)


async def _all(at: Reading) -> list[rules.Token]:
    return [_token(row) for row in await at.db.execute(select(tokens).order_by("created_at"))]


def _record(at: Decision, events: list[Event]) -> Done:
    for event in events[:1]:  # One entry concerns one token.
        assert isinstance(event, TokenIssued | TokenRevoked)
        at.key = event.token_id
        at.events.append(event)
    return Done()


def _system(call: Call) -> Call:
    return call.model_copy(update={"workspace": ids.SYSTEM})


async def create(service: Service, call: Call, request: ops.CreateToken) -> ops.TokenCreated:
    # A retry is given the same token. Working it out takes both the caller's secret and this key.
    key = await service.texts.key(ids.SYSTEM)
    secret = "alaya_" + hmac.digest(key, call.seed.encode(), "sha256").hex()
    person = request.person or call.actor.person

    async def issue(at: Decision) -> ops.Described:
        token_id = ids.of_token(secret)
        only = request.only and request.only.strip()
        asked = Limits(
            ids.of_workspace(only) if only else None,
            ops.moment(request.expires, at.now) if request.expires else None,
            request.read_only,
            request.sensitivity,
        )
        new = TokenIssued(
            token_id=token_id,
            name=request.name,
            person=person,
            role=request.role,
            text=at.note([token_id], workspace=only),
            **asdict(rules.inherited(asked, call.limits)),
        )
        _record(at, rules.issue(await _all(at), at.actor, call.limits, new, at.now))
        return ops.Described.model_validate(new.model_dump())

    made = await service.decide(_system(call), issue, ops.Described, kind="token")
    return ops.TokenCreated(token=secret, **dict(made))


async def revoke(service: Service, call: Call, request: ops.RevokeToken) -> ops.Revoked:
    async def end(at: Decision) -> Done:
        return _record(at, rules.revoke(await _all(at), at.actor, call.limits, request.name))

    await service.decide(_system(call), end, Done, kind="token")
    return ops.Revoked(name=request.name)


routes[ops.CREATE_TOKEN.name] = create
routes[ops.REVOKE_TOKEN.name] = revoke


@routes.query(ops.LIST_TOKENS)
async def list_tokens(at: Reading, _: ops.ListTokens) -> ops.Tokens:
    live = await at.db.execute(
        select(tokens).where(~tokens.c.revoked).order_by(tokens.c.created_at)
    )
    rows = [row for row in live if rules.manages(at.actor, at.call.limits, _token(row))]
    names = await words.read(at.db, [row.text for row in rows])
    return ops.Tokens(
        tokens=[
            ops.Token(
                name=row.name,
                person=row.person,
                role=row.role,
                only=names.get(row.text, {}).get("workspace", row.only),
                expires=row.expires,
                read_only=row.read_only,
                sensitivity=row.sensitivity,
                created_at=row.created_at,
            )
            for row in rows
        ]
    )


async def ensure_owner(service: Service, secret: str) -> None:
    async def step(at: Decision) -> Done:
        return _record(at, rules.owner_steps(await _all(at), ids.of_token(secret)))

    for _ in ("revoke the earlier owner token", "issue this one"):
        command = secrets.token_hex(16)
        call = Call(operation="owner", workspace=ids.SYSTEM, actor=ALAYA, command=command)
        await service.decide(call, step, Done, kind="token")
