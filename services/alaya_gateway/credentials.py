"""Whether a token works and a signature holds, as the log has it now."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from pydantic import ValidationError

from alaya import ids
from alaya.errors import Forbidden, Invalid, Unauthenticated
from alaya.events import Event, identity
from alaya.events.envelope import Signature
from alaya.events.identity import Invited, KeyAdded, KeyRevoked, PersonRemoved, TokenIssued
from alaya.events.oauth import BrowserSignedIn
from alaya.operations.shapes import Operation, Request
from alaya.runtime.calls import Call, Signed
from alaya.runtime.jetstream.sharing import Shared
from alaya.runtime.log import Log
from alaya.signing import claims

HINT = "Send `Authorization: Bearer TOKEN`. Make one with `alaya token create`."
_SIGN_IN = "Run `alaya inspect --open` in your project's folder."
_REMEMBERED = 10_000

_Latest = Callable[[str], Awaitable[Event | None]]  # A subject's last event.


class _Identities:
    """What has been read holds for as long as the aggregate's last entry is the same. So a request
    costs one read, which it shares with all that arrive beside it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._last = Shared(partial(log.last, identity.AGGREGATE, "*"))
        self._at: object = None
        self._read: dict[str, Event | None] = {}

    async def now(self) -> _Latest:
        last = await self._last()
        if (at := last and (last.seq, last.id)) != self._at or len(self._read) > _REMEMBERED:
            self._at, self._read = at, {}
        return partial(self._latest, self._read)

    async def _latest(self, read: dict[str, Event | None], subject: str) -> Event | None:
        if subject not in read:
            entry = await self._log.last(identity.AGGREGATE, subject)
            read[subject] = entry.events[-1] if entry else None
        return read[subject]


_of = lru_cache(maxsize=1)(_Identities)


async def token(log: Log, secret: str, *, joining: bool = False) -> TokenIssued:
    """An invitation passes for its token only when `joining`, which is to exchange it."""
    return await _working(await _of(log).now(), ids.of_token(secret), joining=joining)


async def behind_cookie(log: Log, cookie: str, now: datetime) -> TokenIssued:
    """The token that signed this browser in, for as long as that works."""
    read = await _of(log).now()
    latest = await read(ids.of_browser(cookie)) if cookie else None
    if not isinstance(latest, BrowserSignedIn):
        raise Unauthenticated("This browser is not signed in.", hint=_SIGN_IN)
    if latest.expires <= now:
        raise Unauthenticated("This browser's sign-in has ended.", hint=_SIGN_IN)
    try:
        return await _working(read, latest.token_id)
    except Unauthenticated as error:
        raise Unauthenticated(error.message, hint=_SIGN_IN, code=error.code) from None


async def _working(read: _Latest, token_id: str, *, joining: bool = False) -> TokenIssued:
    match await read(token_id):
        case TokenIssued() as found:
            what, ends = f"The token {found.name}", found.expires
        case Invited() as invited if joining:
            found, what, ends = invited.token(invited.token_id), "That invitation", invited.until
        case _:
            what = "invitation" if joining else "token"
            raise Unauthenticated(f"That {what} is unknown or revoked.", hint=HINT)
    if ends and ends <= datetime.now(UTC):
        raise Unauthenticated(
            f"{what} expired at {ends:%Y-%m-%d %H:%M} UTC.",
            hint="Ask for another, from `alaya token create` or `alaya invite`.",
            code="TOKEN_EXPIRED",
        )
    if isinstance(await read(identity.subject_of(found.person)), PersonRemoved):
        raise identity.was_removed(found.person)
    return found


async def with_signature(
    log: Log, call: Call, operation: Operation[Any, Any], request: Request, given: str
) -> Call:
    """The signature of a person who never had a key here is left out, and any bad one refused."""
    try:
        header = claims.Header.model_validate_json(given)
    except ValidationError:
        raise Invalid(
            "The Alaya-Signature header cannot be read.", hint="Upgrade Alaya, or leave it out."
        ) from None
    person = call.actor.person
    held = await (await _of(log).now())(identity.subject_of(person))
    if not isinstance(held, KeyAdded | KeyRevoked):
        return call
    claim = claims.claim_of(header, call.workspace, operation, request)
    signature = Signature(key=header.key, value=header.value, claim=claim)
    if isinstance(held, KeyRevoked) or held.key != header.key:
        why = f"That key is not {person}'s, or was revoked"
        hint = (
            "Run `alaya key import` with the right one, or `alaya key create` after a revocation."
        )
    elif not claims.is_genuine(signature):
        why = "The signature does not match the request"
        hint = "Use the same release of Alaya as the server, and check any proxy in between."
    elif abs(datetime.now(UTC).timestamp() - claim.time) > claims.SKEW:
        why = f"The signature's time is over {claims.SKEW // 60} minutes from the server's"
        hint = "Set both clocks right."
    else:
        signed = Signed(signature=signature, seed=header.seed)
        return call.model_copy(update={"signed": signed, "command": claims.command_of(signature)})
    raise Forbidden(f"{why}, so nothing was recorded.", hint=hint, code="BAD_SIGNATURE")
