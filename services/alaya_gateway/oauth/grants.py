"""The gateway's way to the consents: it asks governance for each step, and reads the log."""

import secrets

from starlette.requests import Request

from alaya.access import ALAYA
from alaya.errors import Unauthenticated
from alaya.events import Event
from alaya.events.identity import AGGREGATE, Invited, TokenIssued
from alaya.events.oauth import AGENT_PREFIX, ConsentRenewed
from alaya.operations import oauth as ops
from alaya_gateway import callers
from alaya_gateway.dispatch import Caller, Dispatcher
from alaya_gateway.oauth.seals import Seals
from alaya_gateway.oauth.site import Site

# No issued token can have this name, which is how governance knows the gateway.
_GATEWAY = TokenIssued(token_id="", name=ALAYA.name, person=ALAYA.person, role="admin")


class Grants:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._seals: Seals | None = None

    async def take(self, step: ops.Step) -> ops.Stepped:
        caller = Caller(secrets.token_hex(16), _GATEWAY)
        reply = await self._dispatcher.call(caller, ops.STEP, {"step": step.model_dump()})
        return ops.Stepped.model_validate_json(reply)

    async def seals(self) -> Seals:
        if self._seals is None:
            key = (await self.take(ops.Key())).key
            assert key
            self._seals = Seals(bytes.fromhex(key))
        return self._seals

    async def behind(self, token_id: str) -> ConsentRenewed | None:
        """What a token was issued under, if that was a consent and it is not revoked."""
        events = await self._latest(token_id)
        return next((event for event in events if isinstance(event, ConsentRenewed)), None)

    async def admit(self, request: Request, site: Site | None = None) -> Caller:
        """Who is calling. An OAuth token passes only where `site` is its audience."""
        caller = await callers.of(self._dispatcher, request)
        if not caller.token.name.startswith(AGENT_PREFIX):  # Spares other tokens the reads.
            return caller
        events = await self._latest(caller.token.token_id)
        for grant in (event for event in events if isinstance(event, ConsentRenewed)):
            if site is None or grant.resource != site.audience:
                raise Unauthenticated(
                    "That token was issued for another address.",
                    hint="An OAuth token works only at the `/mcp` URL that it was asked for. "
                    "Elsewhere, use one from `alaya token create`.",
                    code="WRONG_AUDIENCE",
                )
            events = await self._latest(grant.given_by)
        if not (events and isinstance(events[-1], TokenIssued | Invited)):
            raise Unauthenticated("The consent behind that token has ended.", hint="Sign in again.")
        return caller

    async def _latest(self, token_id: str) -> tuple[Event, ...]:
        entry = await self._dispatcher.log.last(AGGREGATE, token_id)
        return entry.events if entry else ()
