"""A whole company's memories on one machine: recall, a rebuild, and the disk that they take."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import harness, longlog
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Json
from alaya_cli.embedded.stack import Stack

WORKSPACES = 100
_ASKED = 1000
_NAMES = [f"project-{number}" for number in range(WORKSPACES)]


@dataclass
class Filled:
    alaya: Alaya
    made: Sequence[longlog.Made]
    rebuild: list[float] = field(default_factory=list)  # Seconds.
    first: list[float] = field(default_factory=list)  # Each workspace's first recall.
    later: list[float] = field(default_factory=list)

    @property
    def memories(self) -> int:
        return sum(len(one.memories) for one in self.made)

    @property
    def events(self) -> int:
        return sum(one.events for one in self.made)


def fill(alaya: Alaya, size: int) -> Filled:
    """With no service running, so that the next start is a rebuild from an empty Postgres."""
    alaya.run("down")
    alaya.env |= {"ALAYA_EMBEDDINGS": "off", "ALAYA_GARDEN_SECONDS": "0"}
    shutil.rmtree(alaya.home.path / "postgres")
    nats_url = Stack(Settings(alaya.env)).ensure_nats()
    return Filled(alaya, longlog.fill_workspaces(nats_url, _NAMES, size // WORKSPACES))


def rebuild(filled: Filled) -> None:
    with timed(filled.rebuild):
        filled.alaya.run("up")
        filled.alaya.settle()


def measure(settings: Settings, size: int) -> list[Json]:
    """Two stacks, of `size` and a tenth of it, which are asked in turn."""
    with harness.running(settings) as one, harness.running(settings) as other:
        small, large = fill(one, size // 10), fill(other, size)
        rebuild(small)
        rebuild(large)
        return compared(small, large)


def _ask(filled: Filled, number: int, draw: random.Random, seconds: list[float]) -> None:
    """In six words of a memory, which must then be found."""
    made, client = filled.made[number], filled.alaya.client(_NAMES[number])
    query = " ".join(draw.choice(made.sentences).split()[:6])
    with timed(seconds):
        reply = client.call("soul.recall", {"query": query})
    if not reply["results"] or any("behind" in one for one in reply["warnings"]):
        raise Unavailable("A timed recall was not whole.", hint="Run the benchmark again.")


def _bytes(folder: Path, without: str = "") -> int:
    files = (one for one in folder.rglob("*") if one.is_file() and without not in one.parts)
    return sum(one.stat().st_blocks * 512 for one in files)


def compared(small: Filled, large: Filled) -> list[Json]:
    draw = random.Random(0)
    for number in range(WORKSPACES):
        for filled in (small, large):
            _ask(filled, number, draw, filled.first)
    for number in draw.choices(range(WORKSPACES), k=_ASKED):
        for filled in (small, large):
            _ask(filled, number, draw, filled.later)

    def each(filled: Filled) -> dict[str, str]:
        home, count = filled.alaya.home.path, filled.memories
        core = psutil.Process(filled.alaya.run("status")["processes"]["core"])
        nats = psutil.Process(filled.alaya.run("status")["processes"]["nats"])
        seconds, tables = filled.rebuild[0], _bytes(home / "postgres", without="pg_wal")
        return {
            "Recall p50": f"{milliseconds(filled.later, 50)} ms",
            "Recall p99": f"{milliseconds(filled.later, 99)} ms",
            "A workspace's first recall, p50": f"{milliseconds(filled.first, 50)} ms",
            "Rebuild": f"{filled.events / seconds:,.0f} events/s, {seconds:.0f} s",
            "Disk for each memory, in NATS": f"{_bytes(home / 'nats') / count:,.0f} bytes",
            "In Postgres, without its WAL": f"{tables / count:,.0f} bytes",
            "Memory of the process that holds recall": f"{core.memory_info().rss / 1e6:,.0f} MB",
            "Of NATS": f"{nats.memory_info().rss / 1e6:,.0f} MB",
        }

    base, results = each(small), each(large)
    times = milliseconds(large.later, 50) / milliseconds(small.later, 50)
    results["Recall p50"] += f", {times:.2f} times"
    targets = {"Recall p50": "2 times", "Rebuild": "5,000 events/s"}
    held = f"{large.memories:,}, in {large.events:,} events"
    return [
        figure(f"Memories, over {WORKSPACES} workspaces", held, f"{small.memories:,}"),
        *(figure(name, results[name], base[name], targets.get(name, "")) for name in results),
    ]
