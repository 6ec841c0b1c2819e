"""Giving an admin the stored texts, on the record. It needs no Postgres."""

import base64
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from alaya import ids, limits
from alaya.events import Entry
from alaya.events.copies import TextsCopied
from alaya.events.envelope import aggregate
from alaya.operations.copies import ReadTexts, StoredTexts
from alaya.runtime import unlimited
from alaya.runtime.calls import Call
from alaya.runtime.service import Service

KIND = "copy"
_RECORD_LASTS = timedelta(hours=1)  # Or one id, used again, would hide every later copy.
_READ_AT_ONCE = 200
_ROOM = limits.MESSAGE_BYTES // 4  # With one more text of any size, and in base64, it still fits.


async def read_texts(service: Service, call: Call, request: ReadTexts) -> StoredTexts:
    unlimited.admit(call)
    if request.texts or request.keys:
        await _record(service, call, request.copy_id)
    store = service.texts
    held = {one: await store.held_key(one) for one in request.keys}
    keys = {one: key.decode() for one, key in held.items() if key}
    given, size = dict[str, str](), 0
    for start in range(0, len(request.texts), _READ_AT_ONCE):
        some = request.texts[start : start + _READ_AT_ONCE]
        latest = await store.stored([id for id, _ in some])
        for number, (id, digest) in enumerate(some, start):
            if (data := latest.get(id)) and sha256(data).hexdigest() != digest:
                data = await store.revision(id, digest)
            if data and given and size + len(data) > _ROOM:
                return StoredTexts(texts=given, through=number, keys=keys)
            if data:
                given[id], size = base64.b64encode(data).decode(), size + len(data)
    return StoredTexts(texts=given, through=len(request.texts), keys=keys)


async def _record(service: Service, call: Call, copy_id: str) -> None:
    """An admin cannot otherwise read what is private to others without the log showing it."""
    now, event = datetime.now(UTC), TextsCopied(copy_id=copy_id)
    key = ids.derive(KIND, call.actor.name)
    last = await service.log.last(aggregate(ids.SYSTEM, service.name, KIND), key)
    if not (last and last.events == (event,) and now - last.time < _RECORD_LASTS):
        where = {"workspace": ids.SYSTEM, "service": service.name, "kind": KIND, "key": key}
        made = {"id": call.command, "time": now, "actor": call.actor, "events": (event,)}
        await service.log.append_unguarded(Entry.model_validate(where | made))
