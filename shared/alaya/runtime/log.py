"""The log: guarded appends, and reading it back in order."""

import asyncio
import secrets
from collections.abc import AsyncGenerator
from contextlib import suppress

import nats.errors
from nats.aio.client import Client
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from alaya.errors import Unavailable
from alaya.events import Entry
from alaya.runtime import bus, leaders, pulling, tracing

FETCH = pulling.BATCH
_IDLE = 1.0
_PLACING = 1.0  # A cluster may put a consumer on a lost node, and then says nothing.


class Interrupted(Exception):
    """The reader missed an entry. Nothing is lost: start again from the checkpoint."""


def message_of(entry: Entry, expected: int | None = None) -> bus.Message:
    for event in entry.events:
        if entry.service != event.WRITER:
            raise TypeError(f"{entry.service} may not write {event.TYPE}")
    guard = {
        "Nats-Expected-Last-Subject-Sequence": str(expected),
        "Nats-Expected-Last-Subject-Sequence-Subject": f"alaya.log.{entry.aggregate}.*",
    }
    subject = f"alaya.log.{entry.aggregate}.{entry.key}"
    return bus.Message(subject, entry.encode(), {} if expected is None else guard)


class Log:
    def __init__(self, nc: Client) -> None:
        self._nc = nc
        self._js = nc.jetstream(timeout=bus.TIMEOUT)
        self._waiting: list[tuple[bus.Message, asyncio.Future[int]]] = []
        self._flusher: asyncio.Task[None] | None = None
        self._inert = range(0)  # The latest unbroken run of this process's inert entries.

    async def head(self) -> int:
        return await bus.last_sequence(self._nc, bus.LOG_STREAM)

    async def head_of_changes(self) -> int:
        """The head, but for inert entries at the end."""
        head = await self.head()
        return self._inert.start - 1 if head in self._inert else head

    async def append(self, entry: Entry, expected: int) -> int:
        """Raises `Conflict` unless the aggregate's last entry is still `expected` (0 for none)."""
        with tracing.appending(entry):
            return await bus.publish(self._nc, [message_of(entry, expected)])

    async def append_unguarded(self, entry: Entry, *, inert: bool = False) -> None:
        """For entries that decide nothing. Those that arrive during one sync share the next.

        An `inert` one changes no search's answer, so the next search does not wait for it.
        """
        stored: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting.append((message_of(entry), stored))
        if self._flusher is None or self._flusher.done():
            self._flusher = asyncio.create_task(self._flush())
        with tracing.appending(entry):
            seq = await stored
        if inert:
            self._inert = range(self._inert.start if seq == self._inert.stop else seq, seq + 1)

    async def _flush(self) -> None:
        while batch := self._waiting[: bus.BATCH]:
            del self._waiting[: bus.BATCH]
            failure, last = None, 0
            try:
                last = await bus.publish(self._nc, [message for message, _ in batch])
            except Exception as error:
                failure = error
            for seq, (_, stored) in enumerate(batch, last - len(batch) + 1):
                if stored.cancelled():
                    continue
                if failure:
                    stored.set_exception(failure)
                else:
                    stored.set_result(seq)

    async def last(self, aggregate: str, key: str) -> Entry | None:
        subject = f"alaya.log.{aggregate}.{key}"
        stored = await leaders.message(self._nc, bus.LOG_STREAM, last_by_subj=subject)
        return Entry.decode(stored[1], stored[0]) if stored else None

    async def id_at(self, seq: int) -> str | None:
        stored = await leaders.message(self._nc, bus.LOG_STREAM, seq=seq)
        return Entry.decode(stored[1], seq).id if stored else None

    async def decisions(self, workspace: str, after: int) -> AsyncGenerator[tuple[int, bytes]]:
        """A workspace's entries as they are stored, without its deliveries."""
        bus.check_connected(self._nc)
        config = ConsumerConfig(
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=after + 1,
            ack_policy=AckPolicy.NONE,
            inactive_threshold=10,
            mem_storage=True,
        )
        subject = f"alaya.log.{workspace}.*.workspace.*"
        reader = await self._js.pull_subscribe(subject, stream=bus.LOG_STREAM, config=config)
        try:
            pending, last = (await reader.consumer_info()).num_pending, 0
            if leaders.is_clustered(self._nc):  # The consumer may be on a replica that lags.
                stored = await leaders.message(self._nc, bus.LOG_STREAM, last_by_subj=subject)
                last = stored[0] if stored else 0
            while pending or after < last:
                for message in await reader.fetch(min(pending, FETCH) or 1, timeout=bus.TIMEOUT):
                    pending, after = message.metadata.num_pending, message.metadata.sequence.stream
                    yield after, message.data
        finally:
            with suppress(nats.errors.Error):
                await reader.unsubscribe()

    async def follow(self, position: int) -> AsyncGenerator[list[Entry]]:
        """Every entry after `position`, in order and without gaps. Yields `[]` while idle.

        FastStream's subscribers drop or reorder entries when a handler fails, so this is a plain
        pull loop on a throwaway consumer, and the caller's checkpoint is the only position.
        """
        start, name = position, secrets.token_hex(12)
        config = ConsumerConfig(
            name=name,
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=position + 1,
            ack_policy=AckPolicy.NONE,
            inactive_threshold=60,
            mem_storage=True,
        )
        js = self._nc.jetstream(timeout=_PLACING) if leaders.is_clustered(self._nc) else self._js
        try:
            await js.add_consumer(bus.LOG_STREAM, config)
        except TimeoutError:
            await self.head()  # If NATS is away, this says so.
            raise Interrupted from None
        async with pulling.pulls(self._nc, bus.LOG_STREAM, name, _IDLE) as pulls:
            while True:
                try:
                    messages = await pulls.next()
                except pulling.Lost:
                    await self.head()
                    raise Interrupted from None
                if not messages and await self.head() > position and not pulls.has_any:
                    raise Interrupted
                entries = []
                for message in messages:
                    seq, number = map(int, message.reply.rsplit(".", 4)[1:3])
                    if seq != position + 1:
                        if position == start and number == 1 and seq > position:
                            raise Unavailable(
                                f"Entries {position + 1} to {seq - 1} are missing from the log.",
                                hint="Run `alaya audit verify`, and restore NATS's store.",
                            )
                        raise Interrupted
                    entries.append(Entry.decode(message.data, seq))
                    position = seq
                yield entries
