from alaya.events import TYPES
from alaya.vocabulary import SERVICES
from tests.scenario import live_through_everything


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
