import asyncio

import pytest
from sqlalchemy import text

from alaya.access import ALAYA
from alaya.errors import Refused
from alaya.events import TYPES
from alaya.events.governance import PolicySet
from alaya.runtime import batches, tables
from alaya.runtime.calls import Call
from alaya.runtime.postgres.changes import put
from alaya.runtime.service import Done, Service
from alaya.settings import Settings
from alaya.vocabulary import SERVICES
from alaya_governance.projection import PROJECTION
from tests.doubts import put_off_comparing
from tests.scenarios import live_through_everything
from tests.support import refusal, unique


def test_rebuilding_gives_the_same_rows_and_no_new_events(alaya, owner, stores):
    start = stores.head()
    put_off_comparing(stores, owner, owner.remember("Builds are reproducible"))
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


@pytest.mark.parametrize("table", [tables.policies, tables.forgotten, tables.mentions])
def test_a_batch_that_another_copy_has_written_changes_nothing(alaya, owner, stores, table):
    head = owner.settle()["head"]
    row = put(table, **{column.name: "late" for column in table.c})
    batch = batches.Batch(head - 1, next(iter(stores.entries(head - 1))), [row], ())

    assert not alaya.on_database("perception", lambda database: batches.write(database, batch))

    key = next(iter(table.primary_key)).name
    assert stores.sql(f"SELECT 1 FROM alaya_perception.{table.name} WHERE {key} = 'late'") == []


def test_a_transaction_is_still_one_after_its_connection_s_plans_were_discarded(alaya):
    async def two_transaction_ids(database):
        database.changes = 10**6
        async with database.transaction() as db:
            return {await db.scalar(text("SELECT txid_current()")) for _ in range(2)}

    assert len(alaya.on_database("perception", two_transaction_ids)) == 1


class Said(Done):
    by: str


@pytest.mark.parametrize("refuses", [True, False])
def test_an_attempt_that_its_twin_overtakes_gives_the_twin_s_answer(alaya, refuses):
    call = Call(operation="test", workspace=unique("w"), actor=ALAYA, command=unique("c"))

    async def race():
        slow, quick = (Service(Settings(alaya.env), PROJECTION, {}) for _ in range(2))

        async def first(at):
            at.events.append(PolicySet(preset="solo"))
            return Said(by="the twin")

        async def overtaken(at):
            await quick.decide(call, first, Said)
            async with quick.reading(call):
                if refuses:
                    raise Refused("That is done already.", hint="Stop.")
            return Said(by="the late one")

        async with slow.connected(), quick.connected():
            return await slow.decide(call, overtaken, Said)

    assert asyncio.run(race()).by == "the twin"
