"""The limits on a known token's calls, whichever surface they come by."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any

from alaya import limits
from alaya.errors import AlayaError, TooFast
from alaya.operations.backlog import Backlog
from alaya.operations.shapes import Operation
from alaya.runtime.calls import Call
from alaya.settings import Settings
from alaya_gateway.admission.backlogs import PILING, Backlogs
from alaya_gateway.admission.rates import Rates, pause
from alaya_gateway.admission.turns import Lane, Turns


class Admission:
    def __init__(self, settings: Settings, count: Callable[[Call], Awaitable[Backlog]]) -> None:
        self._rates = Rates(settings.rate_limit, limits.BURST_SECONDS)
        self._turns = Turns(settings.calls_at_once, monotonic)
        self._backlogs = Backlogs(settings.pending_items, count)

    @asynccontextmanager
    async def turn(
        self, token: str, operation: Operation[Any, Any], body: Any
    ) -> AsyncIterator[None]:
        """A token is known by its name, which lasts across a refresh, and covers its browsers."""
        is_of_the_past = isinstance(body, dict) and bool(body.get("as_of"))  # It builds an index.
        is_slow = operation.patience > limits.WAIT_SECONDS or is_of_the_past
        lane = Lane(token, operation.owner, operation.effect != "reads", is_slow)
        try:
            if wait := self._rates.take(token, monotonic()):
                raise TooFast(
                    f"The token {token} is past its {self._rates.per_second:,} calls a second, "
                    "so nothing was done.",
                    hint="Slow down, or raise ALAYA_RATE_LIMIT on the server.",
                    retry_after=wait,
                )
            began = await self._turns.enter(lane)
            try:
                yield
            finally:
                self._turns.leave(lane, began)
        except AlayaError as error:
            if error.retry_after is not None:
                await pause()
            raise

    async def check_backlog(self, call: Call) -> None:
        if call.operation in PILING:
            await self._backlogs.check(call, monotonic())
