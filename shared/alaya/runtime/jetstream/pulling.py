"""Pulling from a consumer, with the next pull always open.

nats-py's `fetch` takes three turns of the event loop for each message. In a busy process, a
projector that used it would fall behind for good.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

BATCH = 128
_TIMED_OUT = "408"


class Lost(Exception):
    """The consumer is gone, or has moved."""


class Pulls:
    def __init__(self, nc: Client, subject: str, patience: float) -> None:
        self._nc, self._subject, self._patience = nc, subject, patience
        self.inbox = nc.new_inbox()
        self._taken: list[Msg] = []
        self._owed = 0  # By the open pull.
        self._is_lost = False
        self._news = asyncio.Event()

    @property
    def has_any(self) -> bool:
        return bool(self._taken)

    async def next(self) -> list[Msg]:
        """All that has come, or nothing once it has been quiet for `patience` seconds."""
        try:
            async with asyncio.timeout(self._patience):
                while not self._taken:
                    if self._is_lost:
                        raise Lost
                    self._news.clear()
                    await self._ask()
                    await self._news.wait()
        except TimeoutError:
            self._owed = 0  # The pull may have gone with a connection.
        await self._ask()  # The server works on the next while the caller does.
        taken, self._taken = self._taken, []
        return taken

    async def _ask(self) -> None:
        if self._owed <= 0:
            self._owed = BATCH
            # Room for the largest message, which also bounds the memory that this takes.
            room, expires = self._nc.max_payload + 4096, int(self._patience * 1e9)
            pull = {"batch": BATCH, "max_bytes": room, "expires": expires}
            await self._nc.publish(self._subject, json.dumps(pull).encode(), reply=self.inbox)

    async def take(self, message: Msg) -> None:
        if message.reply:
            self._taken.append(message)
            self._owed -= 1
        elif (said := message.headers or {}).get("Description") != "Batch Completed":
            is_full = "MaxBytes" in said.get("Description", "")
            self._is_lost |= not is_full and said.get("Status") != _TIMED_OUT
            self._owed = 0
        self._news.set()


@asynccontextmanager
async def pulls(nc: Client, stream: str, consumer: str, patience: float) -> AsyncIterator[Pulls]:
    pulling = Pulls(nc, f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}", patience)
    subscription = await nc.subscribe(pulling.inbox, cb=pulling.take)
    try:
        yield pulling
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
