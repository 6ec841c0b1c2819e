"""A throwaway Alaya, driven as a user drives it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.client import Client, Json
from alaya_cli.home import Home, write

_SCRIPT = Path(sys.executable).with_name("alaya")
COMMAND = [str(_SCRIPT)] if _SCRIPT.exists() else [sys.executable, "-m", "alaya_cli"]


class Alaya:
    """Of the user's settings, it has only the cache and the choice of models."""

    def __init__(self, home: Path, settings: Settings) -> None:
        self.home = Home(home)
        own = {
            "HOME": str(home),
            "CACHE": str(settings.cache),
            "EMBEDDINGS": settings.embeddings,
            "EMBEDDINGS_MODEL": settings.embeddings_model,
            "EMBEDDINGS_KEY": settings.embeddings_key,
            "INFERENCE": settings.inference,
            "NATS_SERVER": settings.nats_server,
            "NATS_FALLBACK": str(int(settings.nats_fallback)),
        }
        self.env = {name: value for name, value in os.environ.items() if name[:6] != "ALAYA_"}
        self.env |= {f"ALAYA_{name}": value for name, value in own.items() if value}

    def run(self, *args: str, **settings: str) -> Any:
        command = [*COMMAND, *args, "--json"]
        # The first start may fetch programs, and says so. The rest would only be noise.
        notes = subprocess.DEVNULL if self.home.last_up.exists() else None
        env = self.env | settings
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=notes, text=True)
        if done.returncode:
            error = json.loads(done.stdout or "{}").get("error", {})
            said = f"`alaya {args[0]}` failed in the benchmark. {error.get('message', '')}"
            raise Unavailable(said, hint=error.get("hint", "Run `alaya doctor`."))
        return json.loads(done.stdout)

    def client(self, workspace: str) -> Client:
        return Client(self.home.gateway_url(), self.home.owner_token(), workspace)

    def file_of(self, turns: Iterable[Json]) -> str:
        file = self.home.path / "turns.jsonl"
        file.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
        return str(file)

    def set_clock(self, time: datetime) -> None:
        write(self.home.path / "clock", time.isoformat())

    def settle(self) -> None:
        self.run("status", "--wait")


@contextmanager
def running(settings: Settings, *, on_a_clock: bool = False) -> Iterator[Alaya]:
    with tempfile.TemporaryDirectory(prefix="alaya-bench-") as folder:
        alaya = Alaya(Path(folder), settings)
        if on_a_clock:  # Then the garden runs only when the benchmark says.
            alaya.set_clock(datetime.now(UTC))
            alaya.env |= {"ALAYA_CLOCK": f"{folder}/clock", "ALAYA_GARDEN_SECONDS": "0"}
        try:
            alaya.run("up")
            yield alaya
        finally:
            alaya.run("down")


@contextmanager
def timed(seconds: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - began)


def milliseconds(seconds: Sequence[float], percentile: int) -> float:
    return round(1000 * sorted(seconds)[len(seconds) * percentile // 100], 1)


def figure(measure: str, result: str, baseline: str = "", target: str = "") -> Json:
    return {"measure": measure, "result": result, "baseline": baseline, "target": target}
