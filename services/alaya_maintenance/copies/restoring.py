"""A restore: the same log at the same places, so that every seal and sequence in it holds."""

import asyncio
from collections import defaultdict
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from io import BufferedReader
from typing import Protocol

import nats.errors
from pydantic_core import from_json

from alaya import ids, privacy
from alaya.errors import AlayaError, Unavailable
from alaya.events import Event
from alaya.events.governance import Forgotten
from alaya.redaction import Masking
from alaya.runtime import log, texts
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.tables import WORKSPACE_ITSELF
from alaya.settings import Settings
from alaya_maintenance.copies import inventory, lines, surveying
from alaya_maintenance.copies.inventory import Held
from alaya_maintenance.copies.lines import File, Json, Progress
from alaya_maintenance.copies.surveying import Survey
from alaya_maintenance.copies.target import Filler, Target
from alaya_maintenance.rules import aftermath

UNMASKABLE = "restore"  # The rule under which a text goes that a later scan had masked.


class Stores(Protocol):
    """Whoever runs the servers and the services."""

    def opened(self) -> AbstractContextManager[Settings]:
        """Settings that reach both servers as their operator."""

    def was_begun(self, what: str) -> bool:
        """Whether that restore was begun here, and did not see its end."""

    def pause(self, what: str) -> None:
        """Stop the services."""

    def resume(self) -> None: ...


@dataclass(frozen=True)
class Restore:
    backup: File
    audit: tuple[BufferedReader, str] | None
    dry_run: bool
    progress: Progress
    stores: Stores


def run(job: Restore) -> Json:
    with inventory.opened() as wanted:
        found = surveying.of_backup(job.backup, wanted)
        if job.audit:
            surveying.add_audit(found, *job.audit)
        report: Json = {
            "entries": found.entries,
            "head": found.head,
            "time": found.time.isoformat(),
        }
        report |= {
            "lost": found.lost,
            "revocations": len(found.revocations),
            "dry_run": job.dry_run,
        }
        if not job.dry_run:
            with job.stores.opened() as settings:
                report["replaced_tokens"] = asyncio.run(_connected(job, found, settings))
        erased = (one for entry in found.erasures for one in entry.events)
        report["forgotten"] = sum(isinstance(one, Forgotten) for one in erased)
        return report | {"masked": sum(bool(wanted.held(id)) for id in found.masked)}


async def _connected(job: Restore, found: Survey, settings: Settings) -> list[str]:
    try:
        async with streams.connected(settings.nats_url or "") as nc:
            await bus.ensure_streams(nc, settings.nats_replicas)
            return await _into(Target(nc, settings.database_url or ""), job, found, settings)
    except (nats.errors.Error, TimeoutError) as error:
        raise Unavailable(
            f"NATS did not answer during the restore ({type(error).__name__}).",
            hint="See that it runs, and that ALAYA_NATS_URL is the operator's. Run this again.",
        ) from None


async def _into(target: Target, job: Restore, found: Survey, settings: Settings) -> list[str]:
    since = (entry.id for entry in (*found.erasures, *found.revocations))
    what = ids.derive(found.head, *since, *found.masked)
    if job.stores.was_begun(what) and await target.holds(found.entries, found.last_id):
        return []
    await target.check_empty()
    await asyncio.to_thread(job.stores.pause, what)
    await target.check_unused()
    tokens = await target.check_empty()  # Again, now that nothing can write.
    try:
        await target.clear()
        await _fill(target, job, found, settings)
        await target.finish()
    except AlayaError as error:
        error.hint = f"{error.hint} The restore is unfinished: run it again."
        raise
    return tokens


async def _fill(target: Target, job: Restore, found: Survey, settings: Settings) -> None:
    entries, stored = Filler(target.nc), Filler(target.nc)
    for workspace, key in found.keys.items():
        await stored.add(texts.KEYS + workspace, key.encode())
    scans = defaultdict[tuple[str, datetime], list[Event]](list)
    for number, kind, id, subject, data in surveying.contents(job.backup):
        if kind == "entry":
            await entries.add(subject, data)
        elif kind == "text" and (held := found.wanted.held(str(id))):
            if sha256(data).hexdigest() != held.digest:
                continue  # A scan revised it during the backup, and that follows.
            if held.id in found.masked:
                masked, event = _masked(found, held, data, settings)
                scans[held.workspace, found.masked[held.id][1]].append(event)
                data = masked or b""
            if data:
                await stored.add(texts.PREFIX + held.id, data)
        job.progress(number, found.lines)
    await entries.flush()
    if entries.count != found.entries:
        raise lines.damaged(job.backup, "it has changed since it was checked")
    for (workspace, time), events in scans.items():
        if gone := [one for one in events if isinstance(one, Forgotten)]:
            found.wanted.tie_to_themselves(one.object_id for one in gone)
            surveying.forget(found, workspace, gone, time)
        revised = [one for one in events if not isinstance(one, Forgotten)]
        found.erasures += aftermath.own_entries(workspace, revised, time)
    for entry in (*found.erasures, *found.revocations):
        message = log.message_of(entry)
        await entries.add(message.subject, message.data)
    await stored.flush()
    await entries.flush()


def _masked(
    found: Survey, held: Held, data: bytes, settings: Settings
) -> tuple[bytes | None, Event]:
    """An audit holds no words, so the scan is made again. If that finds nothing, it was made under
    rules that are unknown here, and the whole text must go."""
    scan, terms = found.masked[held.id][0], found.terms[held.workspace]
    chosen = privacy.treatments(settings.privacy, terms[WORKSPACE_ITSELF], terms[held.person])
    # A key that was made since the backup is lost, and with it the tokens that it would give.
    key = found.keys.get(held.workspace, "").encode()
    treated = {
        kind: "mask" if how == "token" and not key else how
        for kind, how in chosen.items()
        if how != "allow"
    }
    record = from_json(data)
    text = texts.prepare(record["words"], None, Masking(treated, key), revises=(held.id, record))
    if text.words == record["words"]:
        return None, Forgotten(object_id=held.id, rule=UNMASKABLE, erasure=scan.erasure)
    return text.data, scan.model_copy(update={"revision": held.revision + 1, "digest": text.digest})
