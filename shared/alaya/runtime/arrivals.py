"""A service's part in an import of a workspace: trying the entries, and appending its own."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

import psycopg
from nats.aio.client import Client
from pydantic_core import from_json
from sqlalchemy import select

from alaya import transfers
from alaya.errors import Invalid, Refused
from alaya.events import Entry
from alaya.events.envelope import Imported
from alaya.likeness import fingerprint
from alaya.operations import copies as ops
from alaya.runtime import everywhere, log, tables, unlimited
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.jetstream import bus
from alaya.runtime.postgres import changes
from alaya.runtime.postgres.changes import Change, put
from alaya.runtime.projections import Projection
from alaya.runtime.texts import Texts


async def append(nc: Client, call: Call, request: ops.Append, service: str) -> ops.Appended:
    """Unguarded against decisions, since it decides nothing, and guarded against another import."""
    unlimited.admit(call)
    entries = _entries(call, request, await log.Log(nc).head())
    if any(entry.service != service for entry in entries):
        raise Invalid(f"An entry is not {service}'s.", hint="Send it through the gateway.")
    stored = await Texts(nc).stored([id for one in request.entries for id in one.wrote])
    messages = []
    for entry, one in zip(entries, request.entries, strict=True):
        digests = {id: sha256(stored[id]).hexdigest() for id in one.wrote if id in stored}
        refs = [ref.model_copy(update={"digest": digests.pop(ref.id, None)}) for ref in entry.texts]
        messages.append(log.message_of(entry.model_copy(update={"texts": tuple(refs)})))
    guard = {
        "Nats-Expected-Last-Subject-Sequence": str(request.after),
        "Nats-Expected-Last-Subject-Sequence-Subject": (
            f"alaya.log.{call.workspace}.*.*.{transfers.KEY}"
        ),
    }
    messages[0] = replace(messages[0], headers=messages[0].headers | guard)
    try:
        return ops.Appended(after=await bus.publish(nc, messages))
    except bus.Conflict:
        raise overtaken() from None


def overtaken() -> Refused:
    return Refused(
        "Another import has written to this workspace meanwhile.",
        hint="Run this one again when that has ended. Each entry is stored once.",
        code="IMPORT_RUNNING",
    )


def _entries(call: Call, request: ops.Append, head: int) -> list[Entry]:
    who = {"agent": call.actor.name, "person": call.actor.person}
    mark = Imported(source=request.source, time=datetime.now(UTC), **who)
    entries = []
    for number, one in enumerate(request.entries, 1):
        entry = transfers.read_entry(one.entry, call.workspace, f"Entry {number} of the request")
        if not transfers.HISTORY.issuperset(map(type, entry.events)):
            raise Invalid("A workspace's settings are not imported.", hint="Leave them out.")
        events = tuple(transfers.placed(event, head) for event in entry.events)
        own = {"events": events, "imported": mark, "seq": head + number}
        entries.append(entry.model_copy(update=own))
    return entries


async def try_out(at: Reading, projection: Projection, request: ops.Append) -> ops.Appended:
    """A projector never skips, so an entry that it cannot project would stop it for good."""
    unlimited.admit(at.call)
    entries = _entries(at.call, request, 0)
    events = [event for entry in entries for event in entry.events]
    kept = [one.text for one in events if isinstance(one, projection.keeps) and one.text]
    stored = await at.store.stored(list(dict.fromkeys(kept)))
    unfit = Invalid(
        f"The {projection.service} service cannot take one of these entries, or its words.",
        hint="The file was changed after its export. Export the workspace again.",
    )
    try:
        rows = _rows(projection, entries, stored)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise unfit from None
    await at.db.exec_driver_sql("BEGIN")
    try:
        # The projector waits meanwhile, or the two could each hold a row that the other needs.
        position = await at.db.scalar(select(tables.checkpoint.c.position).with_for_update())
        await changes.write(at.db, rows, position, position, "")
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded):
        raise unfit from None
    finally:
        await at.db.exec_driver_sql("ROLLBACK")
    return ops.Appended(after=request.after)


def _rows(
    projection: Projection, entries: Sequence[Entry], stored: dict[str, bytes]
) -> list[Change]:
    rows: list[Change] = []
    for entry in entries:
        for ref in entry.texts:
            rows += (put(tables.mentions, text_id=ref.id, object_id=id) for id in ref.about)
        for event in entry.events:
            rows += everywhere.project(projection.service, entry, event)
            rows += projection.project(entry, event)
    for id, data in stored.items():
        body = from_json(data)["words"]
        rows.append(put(tables.words, id=id, body=body, fingerprint=fingerprint(body)))
        rows += projection.derive(id, body)
    return rows
