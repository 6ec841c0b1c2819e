"""What a user waits for, and what the stack costs while idle."""

import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import median

import psutil

from alaya.errors import Unavailable
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.harness import COMMAND, Alaya, figure, timed
from alaya_cli.bench.scale import made_up_turns
from alaya_cli.client import Json

_IMPORTED = 10_000
_WORKSPACE = "footprint"
_SMALL = 500
_AGAIN = "Run `alaya doctor`, then the benchmark again."


def measure(alaya: Alaya, sets: Sequence[DataSet]) -> list[Json]:
    longest = max(
        (data.haystacks for data in sets), key=lambda some: sum(len(one.turns) for one in some)
    )
    again = (
        {**turn, "session": f"{copy}/{turn['session']}"}
        for copy, chat in enumerate(cycle(longest))
        for turn in chat.turns
    )
    real, question = list(islice(again, _IMPORTED)), longest[0].questions[0].text
    alaya.run("import", alaya.file_of(real[:_SMALL]), "--workspace", _WORKSPACE)
    alaya.settle()
    return [
        _command(alaya, "--help"),
        _command(alaya, "recall", "--workspace", _WORKSPACE, "--", question),
        _idle_memory(alaya),
        _warm_start(alaya, question),
        _importing(alaya, real, "real"),
        _importing(alaya, list(islice(made_up_turns(sets), _IMPORTED)), "recombined"),
    ]


def _importing(alaya: Alaya, turns: Sequence[Json], kind: str) -> Json:
    """The whole command, until the last turn can be found by its words."""
    file = alaya.file_of([*turns[:-1], {**turns[-1], "text": "Zugzwang."}])
    seconds: list[float] = []
    with timed(seconds):
        imported = alaya.run("import", file, "--workspace", kind)["imported"]
        found = alaya.client(kind).call("soul.recall", {"query": "zugzwang"})["results"]
    if imported != len(turns) or not any("Zugzwang" in one["content_preview"] for one in found):
        raise Unavailable("The import lost turns, or its last cannot be found.", hint=_AGAIN)
    return figure(
        f"Import of {imported:,} {kind} turns, synced, until the last is found by its words",
        f"{imported / seconds[0]:,.0f} turns/s",
        f"one turn a request: {_one_by_one(alaya, turns[:200]):,.0f} turns/s",
        "1,000 turns/s",
    )


def _one_by_one(alaya: Alaya, turns: Sequence[object]) -> float:
    seconds: list[float] = []
    for turn in turns:
        with timed(seconds):
            alaya.client("one by one").call("import", {"turns": [turn]})
    return len(seconds) / sum(seconds)


def _command(alaya: Alaya, *words: str) -> Json:
    bare: list[float] = []
    ours: list[float] = []
    command = [*COMMAND, *words]
    for _ in range(30):
        for seconds, argv in ((bare, [sys.executable, "-c", "pass"]), (ours, command)):
            with timed(seconds):
                subprocess.run(argv, env=alaya.env, capture_output=True, check=True)
    return figure(
        f"`alaya {words[0]}`, whole process, median of 30",
        f"{1000 * median(ours):.0f} ms, {median(ours) / median(bare):.1f} times",
        f"`python -c pass`: {1000 * median(bare):.0f} ms",
        "15 times",
    )


def _warm_start(alaya: Alaya, question: str) -> Json:
    seconds: list[float] = []
    for _ in range(5):
        alaya.run("down")
        with timed(seconds):
            alaya.run("up")
            reply = alaya.client(_WORKSPACE).call("soul.recall", {"query": question})
        wanted = alaya.env["ALAYA_EMBEDDINGS"] != "off"
        if not reply["results"] or reply["strategy_mix"]["semantic_supplement"] != wanted:
            raise Unavailable(f"The first recall was not whole: {reply['warnings']}", hint=_AGAIN)
    result = f"{median(seconds):.1f} s (slowest {max(seconds):.1f})"
    return figure("Warm `alaya up` to first recall, median of 5", result, target="5 s")


def _idle_memory(alaya: Alaya) -> Json:
    roots = [psutil.Process(pid) for pid in alaya.run("status")["processes"].values()]
    time.sleep(15)
    tree = [one for root in roots for one in (root, *root.children(recursive=True))]
    resident = sum(process.memory_info().rss for process in tree) / 1e6
    return figure(
        f"Idle memory of all {len(tree)} processes", f"{resident:.0f} MB", target="700 MB"
    )
