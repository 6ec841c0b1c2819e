"""The log: guarded appends, and reading it back in order."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import nats.errors
from nats.aio.client import Client

from alaya.errors import Unavailable
from alaya.events import Entry
from alaya.runtime.jetstream import bus, leaders, pulling, streams
from alaya.runtime.telemetry import tracing

FETCH = pulling.BATCH
_IDLE = 1.0
_POLL = 0.25
_ASKED_AT_ONCE = 64


class Interrupted(Exception):
    """The reader missed an entry. Nothing is lost: start again from the checkpoint."""


def _missing(first: int, last: int) -> Unavailable:
    return Unavailable(
        f"Entries {first} to {last} are missing from the log.",
        hint="Run `alaya audit verify`, and restore NATS's store.",
    )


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
        self._head, self._grown = 0, asyncio.Event()  # As far as this process has seen.
        self._waiting: list[tuple[bus.Message, asyncio.Future[int]]] = []
        self._flusher: asyncio.Task[None] | None = None
        self._inert = range(0)  # The latest unbroken run of this process's inert entries.

    async def head(self) -> int:
        return self._seen(await bus.last_sequence(self._nc, bus.LOG_STREAM))

    def _seen(self, seq: int) -> int:
        if seq > self._head:
            self._head = seq
            self._grown.set()
        return seq

    async def head_of_changes(self) -> int:
        """The head, but for inert entries at the end."""
        head = await self.head()
        return self._inert.start - 1 if head in self._inert else head

    async def append(self, entry: Entry, expected: int) -> int:
        """Raises `Conflict` unless the aggregate's last entry is still `expected` (0 for none)."""
        with tracing.appending(entry):
            return self._seen(await bus.publish(self._nc, [message_of(entry, expected)]))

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
        subject = f"alaya.log.{workspace}.*.workspace.*"
        reader = await streams.reader(self._nc, bus.LOG_STREAM, after, subject)
        try:
            pending, last = (await reader.consumer_info()).num_pending or 0, 0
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
        """Every entry after `position`, in order and without gaps. Yields `[]` while idle."""
        is_clustered = leaders.is_clustered(self._nc)
        if not is_clustered or await self.head() > position + FETCH:
            async with aclosing(self._pull(position)) as batches:
                async for entries in batches:
                    yield entries
                    position += len(entries)
                    if is_clustered and position >= self._head:
                        break
        async with aclosing(self._ask_leader(position)) as batches:
            async for entries in batches:
                yield entries

    async def _ask_leader(self, position: int) -> AsyncGenerator[list[Entry]]:
        """A cluster's consumer lives on one node, and dies with it, so it serves only to catch up.
        A reader's look at the head ends the wait here, and only reactions wait for the poll."""
        clock = asyncio.get_running_loop().time
        quiet_since = clock()
        while True:
            self._grown.clear()
            if self._head <= position:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL):
                        await self._grown.wait()
            head = self._head if self._head > position else await self.head()
            wanted = range(position + 1, min(head, position + _ASKED_AT_ONCE) + 1)
            found = await leaders.messages(self._nc, bus.LOG_STREAM, [{"seq": n} for n in wanted])
            if None in found:
                raise _missing(seq := wanted[found.index(None)], seq)
            if found or clock() > quiet_since + _IDLE:
                position, quiet_since = position + len(found), clock()
                yield [Entry.decode(data, seq) for seq, data in filter(None, found)]

    async def _pull(self, position: int) -> AsyncGenerator[list[Entry]]:
        """FastStream's subscribers drop or reorder entries when a handler fails, so this is a plain
        pull loop on a throwaway consumer, and the caller's checkpoint is the only position."""
        start, name = position, await streams.new_consumer(self._nc, bus.LOG_STREAM, position)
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
                            raise _missing(position + 1, seq - 1)
                        raise Interrupted
                    entries.append(Entry.decode(message.data, seq))
                    position = seq
                yield entries
