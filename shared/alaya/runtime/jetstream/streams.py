"""Reading a stream's messages as they are stored: fast, and whatever state it is in."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext

from alaya.errors import Unavailable
from alaya.runtime.jetstream import bus, leaders

Stored = tuple[int, str, bytes]  # Its sequence, subject and body.

_STARTING = 15.0
_LAGGING = 50  # Tries for a replica that has it all.
_PULL = 1000
_SLICE = 100_000  # Bytes that the caller works on before other tasks get a turn: about 5 ms.
_NO_MORE = ("404", "408")


class _Reading(Client):
    """Hands a stream's messages straight to their consumer. Parsing their headers and queueing
    each is half of what reading costs. Without this hook they only take the usual way."""

    def __init__(self) -> None:
        super().__init__()
        self.consumer: _Consumer | None = None

    async def _process_msg(
        self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes
    ) -> None:
        if reply and self.consumer and sid == self.consumer.sid:
            self.consumer.keep(subject.decode(errors="replace"), reply.decode(), data)
        else:
            await super()._process_msg(sid, subject, reply, data, headers)


@asynccontextmanager
async def connected(url: str) -> AsyncIterator[Client]:
    """A connection for long reads, which would hold up another's answers. It waits for a server
    that is starting."""
    nc, troubles = _Reading(), list[Exception]()

    async def note(error: Exception) -> None:
        troubles[:] = [error]

    try:
        async with asyncio.timeout(_STARTING):
            await nc.connect(
                url.split(","),
                error_cb=note,
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.1,  # type: ignore[arg-type]
            )
    except (OSError, ValueError, nats.errors.Error):
        why = next((f" ({one})" for one in troubles if isinstance(one, nats.errors.Error)), "")
        hint = "Start it, or correct any ALAYA_NATS_URL."
        raise Unavailable(f"NATS cannot be reached{why}.", hint=hint) from None
    try:
        yield nc
    finally:
        await nc.close()


def read(
    nc: Client, stream: str, after: int, until: int, subject: str = ""
) -> "aclosing[AsyncGenerator[list[Stored]]]":
    """In order. What is deleted, or what NATS cannot read, is left out: the caller sees the gap."""
    return aclosing(_read(nc, stream, after, until, subject))


async def _read(
    nc: Client, stream: str, after: int, until: int, subject: str
) -> AsyncGenerator[list[Stored]]:
    waits = 0
    while after < until:
        began = after
        async with _Consumer(nc, stream, after, subject) as consumer:
            while after < until and (batch := await consumer.next()):
                after = batch[-1][0]
                if after < until:
                    await consumer.ask()  # The server works on the next while the caller does.
                for some in _slices([one for one in batch if one[0] <= until]):
                    yield some
                    await asyncio.sleep(0)
            if consumer.is_drained and not await _lags(nc, stream, after, until, subject):
                return
        if consumer.is_drained and (waits := waits + 1) < _LAGGING:
            await asyncio.sleep(0.1)
            continue
        if after == began:
            raise Unavailable(
                f"NATS does not deliver {stream} beyond message {after:,}.",
                hint="Look in its log, and try again.",
            )


async def _lags(nc: Client, stream: str, after: int, until: int, subject: str) -> bool:
    """Whether the leader has more than the replica that was read, which is then no gap."""
    if after >= until or not leaders.is_clustered(nc):
        return False
    following = await leaders.message(nc, stream, seq=after + 1, next_by_subj=subject or ">")
    return following is not None and following[0] <= until


async def new_consumer(nc: Client, stream: str, after: int, subject: str = "", **more: bool) -> str:
    """A throwaway consumer's name. A cluster may put one on a lost node, so it is asked again."""
    config = {
        "deliver_policy": "by_start_sequence",
        "opt_start_seq": after + 1,
        "filter_subject": subject,
        "ack_policy": "none",
        "inactive_threshold": 60 * 10**9,
        "mem_storage": True,
    }
    asked = {"stream_name": stream, "config": config | more}
    return str(leaders.checked(await leaders.ask(nc, f"CONSUMER.CREATE.{stream}", asked))["name"])


async def reader(
    nc: Client, stream: str, after: int, subject: str = "", **more: bool
) -> JetStreamContext.PullSubscription:
    name = await new_consumer(nc, stream, after, subject, **more)
    return await nc.jetstream(timeout=bus.TIMEOUT).pull_subscribe_bind(name, stream)


def _slices(batch: list[Stored]) -> Iterator[list[Stored]]:
    start = size = 0
    for end, (_, _, data) in enumerate(batch, 1):
        size += len(data)
        if size > _SLICE or end == len(batch):
            yield batch[start:end]
            start, size = end, 0


class _Consumer:
    """Pulls by hand, since nats-py's `fetch` can neither bound a batch's bytes nor ask ahead."""

    def __init__(self, nc: Client, stream: str, after: int, subject: str) -> None:
        self._nc, self._stream, self._inbox = nc, stream, nc.new_inbox()
        self._from = after, subject
        self._batch: list[Stored] = []
        self._delivered = self.sid = 0
        self._is_broken = self.is_drained = False
        self._done = asyncio.Event()

    async def __aenter__(self) -> "_Consumer":
        name = await new_consumer(self._nc, self._stream, *self._from)
        self._next = f"$JS.API.CONSUMER.MSG.NEXT.{self._stream}.{name}"
        self._subscription = await self._nc.subscribe(self._inbox, cb=self._take)
        if isinstance(self._nc, _Reading):
            self.sid, self._nc.consumer = self._subscription._id, self
        await self.ask()
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(nats.errors.Error):
            await self._subscription.unsubscribe()

    async def ask(self) -> None:
        if self._is_broken or self.is_drained:
            return
        self._done.clear()
        # Room for the largest message, which also bounds the memory that this takes.
        pull = {"batch": _PULL, "max_bytes": self._nc.max_payload + 4096, "no_wait": True}
        await self._nc.publish(self._next, json.dumps(pull).encode(), reply=self._inbox)
        await self._nc.flush(int(bus.TIMEOUT))

    async def next(self) -> list[Stored]:
        """Nothing, once it is drained or has lost a message."""
        try:
            async with asyncio.timeout(bus.TIMEOUT):
                await self._done.wait()
        except TimeoutError:
            self._is_broken = True
            self._done.set()
        batch, self._batch = self._batch, []
        return batch

    async def _take(self, message: Msg) -> None:
        if message.reply:
            return self.keep(message.subject, message.reply, message.data)
        said = message.headers or {}
        # A full batch is complete already, and this may come after the next was asked for.
        if not self._is_broken and said.get("Description") != "Batch Completed":
            self.is_drained = said.get("Status") in _NO_MORE
            self._done.set()
        return None

    def keep(self, subject: str, reply: str, data: bytes) -> None:
        _, seq, number, _, _ = reply.rsplit(".", 4)
        self._delivered += 1
        if self._is_broken or int(number) != self._delivered:
            self._is_broken = True
        else:
            self._batch.append((int(seq), subject, data))
            # Between accounts, an empty message is the last that a pull is sent.
            self._is_broken = not data
        if self._is_broken or len(self._batch) == _PULL:
            self._done.set()
