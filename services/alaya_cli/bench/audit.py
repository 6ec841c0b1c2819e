"""How fast a long log is verified, and in how much memory."""

import asyncio
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from alaya.errors import AlayaError, Unavailable
from alaya.runtime.jetstream import bus, streams
from alaya.settings import Settings
from alaya_cli.bench import longlog
from alaya_cli.bench.harness import COMMAND, Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json
from alaya_cli.embedded import existing, nats
from alaya_cli.embedded.stack import Stack

_RUNS = 3
_STARTING = 60.0


@dataclass
class _Watched:
    """The serving process, while it works."""

    peak: int = 0
    answers: list[float] = field(default_factory=list)


def measure(alaya: Alaya, size: int) -> list[Json]:
    """Only the gateway and maintenance run, with no Postgres, so no projector takes a core."""
    alaya.run("down")  # It has issued the owner's token.
    url = Stack(Settings(alaya.env)).ensure_nats()
    _await_nats(url)
    made, users = longlog.fill(url, size), nats.urls_of_parts(url)
    first, later, reading, exporting, offline = (list[float]() for _ in range(5))
    file = str(alaya.home.path / "audit.jsonl")
    with _serving(alaya, users) as (process, gateway):
        idle = process.memory_info().rss
        there = {"ALAYA_URL": gateway.url, "ALAYA_TOKEN": alaya.home.owner_token()}
        with _watching(process, gateway) as watched:
            with timed(first):
                alaya.run("audit", "verify", **there)
            before = sum(process.cpu_times()[:2])
            for _ in range(_RUNS):
                with timed(later):
                    verdict = alaya.run("audit", "verify", **there)
                with timed(reading):
                    asyncio.run(_read_both(users["maintenance"]))
            computing = (sum(process.cpu_times()[:2]) - before) / _RUNS
        with timed(exporting):
            alaya.run("audit", "export", file, **there)
    with timed(offline):
        alaya.run("audit", "verify", "--file", file, "--against", verdict["head"])
    if verdict["texts"] != made.texts or verdict["unsealed"]:
        raise Unavailable("The check left something out.", hint="Please report it.")

    def rate(seconds: list[float]) -> str:
        middle = sorted(seconds)[len(seconds) // 2]
        spread = f", {min(seconds):.1f} to {max(seconds):.1f}" * (len(seconds) > 1)
        return f"{made.events / middle:,.0f} events/s ({middle:.1f} s{spread})"

    return [
        figure(
            f"`audit verify`: {made.events:,} events, {made.entries:,} entries, "
            f"{made.texts:,} texts, {verdict['signatures']:,} signatures",
            rate(later),
            f"reading both streams and doing nothing: {rate(reading)}",
            "20,000 events/s",
        ),
        figure("By the serving process's own CPU time", rate([computing])),
        figure("The first time, when it also seals them all", rate(first)),
        figure("Peak memory", f"{watched.peak / 1e6:.0f} MB", f"at rest: {idle / 1e6:.0f} MB"),
        figure(
            "Another request to that process meanwhile",
            f"p50 {milliseconds(watched.answers, 50)} ms, p99 {milliseconds(watched.answers, 99)} "
            f"ms, longest {1000 * max(watched.answers):,.0f} ms",
        ),
        figure("`audit export`", rate(exporting)),
        figure("`audit verify --file`", rate(offline)),
    ]


def _await_nats(url: str) -> None:
    deadline = time.monotonic() + _STARTING
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            return existing.check(Settings({"ALAYA_HOME": "/-", "ALAYA_NATS_URL": url}))
    raise bus.unreachable()


@contextmanager
def _serving(alaya: Alaya, users: dict[str, str]) -> Iterator[tuple[psutil.Process, Client]]:
    env = alaya.env | {f"ALAYA_NATS_URL_{part.upper()}": url for part, url in users.items()}
    env["ALAYA_DATABASE_URL"] = f"postgresql:///none?host={alaya.home.run}"
    env |= {"ALAYA_SEAL_SECONDS": "0", "MALLOC_ARENA_MAX": "2"}
    # Bound here and handed over: the port that the home had may be another's by now.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        gateway = Client(f"http://127.0.0.1:{listener.getsockname()[1]}", None, "-")
        fd = listener.fileno()
        command = [*COMMAND, "serve", "gateway", "maintenance", "--fd", str(fd)]
        started = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL, pass_fds=[fd])
    with started as process:
        try:
            deadline = time.monotonic() + _STARTING
            while not _is_answering(gateway) and time.monotonic() < deadline:
                time.sleep(0.1)
            yield psutil.Process(process.pid), gateway
        finally:
            process.terminate()


def _is_answering(gateway: Client) -> bool:
    with suppress(AlayaError):
        states = gateway.request("GET", "/readyz")[1].get("services", {})
        return bool(states.get("maintenance", "down") != "down")
    return False


@contextmanager
def _watching(process: psutil.Process, gateway: Client) -> Iterator[_Watched]:
    watched, going = _Watched(), [True]

    def watch() -> None:
        while going:
            watched.peak = max(watched.peak, process.memory_info().rss)
            is_working = process.cpu_percent(0.1) > 20
            with timed(watched.answers if is_working else []):
                gateway.request("GET", "/healthz")

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield watched
        finally:
            going.clear()
        watching.result()


async def _read_both(url: str) -> None:
    async with streams.connected(url) as nc:
        for stream in (bus.LOG_STREAM, bus.TEXT_STREAM):
            async with streams.read(nc, stream, 0, await bus.last_sequence(nc, stream)) as batches:
                async for _ in batches:
                    pass
