"""Appends what comparing does for a hard pair, so a test holds whatever it learns to tell apart."""

import asyncio
import secrets

from sqlalchemy import select

from alaya import ids
from alaya.access import Actor
from alaya.events.governance import PairDoubted
from alaya.runtime.calls import Call
from alaya.runtime.service import Done, Service
from alaya.settings import Settings
from alaya_governance.projection import PROJECTION
from alaya_governance.tables import objects
from tests.support import clean_env


def record_doubt(stores, owner, source, neighbor, times=1):
    ends, shown = {"memory_id": source, "other_id": neighbor}, owner("show", object_id=source)
    call = Call(
        operation="test",
        workspace=ids.of_workspace(owner.workspace),
        actor=Actor(shown["author"], shown["person"], "agent"),
        command=secrets.token_hex(16),
    )

    async def handler(at):
        text = select(objects.c.text)
        texts = [await at.db.scalar(text.where(objects.c.id == id)) for id in ends.values()]
        at.record(PairDoubted(task_id=at.new_id(n), texts=texts, **ends) for n in range(times))
        return Done()

    async def append():
        given = {"ALAYA_NATS_URL": stores.nats_url, "ALAYA_DATABASE_URL": stores.database_url}
        service = Service(Settings(clean_env(ALAYA_HOME="/-", **given)), PROJECTION, {})
        async with service.connected():
            await service.decide(call, handler, Done)

    asyncio.run(append())
