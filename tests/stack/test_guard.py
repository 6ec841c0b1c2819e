"""The guard on an append, which is what keeps two copies of a service in order."""

import asyncio

from alaya import ids
from alaya.access import ALAYA
from alaya.events.governance import ItemDecided
from alaya.runtime.calls import Call
from alaya.runtime.jetstream import bus
from alaya.runtime.service import Done, Service
from alaya.settings import Settings
from alaya_governance.projection import PROJECTION


def test_a_decision_that_another_copy_overtakes_is_made_again_and_stored_once(alaya, owner, stores):
    start, text_start, attempts = owner.settle()["head"], stores.head(bus.TEXT_STREAM), []

    async def handler(at):
        attempts.append(at.note(["i"], reason=f"attempt {len(attempts) + 1}"))
        if len(attempts) == 1:
            owner.remember("The running copy gets in first")
        at.events.append(ItemDecided(item_id="i", verdict="rejected", text=attempts[-1]))
        return Done()

    async def decide_twice():
        copy, workspace = (
            Service(Settings(alaya.env), PROJECTION, {}),
            ids.of_workspace(owner.workspace),
        )
        call = Call(operation="test", workspace=workspace, actor=ALAYA, command=workspace)
        async with copy.connected():
            for _ in range(2):
                await copy.decide(call, handler, Done)

    asyncio.run(decide_twice())

    first, second = stores.entries(start)
    assert (first.actor.name, second.events[0].text, len(attempts)) == ("owner", attempts[1], 2)
    texts = b"".join(one.data for one in stores.stream(bus.TEXT_STREAM, text_start))
    assert (b"attempt 1" in texts, b"attempt 2" in texts) == (False, True)
