"""A few of each token's calls go on at once, and the rest wait here, in nobody else's way."""

import asyncio
import math
from collections import Counter, deque
from typing import NamedTuple

from alaya import limits
from alaya.errors import TooFast, Unavailable


class Lane(NamedTuple):
    """A token's import, or its call to a service that hangs, does not hold up its own recalls."""

    token: str
    service: str
    writes: bool
    is_slow: bool


class _Line:
    def __init__(self) -> None:
        self.running = 0
        self.waiting: deque[asyncio.Future[bool]] = deque()


class Turns:
    def __init__(self, at_once: int, patience: float = limits.WAIT_SECONDS) -> None:
        """With `at_once` of 0, no call waits."""
        self._at_once, self._patience = at_once or math.inf, patience
        self._lines: dict[Lane, _Line] = {}
        self._at_service = Counter[str]()
        # The last token to call and when, and when any other did.
        self._latest, self._latest_at, self._other_at = "", -math.inf, -math.inf

    async def enter(self, lane: Lane, now: float) -> None:
        """Unless it raises, `leave` must follow."""
        if self._at_service[lane.service] >= limits.SERVICE_CALLS:
            raise Unavailable(
                f"The {lane.service} service has {limits.SERVICE_CALLS:,} calls to answer "
                "already, so nothing was done.",
                hint="Try again shortly. If it lasts, run `alaya doctor`.",
                code="BUSY",
                retry_after=1,
            )
        if lane.service != "all":  # Whatever only watches the status is nobody to make way for.
            if lane.token != self._latest:
                self._latest, self._other_at = lane.token, self._latest_at
            self._latest_at = now
        line = self._lines.get(lane) or self._lines.setdefault(lane, _Line())
        if line.waiting:
            self._let_on(lane, line, now)
        if line.running < self._room(lane, now):
            self._start(lane, line)
        elif len(line.waiting) >= limits.CALLS_WAITING:
            raise _crowded(lane, f"has {limits.CALLS_WAITING} calls waiting already")
        elif not await self._wait(lane, line, now):
            raise _crowded(lane, f"kept this call behind its others for {self._patience:g} s")

    def leave(self, lane: Lane, now: float) -> None:
        line = self._lines[lane]
        line.running -= 1
        self._at_service[lane.service] -= 1
        self._let_on(lane, line, now)
        if not line.running:
            del self._lines[lane]

    def _room(self, lane: Lane, now: float) -> float:
        other_at = self._other_at if lane.token == self._latest else self._latest_at
        # A slow call would not give its place back in time for whoever comes next.
        is_alone = now - other_at > limits.ALONE_SECONDS and not lane.is_slow
        return self._at_once * (limits.ALONE_FACTOR if is_alone else 1)

    def _start(self, lane: Lane, line: _Line) -> None:
        line.running += 1
        self._at_service[lane.service] += 1

    def _let_on(self, lane: Lane, line: _Line, now: float) -> None:
        while line.waiting and line.running < self._room(lane, now):
            if not (turn := line.waiting.popleft()).done():
                self._start(lane, line)
                turn.set_result(True)

    async def _wait(self, lane: Lane, line: _Line, now: float) -> bool:
        loop = asyncio.get_running_loop()
        line.waiting.append(turn := loop.create_future())
        timer = loop.call_later(self._patience, _give_up, turn)
        try:
            return bool(await turn)
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.result():  # Its turn came just as it was given up.
                self.leave(lane, now)
            raise
        finally:
            timer.cancel()
            if (turn.cancelled() or not turn.result()) and turn in line.waiting:
                line.waiting.remove(turn)


def _give_up(turn: asyncio.Future[bool]) -> None:
    if not turn.done():
        turn.set_result(False)


def _crowded(lane: Lane, why: str) -> TooFast:
    return TooFast(
        f"The token {lane.token} {why}, so nothing was done.",
        hint="Send fewer at once, give each agent a token of its own, "
        "or raise ALAYA_CALLS_AT_ONCE on the server.",
        code="TOO_MANY_CALLS",
        retry_after=1,
    )
