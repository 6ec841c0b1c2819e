"""Sealing what the log has gained since its latest seal."""

import tempfile
from contextlib import suppress
from datetime import UTC, datetime

from nats.aio.client import Client
from nats.js.errors import NotFoundError

from alaya import ids
from alaya.access import ALAYA
from alaya.errors import Refused
from alaya.events import Entry, identity
from alaya.events.maintenance import LogSealed
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.log import Log
from alaya_maintenance.rules import entries
from alaya_maintenance.rules.chain import SEALED_AT_ONCE
from alaya_maintenance.rules.entries import Keys, LogCheck


class Damaged(Refused):
    def __init__(self, seq: int | None) -> None:
        super().__init__(
            f"The log is damaged at entry {seq or 0:,} or before it, and is no longer sealed.",
            hint="Run `alaya audit verify`.",
            code="LOG_DAMAGED",
        )


async def append(nc: Client, check: LogCheck, least: int = 1) -> None:
    """Seal what the check has passed. Raises `Conflict` if somebody else has sealed since."""
    if check.findings:
        raise Damaged(check.findings.first()[0].seq)
    while check.unsealed >= least:
        made = check.chain.seal()
        entry = Entry(
            id=ids.derive("seal", made.hash),
            workspace=ids.SYSTEM,
            service="maintenance",
            kind=entries.SEAL_KIND,
            key=ids.SYSTEM,
            time=datetime.now(UTC),
            actor=ALAYA,
            events=(made,),
        )
        check.seal_seq = await Log(nc).append(entry, check.seal_seq)


async def seal(nc: Client) -> None:
    """It checks the latest seal again, and goes on from that seal's hash. So it never vouches for
    an older entry that was changed: the chain that it extends is that of the entry as it was."""
    latest, last = await _latest(nc), await bus.last_sequence(nc, bus.LOG_STREAM)
    signers = set[str]()
    with tempfile.TemporaryFile() as trail, suppress(bus.Conflict):
        check = LogCheck(trail, resuming=latest)
        async with streams.read(nc, bus.LOG_STREAM, check.chain.position, last) as batches:
            async for batch in batches:
                for seq, subject, data in batch:
                    if latest and b'"signature"' in data:
                        await _learn_keys(nc, check.keys, entries.decoded(data, seq), signers)
                    check.add(seq, subject, data)
                await append(nc, check, SEALED_AT_ONCE)
        check.finish(last)
        await append(nc, check)


async def _latest(nc: Client) -> tuple[LogSealed, int] | None:
    bus.check_connected(nc)
    try:
        stored = await nc.jetstream(timeout=bus.TIMEOUT).get_last_msg(bus.LOG_STREAM, entries.SEALS)
    except NotFoundError:
        return None
    at = stored.seq or 0
    latest = entries.seal_in(entries.decoded(stored.data or b"", at))
    if not latest or latest.last >= at:
        raise Damaged(at)
    return latest, at


async def _learn_keys(nc: Client, keys: Keys, entry: Entry | str, known: set[str]) -> None:
    """Its person may have added them long before the part of the log that is being read."""
    if isinstance(entry, str) or entry.actor.person in known:
        return
    known.add(entry.actor.person)
    subject = f"alaya.log.{identity.AGGREGATE}.{identity.subject_of(entry.actor.person)}"
    async with streams.read(nc, bus.LOG_STREAM, 0, entry.seq, subject) as batches:
        async for batch in batches:
            for seq, _, data in batch:
                if not isinstance(earlier := entries.decoded(data, seq), str):
                    keys.note(earlier)
