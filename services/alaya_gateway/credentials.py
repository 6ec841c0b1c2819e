"""Whether a token works, as the log has it now."""

from datetime import UTC, datetime

from alaya import ids
from alaya.errors import Unauthenticated
from alaya.events import Event, identity
from alaya.events.identity import Invited, PersonRemoved, TokenIssued
from alaya.runtime.log import Log

HINT = "Send `Authorization: Bearer TOKEN`. Make one with `alaya token create`."


async def _latest(log: Log, subject: str) -> Event | None:
    entry = await log.last(identity.AGGREGATE, subject)
    return entry.events[-1] if entry else None


async def token(log: Log, secret: str, *, joining: bool = False) -> TokenIssued:
    """An invitation passes for its token only when `joining`, which is to exchange it."""
    match await _latest(log, ids.of_token(secret)):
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
    if isinstance(await _latest(log, identity.subject_of(found.person)), PersonRemoved):
        raise identity.was_removed(found.person)
    return found
