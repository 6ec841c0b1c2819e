"""The Scheduler and its workers, as processes of their own, on a clock that the tests set."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from alaya import ids
from alaya.events.maintenance import PresenceChanged
from alaya_cli.bench import longlog
from alaya_cli.home import write
from tests.gardening import state
from tests.support import Alaya, kill, until


class Garden:
    def __init__(self, folder):
        self._clock, self._now, self._started = folder / "clock", datetime.now(UTC), []
        self.wait(days=0)
        own = {"ALAYA_CLOCK": str(self._clock), "ALAYA_GARDEN_SECONDS": "0.2"}
        self.alaya = Alaya(folder / "home", ALAYA_EMBEDDINGS="off", **own)

    def open(self):
        self.alaya.run("up")
        self.stores = self.alaya.stores()
        both = self.alaya.run("status")["processes"]["garden"]
        self._env = psutil.Process(both).environ()
        kill(both)
        self.serve("maintenance")

    def wait(self, **span):
        self._now += timedelta(**span)
        write(self._clock, self._now.isoformat())

    def serve(self, part):
        self._started.append(self.alaya.start("serve", part, **self._env))
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()
        self.alaya.shell("down")


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    running = Garden(tmp_path_factory.mktemp("garden"))
    try:
        running.open()
        yield running
    finally:
        running.close()


@pytest.fixture(scope="module")
def worker(garden):
    return garden.serve("garden")


def tasks(caller):
    return {one["task"]: one for one in caller("garden.status")["tasks"]}


def at_rest(caller):
    caller.settle()
    return until(lambda: {one["state"] for one in tasks(caller).values()} == {"idle"})


def warnings(garden):
    checks = json.loads(garden.alaya.shell("doctor", "--json").stdout)["checks"]
    return [one["detail"] for one in checks if (one["name"], one["state"]) == ("tasks", "warn")]


def test_work_that_nobody_claims_is_warned_of(garden):
    owner = garden.alaya.owner()
    owner.remember("Invoices are numbered by year")
    until(lambda: tasks(owner)["tiers"]["state"] == "queued")
    assert "tiers" in until(lambda: warnings(garden))[0]


def test_workers_that_die_in_mid_task_lose_nothing_and_repeat_nothing(garden):
    start, owner = garden.stores.head(), garden.alaya.owner(longlog.WORKSPACE)
    made = longlog.fill_with_memories(garden.stores.nats_url, 1000)
    owner.settle()
    garden.wait(days=200)
    doomed = [garden.serve("garden") for _ in range(2)]
    until(lambda: (tiers := tasks(owner)["tiers"])["recorded"] and tiers["state"] == "running")
    for process in doomed:
        kill(process.pid)
    assert 0 < owner("garden.status")["presence"]["hot"] < len(made.memories)
    # Its place and its lease go too, as if it had died between the log and its own accounts.
    garden.stores.sql("UPDATE alaya_garden.tasks SET place = 0, leased_until = now()")
    survivors = [garden.serve("garden") for _ in range(2)]
    at_rest(owner)
    for process in survivors:
        kill(process.pid)
    events = (event for entry in garden.stores.entries(start) for event in entry.events)
    moves = Counter(one.memory_id for one in events if isinstance(one, PresenceChanged))
    assert {id: moves[id] for id in made.memories} == dict.fromkeys(made.memories, 1)


def test_weeks_of_sleep_are_made_up_in_one_run_and_idling_writes_nothing(garden, worker):
    owner = garden.alaya.owner()
    id = owner.remember("The build broke over lunch", dimension="episode")
    at_rest(owner)
    runs = tasks(owner)["tiers"]["runs"]
    garden.wait(days=21)
    until(lambda: state(owner, id)[0] == "warm")
    at_rest(owner)
    assert tasks(owner)["tiers"]["runs"] == runs + 1
    before = garden.stores.head(), tasks(owner)
    garden.wait(hours=1)
    other = garden.alaya.owner()  # Its pass shows that the Scheduler has been round.
    other.remember("Fonts load late")
    at_rest(other)
    assert tasks(owner) == before[1]
    written = garden.stores.entries(before[0])
    assert [one for one in written if one.workspace == ids.of_workspace(owner.workspace)] == []


def test_a_task_that_always_fails_is_parked_and_blocks_no_other(garden, worker):
    broken, sound = garden.alaya.owner(), garden.alaya.owner()
    bad, good = (one.remember("Invoices are numbered by year") for one in (broken, sound))
    at_rest(broken)
    at_rest(sound)
    spoil = "UPDATE alaya_maintenance.memories SET dimension = '{}' " + f"WHERE id = '{bad}'"
    garden.stores.sql(spoil.format("nonsense"))
    garden.wait(days=100)
    until(lambda: tasks(broken)["tiers"]["state"] == "parked")
    parked = tasks(broken)["tiers"]
    assert (parked["failures"], "KeyError" in parked["problem"]) == (5, True)
    assert warnings(garden) == ["Parked after 5 failures: tiers."]
    until(lambda: state(sound, good)[0] == "cold")
    runs = tasks(broken)["likeness"]["runs"]
    broken.remember("Fonts load late")
    until(lambda: tasks(broken)["likeness"]["runs"] > runs)
    run = ("garden", "run", "--workspace", broken.workspace)
    assert "tiers" in garden.alaya.fails(*run)["message"]
    garden.stores.sql(spoil.format("fact"))
    assert garden.alaya.run(*run)["counts"] == {"make cold": 1}
    assert warnings(garden) == []
