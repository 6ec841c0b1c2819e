"""What the garden's work costs: recall during a full pass, and a pass after a few changes."""

import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import harness, longlog
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json
from alaya_cli.embedded.stack import Stack

_IDLE, _WARMING = 1500, 30  # Recalls.
_BETWEEN = 0.02  # Seconds from one answer to the next question.
_LOOKING = 200  # Recalls between two looks at whether the pass is over.
_CHANGES = (0, 10, 100, 1000)
_AGE = timedelta(days=120)  # Past the log's end, so that the pass moves every memory.


def measure(settings: Settings, size: int) -> list[Json]:
    with harness.running(settings, on_a_clock=True) as alaya:
        alaya.env["ALAYA_EMBEDDINGS"] = "off"  # A quicker recall makes the ratio harder to meet.
        alaya.run("up")
        made = longlog.fill_with_memories(Stack(Settings(alaya.env)).ensure_nats(), size)
        alaya.settle()
        return measured(alaya, made, size)


def measured(alaya: Alaya, made: longlog.Made, size: int) -> list[Json]:
    alaya.set_clock(datetime.now(UTC) + _AGE)
    client, draw = alaya.client(longlog.WORKSPACE), random.Random(0)
    before = _recalls(client, made, draw, _WARMING + _IDLE)[_WARMING:]
    alaya.run("up", ALAYA_GARDEN_SECONDS="2")  # The Scheduler and the workers make this pass.
    began, during = time.monotonic(), list[float]()
    _recalls(client, made, draw, _WARMING)
    while any(one["state"] != "idle" for one in _tasks(client)):
        during += _recalls(client, made, draw, _LOOKING)
    took, tasks = time.monotonic() - began, _tasks(client)
    idle = before + _recalls(client, made, draw, _IDLE)
    if not during:
        raise Unavailable("The pass was over before any recall.", hint="Raise --size.")
    work = f"{took:.0f} s, {sum(one['recorded'] for one in tasks):,} events"
    rows = [figure(f"A full pass at {size:,} memories, beside {len(during):,} recalls", work)]
    for percentile, target in ((50, ""), (99, "2 times")):
        base, busy = milliseconds(idle, percentile), milliseconds(during, percentile)
        result = f"{busy} ms, {busy / base:.2f} times"
        rows.append(figure(f"Recall p{percentile} during it", result, f"idle: {base} ms", target))
    alaya.run("up")
    _recalls(client, made, draw, 1)
    return [*rows, *_passes(alaya, client, made, draw)]


def _tasks(client: Client) -> list[Json]:
    tasks: list[Json] = client.call("garden.status")["tasks"]
    if failed := next((one for one in tasks if one["problem"]), None):
        raise Unavailable(failed["problem"], hint="Run the benchmark again.")
    return tasks


def _recalls(client: Client, made: longlog.Made, draw: random.Random, count: int) -> list[float]:
    seconds = list[float]()
    for _ in range(count):
        query = " ".join(draw.choice(made.sentences).split()[:6])
        with timed(seconds):
            client.call("soul.recall", {"query": query})
        time.sleep(_BETWEEN)
    return seconds


def _passes(
    alaya: Alaya, client: Client, made: longlog.Made, draw: random.Random
) -> Iterator[Json]:
    client.call("garden.run")
    for count in _CHANGES:
        for id in draw.sample(made.memories, min(count, len(made.memories))):
            client.call("feedback", {"object_id": id, "verdict": "used"})
        alaya.settle()
        before, seconds = sum(one["examined"] for one in _tasks(client)), list[float]()
        with timed(seconds):
            while not client.call("garden.run")["done"]:
                pass
        looks = sum(one["examined"] for one in _tasks(client)) - before
        yield figure(
            f"A pass after {count:,} memories were used", f"{seconds[0]:.2f} s, {looks:,} looks"
        )
