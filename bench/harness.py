"""A throwaway Alaya, driven as a user drives it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alaya_cli.client import Client
from alaya_cli.home import Home

COMMAND = str(Path(sys.executable).with_name("alaya"))


class Alaya:
    def __init__(self, home: Path) -> None:
        self.home = Home(home)
        kept = {k: v for k, v in os.environ.items() if k == "ALAYA_CACHE" or k[:6] != "ALAYA_"}
        self.env = {**kept, "ALAYA_HOME": str(home)}

    def run(self, *args: str, **settings: str) -> Any:
        command = [COMMAND, *args, "--json"]
        done = subprocess.run(command, env=self.env | settings, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise SystemExit(f"`alaya {args[0]}` failed: {done.stdout}")
        return json.loads(done.stdout)

    def client(self, workspace: str) -> Client:
        return Client(self.home.gateway_url(), self.home.owner_token(), workspace)


@contextmanager
def running() -> Iterator[Alaya]:
    with tempfile.TemporaryDirectory(prefix="alaya-bench-") as folder:
        alaya = Alaya(Path(folder))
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


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def row(measure: str, result: str, baseline: str = "", target: str = "") -> None:
    print(f"| {measure} | {result} | {baseline} | {target} |", flush=True)
