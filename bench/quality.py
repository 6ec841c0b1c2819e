"""hit@k: the share of questions with an evidence turn among the first k results."""

import re
import sqlite3
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from alaya_cli.client import Client
from bench.harness import Alaya, read_lines, row, timed

Search = Callable[[str], Sequence[str]]


def fts5(turns: Path) -> Search:
    """The baseline: SQLite's BM25 over speaker and text, with Porter stems, on any word."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5(ref UNINDEXED, text, tokenize=porter)")
    rows = [(turn["id"], f"{turn['speaker']}: {turn['text']}") for turn in read_lines(turns)]
    db.executemany("INSERT INTO turns VALUES (?, ?)", rows)

    def search(question: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        query = "SELECT ref FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
        return [ref for (ref,) in db.execute(query, [words])]

    return search


def _recall(client: Client, seconds: list[float], question: str) -> list[str]:
    with timed(seconds):
        reply = client.call("soul.recall", {"query": question, "max_results": 10})
    return [result["source"]["ref"] for result in reply["results"]]


def hits(chats: Sequence[Path], search_in: Callable[[Path], Search]) -> str:
    found = []
    for chat in chats:
        search = search_in(chat)
        for case in read_lines(chat.with_name(chat.name.replace(".turns.", ".questions."))):
            found.append([ref in case["evidence"] for ref in search(case["question"])])
    shares = (100 * statistics.mean(any(one[:k]) for one in found) for k in (1, 5, 10))
    return " / ".join(f"{share:.1f}" for share in shares)


def measure(alaya: Alaya, chats: Sequence[Path], label: str) -> None:
    for chat in chats:
        alaya.run("import", str(chat), "--workspace", chat.name)
    alaya.run("status", "--wait")
    seconds: list[float] = []
    ours = hits(chats, lambda chat: partial(_recall, alaya.client(chat.name), seconds))
    row(f"{label}: hit@1 / 5 / 10", ours, f"FTS5: {hits(chats, fts5)}", "hit@5 above FTS5")
    cuts = statistics.quantiles(seconds, n=100)
    row(
        f"{label}: recall over HTTP, p50 / p99 of {len(seconds)}",
        f"{1000 * cuts[49]:.0f} / {1000 * cuts[98]:.0f} ms",
    )
