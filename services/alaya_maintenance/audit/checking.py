"""One whole check, of a running NATS or of an export."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256

from nats.aio.client import Client

from alaya.events import Entry
from alaya.operations.audit import Verdict
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.jetstream.streams import Stored
from alaya.runtime.texts import PREFIX
from alaya_maintenance.audit import ledger
from alaya_maintenance.audit.ledger import Ledger
from alaya_maintenance.rules import entries, texts
from alaya_maintenance.rules.entries import LogCheck
from alaya_maintenance.rules.findings import Findings
from alaya_maintenance.rules.texts import Heads, Row

# A scan stores revisions before it records them. The check waits for that while the streams move.
_QUIET, _SCANNING = 2.0, 30.0


class Check:
    def __init__(self, log: LogCheck, ledger: Ledger) -> None:
        self.log, self.ledger = log, ledger
        self.watch: Callable[[Entry], None] | None = None  # It is shown each entry.
        self._unsealed = 0

    def add(self, batch: Iterable[Stored]) -> None:
        facts, onces = list[Row](), []
        for seq, subject, data in batch:
            entry, digest = self.log.add(seq, subject, data)
            if entry:
                facts += texts.facts_of(entry)
                onces.append((entries.once(entry, digest), seq))
                if self.watch:
                    self.watch(entry)
        self.ledger.note(facts, onces)

    def finish(self, last: int) -> None:
        self.log.finish(last)
        self._unsealed = self.log.unsealed
        self.ledger.find_repeats(self.log.findings)

    def verdict(self, of_texts: Findings, counts: Counter[str] | None) -> Verdict:
        log = self.log
        for one in of_texts.first():
            log.findings.add(one.seq, one.kind, one.why, one.text_id)
        return Verdict(
            ok=not log.findings,
            head=log.head.hex(),
            head_seq=log.head_seq,
            against_seq=log.against_seq,
            findings=log.findings.first(),
            entries=log.entries,
            events=log.events,
            unsealed=self._unsealed,
            signatures=log.signatures,
            texts=None if counts is None else counts["sound"],
            erased=None if counts is None else counts["erased"],
            orphans=None if counts is None else counts["orphan"],
        )


@contextmanager
def begun(against: str | None) -> Iterator[Check]:
    with tempfile.TemporaryFile() as trail, ledger.opened() as kept:
        yield Check(LogCheck(trail, against), kept)


async def of_server(
    url: str, against: str | None, then: Callable[[LogCheck], Awaitable[None]] | None = None
) -> Verdict:
    """`then` is given the check of the log, before that of the texts."""
    async with streams.connected(url) as nc:
        last = await bus.last_sequence(nc, bus.LOG_STREAM)
        with begun(against) as check:
            async with streams.read(nc, bus.LOG_STREAM, 0, last) as batches:
                async for batch in batches:
                    check.add(batch)
            await asyncio.to_thread(check.finish, last)
            if then:
                await then(check.log)
            return check.verdict(*await _Texts(nc, check.ledger, last).judge())


class _Texts:
    """The log is read first, then the texts, and then what the log has gained meanwhile."""

    def __init__(self, nc: Client, ledger: Ledger, last: int) -> None:
        self._nc, self._ledger = nc, ledger
        self._log, self._texts = last, 0

    async def judge(self) -> tuple[Findings, Counter[str]]:
        await self._read_texts()
        heads, clock = Heads(self._log, self._texts), asyncio.get_running_loop().time
        deadline = clock() + _SCANNING
        while True:
            await self._read_texts()  # A revision may have replaced one that was not yet reached.
            await self._read_log()
            findings, counts = await asyncio.to_thread(self._ledger.judge, heads)
            may_be_scanning = any(one.why == texts.UNRECORDED for one in findings.first())
            if not (may_be_scanning and clock() < deadline and await self._moves()):
                return findings, counts

    async def _moves(self) -> bool:
        for _ in range(10):
            await asyncio.sleep(_QUIET / 10)
            now = [await bus.last_sequence(self._nc, s) for s in (bus.LOG_STREAM, bus.TEXT_STREAM)]
            if now != [self._log, self._texts]:
                return True
        return False

    async def _read_texts(self) -> None:
        after, self._texts = self._texts, await bus.last_sequence(self._nc, bus.TEXT_STREAM)
        async with streams.read(self._nc, bus.TEXT_STREAM, after, self._texts) as batches:
            async for batch in batches:
                self._ledger.note(
                    [
                        (subject[len(PREFIX) :], texts.STORED, seq, sha256(data).hexdigest(), "", 0)
                        for seq, subject, data in batch
                        if subject.startswith(PREFIX)
                    ]
                )

    async def _read_log(self) -> None:
        after, self._log = self._log, await bus.last_sequence(self._nc, bus.LOG_STREAM)
        async with streams.read(self._nc, bus.LOG_STREAM, after, self._log) as batches:
            async for batch in batches:
                for seq, _, data in batch:
                    if not isinstance(entry := entries.decoded(data, seq), str):
                        self._ledger.note([*texts.facts_of(entry)])
