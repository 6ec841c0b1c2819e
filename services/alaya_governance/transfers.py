"""Serving what comes before an imported workspace's entries: its ids, its key and its texts."""

import asyncio
from dataclasses import replace

from sqlalchemy import select, union

from alaya import ids
from alaya.operations import copies as ops
from alaya.operations.shapes import Written
from alaya.runtime import arrivals, masks, texts, unlimited
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.jetstream import bus
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among, commands, forgotten, mentions
from alaya_governance.tables import deliveries, items, objects, writings

routes = Routes()

_BETWEEN_TURNS = 20  # Texts that are masked before other calls get a turn.
_HOLDING = (
    *(table.c.id for table in (objects, items, deliveries, writings, commands)),
    *(mentions.c.text_id, mentions.c.object_id),
)


@routes.query(ops.CHECK)
async def check(at: Reading, request: ops.Check) -> ops.Checked:
    unlimited.admit(at.call)
    known = union(*(select(column).where(among(column, request.ids)) for column in _HOLDING))
    gone = select(forgotten.c.id).where(among(forgotten.c.id, request.ids))
    return ops.Checked(
        known=sorted(await at.db.scalars(known)), forgotten=sorted(await at.db.scalars(gone))
    )


@routes.serves(ops.BEGIN)
async def begin(service: Service, call: Call, request: ops.Begin) -> ops.Begun:
    unlimited.admit(call)
    key = await service.texts.key(call.workspace, request.key)
    found = [ids.of_conversation(person, name, key) for person, name in request.sessions]
    return ops.Begun(conversations=found)


@routes.serves(ops.STORE_TEXTS)
async def store(service: Service, call: Call, request: ops.StoreTexts) -> Written:
    """No stored text is replaced, and none is stored about anything that is forgotten here."""
    unlimited.admit(call)
    given = {one.id: one for one in request.texts}
    async with service.reading(call) as at:
        about = among(forgotten.c.id, {id for one in request.texts for id in (one.id, *one.about)})
        gone = set(await at.db.scalars(select(forgotten.c.id).where(about)))
        named = select(mentions.c.text_id).where(among(mentions.c.text_id, given))
        taken = set(await at.db.scalars(named))
        terms = await masks.terms_of(at.db, at.workspace)
    # An import that was cut short has left texts that no entry names yet.
    taken.update(await service.texts.stored(list(given)))
    masking = {
        person: await masks.masking(terms, person, call.workspace, service.settings, service.texts)
        for person in {one.person for one in request.texts}
    }
    new = []
    for one in given.values():
        if one.id not in taken and gone.isdisjoint((one.id, *one.about)):
            new.append(replace(texts.prepare(one.words, None, masking[one.person]), id=one.id))
            if len(new) % _BETWEEN_TURNS == 0:
                await asyncio.sleep(0)
    try:
        await service.texts.store(new, only_new=True)
    except bus.Conflict:
        raise arrivals.overtaken() from None
    return Written(masked=sorted({kind for text in new for kind in text.masked}))
