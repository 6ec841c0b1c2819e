import asyncio

from alaya.access import ALAYA
from alaya.events import TYPES
from alaya.events.governance import PolicySet
from alaya.runtime.calls import Call
from alaya.runtime.service import Done, Service
from alaya.settings import Settings
from alaya.vocabulary import SERVICES
from alaya_governance.projection import PROJECTION
from tests.scenarios import live_through_everything
from tests.support import refusal


def test_rebuilding_gives_the_same_rows_and_no_new_events(alaya, owner, stores):
    start = stores.head()
    live_through_everything(owner)
    assert {event.TYPE for entry in stores.entries(start) for event in entry.events} == set(TYPES)
    rows, head = stores.rows(), stores.head()
    stores.sql("UPDATE alaya_recall.objects SET standing = 'locked'")

    alaya.run("rebuild")

    assert (stores.rows(), stores.head()) == (rows, head)


def test_projections_that_are_dropped_under_running_services_come_back(owner, stores):
    owner.remember("Still here")
    owner.settle()
    rows, head = stores.rows(), stores.head()
    for name in (*SERVICES, "garden"):
        stores.sql(f"DROP SCHEMA alaya_{name} CASCADE")

    owner.settle()

    assert (stores.rows(), stores.head()) == (rows, head)
    owner("forget", object_id=owner.remember("The garden's queue was dropped too"))
    assert owner.settle()["services"]["maintenance"]["backlog"] == 0


def test_what_was_read_while_a_rebuild_began_is_not_recorded(alaya, owner, stores):
    head = owner.settle()["head"]

    async def decide_across_a_rebuild():
        service = Service(Settings(alaya.env), PROJECTION, {})

        async def handler(at):
            await service.projector.rebuild()
            at.events.append(PolicySet(preset="solo"))
            return Done()

        async with service.connected():
            call = Call(operation="test", workspace="w", actor=ALAYA, command="c")
            await service.decide(call, handler, Done)

    assert "rebuild" in refusal(asyncio.run, decide_across_a_rebuild()).message
    assert owner.settle()["head"] == head
