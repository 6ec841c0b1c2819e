"""One question to a server, for all who have it at the same moment."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Answer = TypeVar("Answer")


class Shared(Generic[Answer]):
    """Those who call while it is being asked share the next asking, and never that one. So each
    gets an answer that is at least as new as its call."""

    def __init__(self, ask: Callable[[], Awaitable[Answer]]) -> None:
        self._ask = ask
        self._waiting: list[asyncio.Future[Answer]] = []
        self._asking: asyncio.Task[None] | None = None

    def __call__(self) -> asyncio.Future[Answer]:
        self._waiting.append(answer := asyncio.get_running_loop().create_future())
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._serve())
        return answer

    async def _serve(self) -> None:
        while waiting := self._waiting:
            self._waiting = []
            try:
                answer = await self._ask()
            except Exception as error:
                for one in (one for one in waiting if not one.done()):
                    one.set_exception(error)
            else:
                for one in (one for one in waiting if not one.done()):
                    one.set_result(answer)
