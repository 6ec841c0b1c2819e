"""How long it takes one memory among many to leave the disk, and what that costs recall."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from itertools import cycle
from pathlib import Path

import psycopg

from alaya.errors import AlayaError
from alaya_cli.bench import scale
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json
from alaya_cli.embedded import postgres
from alaya_cli.home import read_json

_CALM = 400  # Recalls.
_POLLING = 0.5  # Seconds between two looks at whether it has ended.
# The usual way to clear a deleted row, which shuts readers out while it works.
_BASELINE = """
    SET maintenance_work_mem = '256MB';
    VACUUM FULL alaya_recall.words, alaya_recall.gists, alaya_recall.vectors
"""


def measure(alaya: Alaya, sets: Sequence[DataSet], size: int) -> list[Json]:
    """On a workspace that `scale.fill` has filled."""
    client, marker = alaya.client(scale.WORKSPACE), f"zq{os.urandom(8).hex()}"
    questions = cycle(question.text for question in scale.sample(sets))
    id = client.call("remember", {"text": f"The vault is called {marker}"})["object_id"]
    alaya.settle()
    client.call("soul.recall", {"query": next(questions)})  # Its index may not be loaded yet.
    before, counted = _holding(alaya.home.path, marker), iter(range(_CALM))
    calm = _recalling(client, questions, lambda: next(counted, None) is None, 0)

    searching, asking = list[float](), list[float]()
    with timed(searching):
        client.call("erasure.preview", {"phrase": marker})
    with timed(asking):
        erasure = {"id": client.call("forget", {"object_id": id})["erasure_id"]}
    during = _recalling(
        client, questions, lambda: bool(client.call("erasure.receipt", erasure)["finished_at"])
    )
    after, erasing = (
        _holding(alaya.home.path, marker),
        _took(client.call("erasure.receipt", erasure)),
    )

    with ThreadPoolExecutor(1) as pool:
        vacuum = pool.submit(_vacuum_full, alaya)
        locked_out = _recalling(client, questions, vacuum.done)
    return [
        figure(f"`forget` of one among {size:,}, until no read has it", f"{asking[0]:.2f} s"),
        figure(
            "Until it has left the disk",
            f"{erasing:.0f} s",
            f"VACUUM FULL: {vacuum.result():.0f} s",
        ),
        figure("Files that hold it, before and after", f"{before}, {after}", target="0 after"),
        figure("Recall meanwhile", during, f"at rest: {calm}. Under VACUUM FULL: {locked_out}"),
        figure(
            "Overwriting a session's texts in NATS", f"{_overwriting(client, size):.0f} a second"
        ),
        figure("Searching every text for a phrase", f"{searching[0]:.1f} s"),
    ]


def _overwriting(client: Client, size: int) -> float:
    """One from the middle of the store, whose files are full."""
    forgot = client.call("forget", {"session": str(size // 2 // scale.SESSION)})
    erasure, seconds = {"id": forgot["erasure_id"]}, list[float]()
    with timed(seconds):
        while client.call("erasure.receipt", erasure)["stores"][0]["state"] == "waiting":
            time.sleep(0.01)
    return float(forgot["forgotten"] / seconds[0])


def _took(receipt: Json) -> float:
    began, ended = map(datetime.fromisoformat, (receipt["requested_at"], receipt["finished_at"]))
    return (ended - began).total_seconds()


def _recalling(
    client: Client, questions: Iterator[str], has_ended: Callable[[], bool], every: float = _POLLING
) -> str:
    """One after another, with no pause."""
    seconds, answered, looked = list[float](), 0, time.monotonic()
    while True:
        with timed(seconds), suppress(AlayaError):
            client.call("soul.recall", {"query": next(questions)})
            answered += 1
        if time.monotonic() - looked >= every:
            looked = time.monotonic()
            if has_ended():
                break
    spread = f"p50 {milliseconds(seconds, 50)} ms, p99 {milliseconds(seconds, 99)} ms"
    failed = f"{len(seconds) - answered} of {len(seconds):,} failed"
    return f"{spread}, longest {1000 * max(seconds):,.0f} ms, {failed}"


def _vacuum_full(alaya: Alaya) -> float:
    home, seconds = alaya.home, list[float]()
    password = (home.path / "postgres.password").read_text().strip()
    url = postgres.url(read_json(home.ports)["postgres"], password)
    with psycopg.connect(url, autocommit=True) as db, timed(seconds):
        for statement in _BASELINE.split(";"):
            db.execute(statement)
    return seconds[0]


def _holding(folder: Path, marker: str) -> int:
    found = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # Not a file, or gone meanwhile.
            found += marker.encode() in path.read_bytes().lower()
    return found
