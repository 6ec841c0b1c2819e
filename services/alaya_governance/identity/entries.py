"""Serving a workspace's entries, for a client to check their signatures."""

import re
from collections.abc import Sequence
from contextlib import aclosing

from sqlalchemy import select

from alaya.events import Entry
from alaya.operations import identity as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among, condemned, mentions
from alaya.runtime.visibility import viewer_of, visible
from alaya_governance.identity.projection import keys
from alaya_governance.tables import items, objects

routes = Routes()

_PAGE = 500_000  # Bytes, beyond which a page takes no further entry. It must fit in one message.
_ID = re.compile('"([0-9a-f]{32})"')  # In any field, also of an event that is yet to be written.


@routes.serves(ops.LIST_ENTRIES)
async def list_entries(service: Service, call: Call, request: ops.ListEntries) -> ops.Entries:
    stored, size, more = dict[int, bytes](), 0, False
    async with aclosing(service.log.decisions(call.workspace, request.after)) as log:
        async for seq, data in log:
            if more := size > _PAGE:
                break
            stored[seq], size = data, size + len(data)
    # Read after the log, so that the projection knows of every object in these entries.
    async with service.reading(call) as at:
        entries = await _visible(at, [Entry.decode(data, seq) for seq, data in stored.items()])
        written = [text.id for entry in entries for text in entry.texts if text.digest]
        gone = set(await at.db.scalars(condemned.where(among(mentions.c.text_id, written))))
        people = {entry.actor.person for entry in entries}
        held = (await at.db.execute(select(keys).where(keys.c.person.in_(people)))).mappings()
    given, texts, size, last = {}, {}, 0, max(stored, default=0)
    for entry in entries:
        if size > _PAGE:
            more, last = True, entry.seq - 1
            break
        wanted = [text.id for text in entry.texts if text.digest and text.id not in gone]
        for id, record in (await service.texts.records(wanted)).items():
            texts[id] = ops.StoredText.model_validate(record)
            size += len(texts[id].model_dump_json().encode())
        given[entry.seq], size = stored[entry.seq].decode(), size + len(stored[entry.seq])
    return ops.Entries(
        entries=given,
        texts=texts,
        keys=[ops.HeldKey.model_validate(dict(row)) for row in held],
        next=last if more else None,
    )


async def _visible(at: Reading, entries: Sequence[Entry]) -> list[Entry]:
    """Only those of which the caller may see every part. Of other services, only their own."""
    named = {
        entry.seq: set(_ID.findall(entry.encode().decode()))
        for entry in entries
        if entry.service == "governance" or entry.actor.person == at.actor.person
    }
    everything = set().union(*named.values())
    ends = select(*items.c["id", "object_id", "other_id"]).where(among(items.c.id, everything))
    behind = {row.id: set(filter(None, row[1:])) for row in await at.db.execute(ends)}
    unseen = select(objects.c.id).where(
        among(objects.c.id, everything.union(*behind.values())),
        ~visible(objects, at.workspace, await viewer_of(at)),
    )
    hidden = set(await at.db.scalars(unseen))
    hidden |= {id for id, some in behind.items() if some & hidden}
    return [one for one in entries if one.seq in named and not named[one.seq] & hidden]
