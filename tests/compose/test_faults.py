"""Kill each process in turn while clients write."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from alaya.errors import Unavailable
from tests.browsing import Visitor
from tests.support import signal, turn, until, variants

PROCESSES = (
    "perception",
    "governance",
    "recall",
    "maintenance",
    "garden",
    "gateway",
    "nats",
    "postgres",
)


class Writer:
    """Sends each write until it is acknowledged, under one key, as a careful client would."""

    def __init__(self, caller, operation, body):
        self.caller, self.operation, self.body = caller, operation, body
        self.acknowledged = []

    def run(self, stop, whole):
        for number in count():
            if stop.is_set():
                return
            body, key = self.body(number), f"{self.operation} {number}"
            self.acknowledged.append(until(lambda b=body, k=key: self.send(b, k), timeout=120))
            whole.wait(0.2)  # At full speed, they would starve the process that is starting.

    def send(self, body, key):
        try:
            return self.caller.call(self.operation, body, key=key)
        except Unavailable:
            return None


@pytest.mark.parametrize("victim", variants(PROCESSES, usual=["governance", "nats", "postgres"]))
def test_every_acknowledged_write_is_there_exactly_once(deployment, victim):
    owner = deployment.owner(f"kill {victim}")
    owner("policy.set", preset="solo")
    start = deployment.stores.head()
    memories = Writer(owner, "remember", lambda n: {"text": f"Memory {n}"})
    turns = Writer(
        owner, "import", lambda n: {"turns": [turn(f"{n}.{i}", "Turn") for i in range(5)]}
    )
    # Nothing but the key stops a signal being stored twice.
    signals = Writer(owner, "soul.emit_candidate_signal", lambda n: signal(f"Signal {n}"))
    writers, stop = (memories, turns, signals), threading.Event()
    whole = threading.Event()
    whole.set()
    visitor = Visitor(owner)

    def the_inspector_says_so():
        page = visitor.get().text
        name = {"nats": "NATS", "postgres": "Postgres"}.get(victim, f"{victim} service is not")
        return name in page and "<code>alaya up</code>" in page

    def each_writes_more():
        wanted = [len(writer.acknowledged) + 3 for writer in writers]
        until(
            lambda: all(len(w.acknowledged) >= n for w, n in zip(writers, wanted, strict=True)), 120
        )

    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(writer.run, stop, whole) for writer in writers]
        try:
            each_writes_more()
            deployment.kill(victim)
            whole.clear()
            if victim not in ("garden", "gateway"):
                until(the_inspector_says_so)
            until(lambda: deployment.healthy(victim))
            whole.set()
            each_writes_more()
        finally:
            stop.set()
        for writer in running:
            writer.result()

    counts = owner.settle()["counts"]
    assert visitor.get("review").status_code == 200  # It is still signed in.
    assert counts == {
        "active": len(memories.acknowledged),
        "evidence": 5 * len(turns.acknowledged),
        "draft": len(signals.acknowledged),
        "locked": 0,
    }
    events = [event for entry in deployment.stores.entries(start) for event in entry.events]
    drafted = Counter(event.memory_id for event in events if event.TYPE == "memory.drafted")
    acknowledged = [one["object_id"] for one in memories.acknowledged]
    assert drafted == Counter(acknowledged + [one["signal_id"] for one in signals.acknowledged])
    kinds = Counter(event.TYPE for event in events)
    assert (kinds["turn.captured"], kinds["signal.emitted"]) == (
        counts["evidence"],
        counts["draft"],
    )
    assert {reply["imported"] for reply in turns.acknowledged} == {5}
    texts = [owner("show", object_id=id)["text"] for id in acknowledged]
    assert texts == [f"Memory {number}" for number in range(len(acknowledged))]


def test_streams_that_were_made_with_no_accounts_are_kept(deployment):
    head, store = deployment.stores.head(), deployment.folder / "nats/jetstream"
    deployment.kill("nats")
    (store / "ALAYA").rename(store / "$G")

    until(lambda: deployment.healthy("nats"))

    assert deployment.stores.head() >= head > 0
