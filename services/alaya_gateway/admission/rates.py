"""So many a second for each key, with room for a burst."""

import asyncio
import math
from collections.abc import Hashable

_SWEPT_FROM = 1024  # Keys.
_ROUNDING = 1e-5  # Seconds, by which a sum of many steps may be off.
_PAUSE = 0.25


class Rates:
    """The generic cell rate algorithm: all that a key needs is the time at which it has rested."""

    def __init__(self, per_second: float, burst_seconds: float) -> None:
        """A rate of 0 is no limit."""
        self.per_second = per_second
        self._burst = burst_seconds
        self._rested: dict[Hashable, float] = {}
        self._sweep_at = _SWEPT_FROM

    def __len__(self) -> int:
        return len(self._rested)

    def take(self, key: Hashable, now: float) -> int:
        """0 if it may go on. Otherwise the seconds to wait, and the attempt is not counted."""
        if not self.per_second:
            return 0
        rested = max(self._rested.get(key, now), now) + 1 / self.per_second
        if (early := rested - now - self._burst - _ROUNDING) > 0:
            return math.ceil(early)
        self._rested[key] = rested
        if len(self._rested) >= self._sweep_at:
            self._rested = {key: time for key, time in self._rested.items() if time > now}
            self._sweep_at = max(2 * len(self._rested), _SWEPT_FROM)
        return 0

    def give_back(self, key: Hashable) -> None:
        if key in self._rested:
            self._rested[key] -= 1 / self.per_second


async def pause() -> None:
    """Before a refusal. A client that ignores it and asks again at once would otherwise keep the
    gateway as busy with refusing as it was with serving."""
    await asyncio.sleep(_PAUSE)
