"""What a user waits for, and what the stack costs while idle."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import psutil

from bench.harness import COMMAND, Alaya, read_lines, row, timed

_COPIES = 4


def importing(alaya: Alaya, chats: Sequence[Path]) -> None:
    """The whole command, until the last turn can be found by its words."""
    turns = [
        {**turn, "session": f"{chat.name}/{copy}/{turn['session']}"}
        for copy in range(_COPIES)
        for chat in chats
        for turn in read_lines(chat)
    ]
    turns[-1]["text"] += " Zugzwang."
    file = alaya.home.path / "import.jsonl"
    file.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    seconds: list[float] = []
    with timed(seconds):
        imported = alaya.run("import", str(file), "--workspace", "import")["imported"]
        found = alaya.client("import").call("soul.recall", {"query": "zugzwang"})["results"]
    if imported != len(turns) or not any("Zugzwang" in one["content_preview"] for one in found):
        raise SystemExit("The import lost turns, or its last turn cannot be found.")
    waiting = alaya.run("status")["services"]["recall"]["backlog"]
    row(
        f"Import of {imported:,} turns, synced, until the last is found by its words",
        f"{imported / seconds[0]:,.0f} turns/s, with {waiting:,} still to embed",
        f"one turn a request: {_one_by_one(alaya, turns[:200]):,.0f} turns/s",
        "1,000 turns/s",
    )


def _one_by_one(alaya: Alaya, turns: Sequence[object]) -> float:
    seconds: list[float] = []
    for turn in turns:
        with timed(seconds):
            alaya.client("one by one").call("import", {"turns": [turn]})
    return len(seconds) / sum(seconds)


def command(alaya: Alaya, workspace: str) -> None:
    bare: list[float] = []
    ours: list[float] = []
    recall = [COMMAND, "recall", "what did they do last summer?", "--workspace", workspace]
    for _ in range(30):
        for seconds, argv in ((bare, [sys.executable, "-c", "pass"]), (ours, recall)):
            with timed(seconds):
                subprocess.run(argv, env=alaya.env, stdout=subprocess.DEVNULL, check=True)
    row(
        "`alaya recall`, whole process, median of 30",
        f"{1000 * median(ours):.0f} ms, {median(ours) / median(bare):.1f} times",
        f"`python -c pass`: {1000 * median(bare):.0f} ms",
        "15 times",
    )


def warm_start(alaya: Alaya, workspace: str) -> None:
    seconds: list[float] = []
    for _ in range(5):
        alaya.run("down")
        with timed(seconds):
            alaya.run("up")
            reply = alaya.run("recall", "summer", "--workspace", workspace)
        if not reply["results"] or reply["warnings"]:
            raise SystemExit(f"The first recall was not whole: {reply['warnings']}")
    result = f"{median(seconds):.1f} s (slowest {max(seconds):.1f})"
    row("Warm `alaya up` to first recall, median of 5", result, target="5 s")


def idle_memory(alaya: Alaya, label: str) -> None:
    roots = [psutil.Process(pid) for pid in alaya.run("status", "--wait")["processes"].values()]
    time.sleep(15)
    tree = [one for root in roots for one in (root, *root.children(recursive=True))]
    sizes = [process.memory_full_info() for process in tree]
    rss = sum(size.rss for size in sizes) / 1e6
    pss = sum(getattr(size, "pss", size.uss) for size in sizes) / 1e6
    row(
        f"Idle memory of all {len(tree)} processes, {label}",
        f"{rss:.0f} MB resident; {pss:.0f} MB with shared pages counted once",
        target="700 MB",
    )
