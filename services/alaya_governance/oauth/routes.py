"""Serving consents, and sign-ins to the Inspector.

They share the tokens' aggregate, so that a renewal and a revocation can never cross.
"""

import hmac
from dataclasses import fields
from functools import partial
from typing import Any

from sqlalchemy import Row, select

from alaya import ids
from alaya.access import ALAYA, Actor
from alaya.errors import Unauthenticated
from alaya.events import Event
from alaya.events.identity import TokenIssued
from alaya.events.oauth import BrowserSignedOut, ConsentEnded, SignInCodeIssued, SignInLinkIssued
from alaya.operations import oauth as ops
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya_governance.identity import roster
from alaya_governance.oauth.projection import codes, consents
from alaya_governance.rules import oauth as rules
from alaya_governance.rules.tokens import Token

routes = Routes()


async def _tokens(at: Reading) -> rules.Tokens:
    return {token.id: token for token in await roster.every_token(at)}


def _consent(row: Row[Any]) -> rules.Consent:
    return rules.Consent(*(getattr(row, field.name) for field in fields(rules.Consent)))


async def _one(at: Reading, consent_id: str) -> rules.Consent | None:
    row = (await at.db.execute(select(consents).where(consents.c.id == consent_id))).first()
    return _consent(row) if row else None


async def _managed(at: Reading) -> list[Row[Any]]:
    known = await _tokens(at)
    unexpired = select(consents).where(consents.c.expires > at.now).order_by(consents.c.given_at)
    return [
        row
        for row in await at.db.execute(unexpired)
        if rules.manages(at.actor, at.call.limits, consent := _consent(row))
        and rules.stands(consent, known, at.now)
    ]


def _record(at: Decision, key: str, events: list[Event]) -> None:
    """On the subject `key`, unless it issues or revokes a token, which has its own."""
    at.key = key
    roster.record(at, events)


async def _key(service: Service, purpose: str) -> bytes:
    return hmac.digest(await service.texts.key(ids.SYSTEM), purpose.encode(), "sha256")


@routes.serves(ops.MAKE_CODE)
async def make_code(service: Service, call: Call, _: ops.MakeCode) -> ops.CodeMade:
    key = await _key(service, "sign-in codes")
    code = rules.spelled(hmac.digest(key, call.seed.encode(), "sha256"))  # The same for a retry.

    async def issue(at: Decision) -> ops.CodeMade:
        assert call.token_id
        code_id, expires = rules.code_id(code, key), at.now + rules.SIGN_IN_CODE
        issued = SignInCodeIssued(code_id=code_id, token_id=call.token_id, expires=expires)
        _record(at, code_id, [issued])
        return ops.CodeMade(code="", person=at.actor.person, expires=expires)  # The log keeps this.

    return (await roster.decide(service, call, issue, ops.CodeMade)).model_copy(
        update={"code": code}
    )


@routes.serves(ops.MAKE_LINK)
async def make_link(service: Service, call: Call, _: ops.MakeLink) -> ops.LinkMade:
    secret = await roster.new_secret(service, call)

    async def issue(at: Decision) -> ops.LinkMade:
        assert call.token_id
        link_id, expires = ids.of_link(secret), at.now + rules.SIGN_IN_CODE
        issued = SignInLinkIssued(link_id=link_id, token_id=call.token_id, expires=expires)
        _record(at, link_id, [issued])
        return ops.LinkMade(path="", expires=expires)  # The log keeps this.

    # The browser is as read-only as its token, so the link itself may be recorded.
    recorded = call.model_copy(update={"read_only": False})
    made = await roster.decide(service, recorded, issue, ops.LinkMade)
    return made.model_copy(update={"path": f"{ops.SIGN_IN_PATH}?code={secret}"})


@routes.query(ops.LIST_CONSENTS)
async def list_consents(at: Reading, _: ops.ListConsents) -> ops.Consents:
    rows = await _managed(at)
    texts = await words.read(at.db, [row.text for row in rows])
    return ops.Consents(consents=[_shown(row, texts.get(row.text, {})) for row in rows])


def _shown(row: Row[Any], text: dict[str, Any]) -> ops.Consent:
    return ops.Consent(
        id=row.id,
        agent=row.name,
        person=row.person,
        client=text.get("client"),
        redirect_uri=text.get("redirect_uri"),
        workspace=text.get("workspace", row.only),
        scopes=["read"] if row.read_only else ["read", "write"],
        given_at=row.given_at,
        renewed_at=row.renewed_at,
        expires=row.expires,
    )


@routes.serves(ops.REVOKE_CONSENT)
async def revoke(service: Service, call: Call, request: ops.RevokeConsent) -> ops.ConsentRevoked:
    async def end(at: Decision) -> ops.ConsentRevoked:
        consent = rules.find([_consent(row) for row in await _managed(at)], request.id)
        _record(at, consent.id, rules.end(consent, "person"))
        return ops.ConsentRevoked(id=consent.id, agent=consent.name)

    return await roster.decide(service, call, end, ops.ConsentRevoked)


@routes.serves(ops.STEP)
async def take_step(service: Service, call: Call, request: ops.TakeStep) -> ops.Stepped:
    call = call.model_copy(update={"actor": ALAYA, "session": None})
    match request.step:
        case ops.Key():
            return ops.Stepped(key=(await _key(service, "oauth seals")).hex())
        case ops.Give() as step:
            return await _give(service, call, step)
        case ops.Renew() as step:
            return await _renew(service, call, step)
        case ops.End() as step:
            return await _end(service, call, step)
        case ops.Enter() as step:
            return await roster.decide(service, call, partial(_enter, step), ops.Stepped)
        case ops.Leave() as step:
            return await roster.decide(service, call, partial(_leave, step), ops.Stepped)


async def _unspent(at: Reading, id: str) -> rules.SignInCode | None:
    row = (await at.db.execute(select(codes).where(codes.c.id == id))).first()
    return rules.SignInCode(*row) if row else None


def _act_as(at: Decision, token: Token) -> None:
    at.call = at.call.model_copy(update={"actor": Actor(token.name, token.person, token.role)})


async def _enter(step: ops.Enter, at: Decision) -> ops.Stepped:
    token, entered = rules.enter(await _tokens(at), step, await _unspent(at, step.link_id), at.now)
    _act_as(at, token)
    _record(at, step.browser_id, [entered])
    return ops.Stepped(expires=entered.expires)


async def _leave(step: ops.Leave, at: Decision) -> ops.Stepped:
    _record(at, step.browser_id, [BrowserSignedOut(browser_id=step.browser_id)])
    return ops.Stepped()


async def _give(service: Service, call: Call, step: ops.Give) -> ops.Stepped:
    code_id = rules.code_id(step.shown, await _key(service, "sign-in codes"))

    async def give(at: Decision) -> ops.Stepped:
        code = await _unspent(at, code_id) if step.proof == "code" else None
        token = rules.giver(await _tokens(at), step, code, at.now)
        given = rules.give(token, step, code, at.now)
        text = at.note(
            [given.consent_id],
            client=step.client_name,
            redirect_uri=step.redirect_uri,
            workspace=step.workspace,
        )
        _act_as(at, token)
        _record(at, given.consent_id, [given.model_copy(update={"text": text})])
        return ops.Stepped()

    return await roster.decide(service, call, give, ops.Stepped)


async def _renew(service: Service, call: Call, step: ops.Renew) -> ops.Stepped:
    events: list[Event] = []

    async def advance(at: Decision) -> ops.Stepped:
        consent = await _one(at, step.consent_id)
        events[:] = rules.renew(consent, await _tokens(at), step, at.now)
        _record(at, step.consent_id, events)
        last = events[-1]
        return ops.Stepped(expires=last.expires if isinstance(last, TokenIssued) else None)

    # The secret is spent last, so a crash between the two leaves it good for a retry.
    for stage in ("retire the earlier access token", "issue this one"):
        staged = call.model_copy(update={"command": ids.derive(call.command, stage)})
        reply = await roster.decide(service, staged, advance, ops.Stepped)
        if reply.expires:
            return reply
        if isinstance(events[0], ConsentEnded):
            break
    raise Unauthenticated("It was used before, so the consent has ended.", hint="Sign in again.")


async def _end(service: Service, call: Call, step: ops.End) -> ops.Stepped:
    async def end(at: Decision) -> ops.Stepped:
        if consent := await _one(at, step.consent_id):
            _record(at, consent.id, rules.end(consent, "client"))
        return ops.Stepped()

    return await roster.decide(service, call, end, ops.Stepped)
