"""What is measured: Alaya through its gateway, SQLite's FTS5, and peers in their own Pythons."""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from alaya.errors import Invalid, Unavailable
from alaya_cli.bench.datasets import Question
from alaya_cli.bench.harness import Alaya, timed
from alaya_cli.client import Json

RESULTS = 10
PEERS = ("aelfrice", "mem0")


@dataclass(frozen=True, slots=True)
class Answer:
    refs: Sequence[str]
    text: str
    seconds: float


Ask = Callable[[Question], Answer]


class System(Protocol):
    name: str

    def load(self, turns: Sequence[Json], *, unasked: bool) -> Ask:
        """`unasked`: the turns are memories, and it may answer a prompt with nothing."""


class Ours:
    def __init__(self, alaya: Alaya) -> None:
        self.name = "Alaya"
        self.without: list[str] = []
        self._alaya = alaya
        self._loaded: dict[int, tuple[str, dict[str, str]]] = {}

    def load(self, turns: Sequence[Json], *, unasked: bool) -> Ask:
        if id(turns) not in self._loaded:
            workspace = f"bench-{len(self._loaded)}"
            self._loaded[id(turns)] = workspace, self._store(workspace, turns, unasked)
        self._alaya.settle()
        workspace, refs = self._loaded[id(turns)]
        client, seconds = self._alaya.client(workspace), list[float]()

        def context(question: Question) -> Answer:
            with timed(seconds):
                reply = client.call("context", {"prompt": question.text})
            return Answer([refs[id] for id in reply["object_ids"]], reply["block"], seconds[-1])

        def recall(question: Question) -> Answer:
            request = {"query": question.text, "max_results": RESULTS, "without": self.without}
            with timed(seconds):
                reply = client.call(
                    "soul.recall", {**request, "source_observed_at": question.asked_at}
                )
            said = [
                (one["source"], one["created_at"], one["content_preview"])
                for one in reply["results"]
            ]
            lines = (f"{time[:10]} {source['speaker']}: {text}" for source, time, text in said)
            return Answer([source["ref"] for source, _, _ in said], "\n".join(lines), seconds[-1])

        return context if unasked else recall

    def _store(self, workspace: str, turns: Sequence[Json], unasked: bool) -> dict[str, str]:
        if not unasked:
            self._alaya.run("import", self._alaya.file_of(turns), "--workspace", workspace)
            return {}
        client = self._alaya.client(workspace)
        return {
            client.call("remember", {"text": one["text"]})["object_id"]: one["id"] for one in turns
        }


def _with_speaker(turn: Json) -> str:
    """For systems that know only texts. Questions name speakers, so it would be unfair without."""
    return f"{turn['speaker']}: {turn['text']}" if turn["speaker"] else str(turn["text"])


class Fts5:
    """The baseline: SQLite's BM25 over speaker and text, with Porter stems, on any word."""

    name = "FTS5"

    def load(self, turns: Sequence[Json], *, unasked: bool) -> Ask:
        db = sqlite3.connect(":memory:")
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(ref UNINDEXED, text, tokenize=porter)")
        rows = [(turn["id"], _with_speaker(turn)) for turn in turns]
        db.executemany("INSERT INTO turns VALUES (?, ?)", rows)
        query = "SELECT ref, text FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT ?"
        seconds: list[float] = []

        def search(question: Question) -> Answer:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.text))
            with timed(seconds):
                found = db.execute(query, [words, RESULTS]).fetchall() if words else []
            return Answer([ref for ref, _ in found], "\n".join(t for _, t in found), seconds[-1])

        return search


class Peer:
    """One JSON line each way. It is sent `load`, or `query`, `limit` and `unasked`; it answers
    with its `version` and any `hook` to run, or with the fields of `Answer`, timed in its own
    process."""

    def __init__(self, name: str, process: "subprocess.Popen[str]", log: Path) -> None:
        self._short = self.name = name
        self._process, self._log = process, log
        self.load([], unasked=False)  # A wrong environment fails now, and not in ten minutes.

    def load(self, turns: Sequence[Json], *, unasked: bool) -> Ask:
        said = [{**turn, "text": _with_speaker(turn)} for turn in turns]
        loaded = self._send({"load": said})
        self.name, self.hook = f"{self._short} {loaded['version']}", loaded.get("hook", {})
        given = {"limit": RESULTS, "unasked": unasked}
        return lambda question: Answer(**self._send({"query": question.text, **given}))

    def _send(self, request: Json) -> Json:
        assert self._process.stdin and self._process.stdout
        try:
            print(json.dumps(request), file=self._process.stdin, flush=True)
            reply: Json = json.loads(self._process.stdout.readline())
        except (BrokenPipeError, ValueError):
            last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            hint = f"Name a Python that has {self._short} installed; `make peers` makes one."
            raise Unavailable(f"The peer {self._short} stopped: {last}", hint=hint) from None
        return reply


@contextmanager
def peer(given: str) -> Iterator[Peer]:
    """`given` is NAME=PYTHON."""
    name, _, python = given.partition("=")
    if name not in PEERS or not os.access(python, os.X_OK) or Path(python).is_dir():
        raise Invalid(
            f"{given!r} is not a peer and its Python.",
            hint=f"Write it as NAME=PATH, where NAME is {' or '.join(PEERS)}.",
        )
    script = Path(__file__).with_name("peers") / f"run_{name}.py"
    with tempfile.TemporaryDirectory(prefix="alaya-peer-") as folder:
        log = Path(folder, "log")
        env = {**os.environ, "TMPDIR": folder, "HF_HUB_DISABLE_TELEMETRY": "1"}
        with log.open("w") as errors:
            process = subprocess.Popen(
                [Path(python).absolute(), script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                cwd=folder,
                env=env,
            )
        try:
            yield Peer(name, process, log)
        finally:
            process.kill()
            process.wait()
