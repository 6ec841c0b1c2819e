"""How long it takes to read the past, as the log grows."""

import random
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import harness, longlog
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Json
from alaya_cli.embedded.stack import Stack

_ASKED, _WARMING = 200, 20
_OF_THE_PAST = 3
_TARGET = "3 times"


def fill(alaya: Alaya, events: int) -> list[str]:
    """Returns the memories. The first is a rule that came with every delivery."""
    alaya.env["ALAYA_EMBEDDINGS"] = "off"  # None of these reads has any use for a vector.
    alaya.run("up")
    nats_url = Stack(Settings(alaya.env)).ensure_nats()
    return longlog.fill(nats_url, events, with_a_rule=True).memories


def measure(settings: Settings, events: int) -> list[Json]:
    """Two stacks, of so many events and a tenth of them, which are asked in turn."""
    with harness.running(settings) as small, harness.running(settings) as large:
        stacks = [(small, fill(small, events // 10)), (large, fill(large, events))]
        for alaya, _ in stacks:
            alaya.settle()
        return compared(stacks, events)


def compared(stacks: Sequence[tuple[Alaya, list[str]]], events: int) -> list[Json]:
    seconds = defaultdict[tuple[str, int], list[float]](list)
    draw = random.Random(0)
    for _ in range(_WARMING + _ASKED):
        for size, (alaya, memories) in enumerate(stacks):
            for name, (operation, body) in _questions(draw.choice(memories), memories[0]).items():
                with timed(seconds[name, size]):
                    reply = alaya.client(longlog.WORKSPACE).call(operation, body)
                if not any(reply.get(key) for key in ("history", "text", "events")):
                    raise Unavailable(f"A timed {operation} was empty.", hint="Run it again.")
    rows = []
    for name in _questions("", ""):
        base, time = (milliseconds(seconds[name, size][_WARMING:], 50) for size in (0, 1))
        result, baseline = f"{time} ms, {time / base:.2f} times", f"at {events // 10:,}: {base} ms"
        rows.append(
            figure(
                f"{name} p50 at {events:,} events", result, baseline, _TARGET * (name != "`feed`")
            )
        )
    return [*rows, _as_of(stacks[0][0], events // 10)]


def _questions(memory: str, rule: str) -> dict[str, tuple[str, Json]]:
    return {
        **{f"`{name}`": (name, {"object_id": memory}) for name in ("why", "impact")},
        **{f"`{name}` of the rule": (name, {"object_id": rule}) for name in ("why", "impact")},
        "`feed`": ("feed", {}),
    }


def _as_of(alaya: Alaya, events: int) -> Json:
    client, past, present = alaya.client(longlog.WORKSPACE), list[float](), list[float]()
    query = client.call("feed", {"limit": 1})["events"][0]["sentence"]
    again = list[float]()
    for _ in range(_OF_THE_PAST):
        time = (datetime.now(UTC) - timedelta(days=9)).isoformat()
        for seconds in (past, again):
            with timed(seconds):
                client.call("soul.recall", {"query": query, "as_of": time})
        with timed(present):
            client.call("soul.recall", {"query": query})
    result, baseline = (
        f"{milliseconds(past, 50) / 1000:.1f} s; again, {milliseconds(again, 50) / 1000:.1f} s",
        f"now: {milliseconds(present, 50)} ms",
    )
    return figure(f"Recall as of 9 of its 90 days ago, at {events:,} events", result, baseline)
