"""Who may consent for an OAuth client, and how a consent is renewed and ended.

A consent has one secret that may be spent, and at most one access token. So one entry, on that
token's subject, ends all of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya import ids
from alaya.access import Actor, Limits
from alaya.errors import Forbidden, Invalid, NotFound, Unauthenticated
from alaya.events import Event
from alaya.events.identity import TokenIssued, TokenRevoked
from alaya.events.oauth import (
    AGENT_PREFIX,
    AccessRetired,
    BrowserSignedIn,
    ConsentEnded,
    ConsentGiven,
    ConsentRenewed,
    Ending,
)
from alaya.operations.oauth import Enter, Give, Renew
from alaya_governance.rules import tokens as token_rules
from alaya_governance.rules.tokens import Token

SIGN_IN_CODE = timedelta(minutes=10)
AUTHORIZATION_CODE = timedelta(minutes=5)  # RFC 6749 advises ten at most.
ACCESS = timedelta(hours=1)
BROWSER = timedelta(days=14)
IDLE = timedelta(days=30)  # Outlasts a holiday.

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's, with no two that look alike.
_CODE_LENGTH = 12  # 60 bits, against guesses at a page that anybody can reach.
_MISREAD = str.maketrans("OIL", "011", "- ")

Tokens = Mapping[str, Token]


@dataclass(frozen=True, slots=True)
class SignInCode:
    id: str
    token_id: str
    expires: datetime


@dataclass(frozen=True, slots=True)
class Consent:
    id: str
    name: str
    person: str
    given_by: str
    client: str
    resource: str
    only: str
    read_only: bool
    secret_id: str
    expires: datetime
    token_id: str | None = None
    text: str | None = None


def spelled(noise: bytes) -> str:
    code = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in noise[:_CODE_LENGTH])
    return "-".join(code[start : start + 4] for start in range(0, _CODE_LENGTH, 4))


def code_id(typed: str, key: bytes) -> str:
    """Keyed, because a code is short enough to be found from a plain hash."""
    return ids.derive("sign-in code", typed.upper().translate(_MISREAD), key=key)


def _is_held(token: Token, now: datetime) -> bool:
    return token.works(now) and not token.invitation_until


def giver(tokens: Tokens, step: Give, code: SignInCode | None, now: datetime) -> Token:
    """The person's token that stands behind the consent, and bounds it."""
    if step.proof == "proxy":
        return _best_token(tokens, step, now)
    token_id = step.shown
    if step.proof == "code":
        token_id = code.token_id if code and now < code.expires else ""
    token = tokens.get(token_id)
    if token is None or not _is_held(token, now):
        raise Unauthenticated(
            f"That {step.proof} is unknown, or no longer works.",
            hint="Run `alaya consent code` for a new code.",
        )
    return token


def enter(
    tokens: Tokens, step: Enter, link: SignInCode | None, now: datetime
) -> tuple[Token, BrowserSignedIn]:
    token = tokens.get(link.token_id) if link and now < link.expires else None
    if token is None or not _is_held(token, now):
        raise Unauthenticated(
            "That link has been used, or has expired. Each works once, for ten minutes.",
            hint="Run `alaya inspect --open` for a new one.",
        )
    expires = _bounded(now + BROWSER, token)
    named = {"browser_id": step.browser_id, "link_id": step.link_id, "token_id": token.id}
    return token, BrowserSignedIn(**named, expires=expires)


def _best_token(tokens: Tokens, step: Give, now: datetime) -> Token:
    """A proxy says who somebody is. Whether they belong, and how far they reach, is said here."""
    own = [
        token
        for token in tokens.values()
        if token.person == step.shown and token.role != "agent" and _is_held(token, now)
    ]
    if not own:
        raise Forbidden(
            "The person that the proxy names has no reviewer's or admin's token here.",
            hint="Ask an admin for one under exactly that name, or give a code.",
        )

    def reach(token: Token) -> tuple[bool, bool, datetime]:
        limits = token.limits
        fits = limits.only in (None, ids.of_workspace(step.workspace)) and not limits.read_only
        return fits, limits.expires is None, limits.expires or now

    return max(own, key=reach)


def give(token: Token, step: Give, code: SignInCode | None, now: datetime) -> ConsentGiven:
    workspace = ids.of_workspace(step.workspace)
    if token.role == "agent" or token.limits.read_only:
        kind = "An agent's" if token.role == "agent" else "A read-only"
        raise Forbidden(
            f"{kind} token cannot give consent.",
            hint="Run `alaya consent code` as a reviewer or an admin who may write.",
        )
    if token.limits.only not in (None, workspace):
        raise Forbidden(
            f"The token {token.name} is limited to another workspace.",
            hint="Name that workspace. `alaya token list` shows it.",
        )
    return ConsentGiven(
        consent_id=step.consent_id,
        name=AGENT_PREFIX + ids.short(step.consent_id),
        person=token.person,
        given_by=token.id,
        proof=step.proof,
        code_id=code.id if code else None,
        client=step.client,
        resource=step.resource,
        only=workspace,
        read_only=step.read_only,
        secret_id=step.secret_id,
        expires=_bounded(now + AUTHORIZATION_CODE, token),
    )


def _bounded(time: datetime, token: Token) -> datetime:
    return min(time, token.limits.expires or time)


def stands(consent: Consent, tokens: Tokens, now: datetime) -> bool:
    """Revoking its agent's token by name ends it too, or the client would just refresh."""
    token, access = tokens.get(consent.given_by), tokens.get(consent.token_id or "")
    is_cut_off = token is None or not token.works(now) or (access is not None and access.revoked)
    return now < consent.expires and not is_cut_off


def renew(consent: Consent | None, tokens: Tokens, step: Renew, now: datetime) -> list[Event]:
    """The next entry. While there is an access token, that is its retirement: then ask again."""
    if consent is None or not stands(consent, tokens, now):
        raise Unauthenticated("The consent was revoked or has expired.", hint="Sign in again.")
    if step.spent_id != consent.secret_id:
        # The gateway has seen that it was issued for this consent. So two parties hold it, and
        # nothing tells which is the thief.
        return end(consent, "reuse")
    if consent.token_id:
        retired = AccessRetired(consent_id=consent.id, token_id=consent.token_id)
        return [retired, TokenRevoked(token_id=consent.token_id)]
    token = tokens[consent.given_by]
    access = TokenIssued(
        token_id=step.token_id,
        name=consent.name,
        person=consent.person,
        role="agent",
        only=consent.only,
        expires=_bounded(now + ACCESS, token),
        read_only=consent.read_only or step.read_only,
        sensitivity=token.limits.sensitivity,
        text=consent.text,
    )
    renewed = ConsentRenewed(
        consent_id=consent.id,
        token_id=step.token_id,
        given_by=consent.given_by,
        client=consent.client,
        resource=consent.resource,
        secret_id=step.secret_id or "",
        expires=_bounded(now + (IDLE if step.secret_id else ACCESS), token),
    )
    maker = Actor(token.name, token.person, token.role)
    return [renewed, *token_rules.issue(list(tokens.values()), maker, token.limits, access, now)]


def end(consent: Consent, by: Ending) -> list[Event]:
    revoked = [TokenRevoked(token_id=consent.token_id)] if consent.token_id else []
    return [ConsentEnded(consent_id=consent.id, by=by), *revoked]


def manages(actor: Actor, limits: Limits, consent: Consent) -> bool:
    agent = Token("", consent.name, consent.person, "agent", Limits(only=consent.only))
    return token_rules.manages(actor, limits, agent)


def find(consents: Sequence[Consent], given: str) -> Consent:
    prefix = given.strip().lower().removeprefix(AGENT_PREFIX)
    found = [one for one in consents if ids.is_prefix(prefix) and one.id.startswith(prefix)]
    if not found:
        raise NotFound("You have no such consent.", hint="`alaya consent list` shows them.")
    if len(found) > 1:
        raise Invalid(f"{len(found)} consents start with {prefix}.", hint="Give more of the id.")
    return found[0]
