"""Bringing a home's stack to the state that its settings describe, and down again."""

import json
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from alaya import __version__, ids, otel, reach
from alaya.errors import AlayaError, Invalid, Unavailable
from alaya.models.extractors import check as check_extraction
from alaya.settings import Settings
from alaya.vocabulary import SERVICES
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.embedded import (
    accounts,
    existing,
    last_up,
    models,
    nats,
    postgres,
    processes,
    programs,
)
from alaya_cli.home import CORE, Home, locked, new_password, read_json, reinstate, secret, write
from alaya_cli.hooks import spool

_GATEWAY_PORT = 7411
_PORTS = range(20_000, 32_000)  # Below those that the system hands to outgoing connections.
_STARTING = 60.0
_STUCK = 10.0
_FINISHING = 15.0
_STARTS = 3
# Two processes: one would be smaller, but a busy garden must not slow the rest.
_PARTS = {
    CORE: ("gateway", "perception", "governance", "recall", "hooks"),
    "garden": ("maintenance", "garden"),
}


def processes_of(home: Home) -> list[str]:
    settings = Settings(last_up.environ(home))
    theirs = {"nats": settings.nats_url, "postgres": settings.database_url}
    return [name for name in processes.NAMES if not theirs.get(name)]


def up(settings: Settings, port: int | None = None) -> str:
    """Returns the gateway's URL once every service is ready."""
    if port is not None and not 0 <= port < 2**16:
        raise Invalid(f"There is no port {port}.", hint="Choose one from 1 to 65535.")
    home = Home(settings.home)
    home.create()
    reinstate(settings)
    with locked(home.run):
        last_up.keep_guards(home, settings)
        existing.check(settings)
        check_extraction(settings)
        reach.of(settings)
        with (
            programs.fetched_meanwhile(settings) if any(models.missing(settings)) else nullcontext()
        ):
            models.find(settings)
        Stack(settings, port or None).converge()
        last_up.record(home, settings)
    return home.gateway_url()


def is_whole(home: Home) -> bool:
    return set(processes_of(home)) <= set(processes.running(home))


def up_in_background(home: Home) -> "subprocess.Popen[bytes]":
    """In a process of its own, so that a long first download outlives whoever asked."""
    home.create()
    with processes.log(home, "up").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "alaya_cli", "up", "--json"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            env=last_up.environ(home),
            start_new_session=True,
        )


def down(home: Home) -> list[str]:
    if not home.run.is_dir():
        return []
    return list(dict.fromkeys([*processes.dismiss_supervisor(home), *stop(home)]))


def stop(home: Home) -> list[str]:
    # A hook may be starting it, or storing turns.
    with spool.turn(home, time.time() + _FINISHING), locked(home.run):
        return [*processes.stop(home, *_PARTS), *processes.stop(home, "nats", "postgres")]


def is_ready(home: Home) -> bool:
    return set(_states(home).values()) == {"ready"}


def _states(home: Home) -> dict[str, str]:
    try:
        _, reply = Client(home.gateway_url(), None, "-").request("GET", "/readyz", timeout=5)
    except AlayaError:
        return {}
    return dict(reply.get("services", {}))


class Stack:
    def __init__(self, settings: Settings, port: int | None = None) -> None:
        self._settings = settings
        self._home = Home(settings.home)
        self._ports: dict[str, int] = read_json(self._home.ports)
        self._wanted_port = port
        self._starts: Counter[str] = Counter()

    def converge(self) -> None:
        """Again and again, because a process that was killed a moment ago may still look alive."""
        began, replayed = None, 0
        while True:
            self._ensure_services(*self.ensure_servers())
            began = began or time.monotonic()
            states = _states(self._home)
            if set(states.values()) == {"ready"}:
                return
            waited = time.monotonic() - began
            is_stuck = "stuck" in states.values() and set(states.values()) <= {"stuck", "ready"}
            if waited > _STARTING and (position := self._replayed()) > replayed:
                terminal.note(f"Building the tables again, from the log: at entry {position:,}.")
                began, replayed = time.monotonic(), position
            elif waited > _STARTING or (waited > _STUCK and is_stuck):
                raise self._why_not(states)
            time.sleep(0.05)

    def ensure_servers(self) -> tuple[str, str]:
        """The URLs of NATS and Postgres. The services wait for them, so nothing waits here."""
        settings = self._settings
        return self.ensure_nats(), settings.database_url or self._postgres()

    def ensure_nats(self) -> str:
        if self._settings.nats_url:
            return self._settings.nats_url
        home = self._home
        password = secret(home.path / "nats.password", new_password)

        def start() -> None:
            program, file = nats.binary(self._settings), home.path / "nats.conf"
            write(file, nats.configuration(password))
            (home.path / "nats").mkdir(mode=0o700, exist_ok=True)
            accounts.adopt(home.path / "nats")
            place = ["--addr", "127.0.0.1", "--port", str(self._choose_port("nats"))]
            files = ["--config", str(file), "--store_dir", str(home.path / "nats")]
            watched = ["/bin/sh", str(nats.RUNNER), str(home.path / "nats"), str(program)]
            processes.start(home, "nats", [*watched, *place, *files], {"PATH": os.defpath})

        self._ensure("nats", [nats.configuration(password)], start)
        return nats.url(f"127.0.0.1:{self._ports['nats']}", password)

    def _postgres(self) -> str:
        password = secret(self._home.path / "postgres.password", new_password)

        def start() -> None:
            folder = postgres.binaries(self._settings)
            postgres.start(self._home, folder, self._choose_port("postgres"), password)

        self._ensure("postgres", [], start)
        return postgres.url(self._ports["postgres"], password)

    def _ensure_services(self, nats_url: str, database_url: str) -> None:
        home, settings = self._home, self._settings
        env = settings.of_services()
        env |= {"ALAYA_DATABASE_URL": database_url, "ALAYA_OWNER_TOKEN": home.owner_token()}
        outside = {name: value for name, value in os.environ.items() if name[:6] != "ALAYA_"}
        # `up` has tried the download, where progress shows. Two arenas keep threads small.
        full_env = {**outside, **env, "HF_HUB_OFFLINE": "1", "MALLOC_ARENA_MAX": "2"}
        command = [sys.executable, "-P", "-m", "alaya_cli", "serve"]
        envs = {name: full_env | self._nats_users(nats_url, name) for name in _PARTS}

        def start_core() -> None:
            # Bound here and handed over, so that two homes cannot both choose one port.
            with self._listen("gateway", self._wanted_port, _GATEWAY_PORT) as listener:
                fd = listener.fileno()
                parts = [*_PARTS[CORE], "--fd", str(fd)]
                processes.start(home, CORE, [*command, *parts], envs[CORE], pass_fds=[fd])

        if self._wanted_port not in (None, self._ports.get("gateway")):
            _bind(self._wanted_port or 0).close()  # Fail before stopping what works.
            processes.stop(home, CORE)
        recipe = [__version__, nats_url, *env.values(), str(otel.variables(os.environ))]
        self._ensure(CORE, [*recipe, *models.missing(settings)], start_core)
        garden = [*command, *_PARTS["garden"]]
        self._ensure(
            "garden", recipe, partial(processes.start, home, "garden", garden, envs["garden"])
        )

    def _nats_users(self, url: str, process: str) -> dict[str, str]:
        """A process is given the users of its own parts, and never the operator's."""
        if self._settings.nats_url:
            return {"ALAYA_NATS_URL": url}
        users = nats.urls_of_parts(url).items()
        return {
            f"ALAYA_NATS_URL_{part.upper()}": own for part, own in users if part in _PARTS[process]
        }

    def _ensure(self, name: str, recipe: Sequence[str | int], start: Callable[[], None]) -> None:
        """Start it if it is not running, or was started from another recipe."""
        home, digest = self._home, ids.derive(*recipe)
        file = home.run / f"{name}.recipe"
        if processes.pid_of(home, name):
            if file.exists() and file.read_text() == digest:
                return
            processes.stop(home, name)
        self._starts[name] += 1
        if self._starts[name] > _STARTS:
            raise Unavailable(
                f"The {name} process keeps stopping: {processes.last_words(home, name)}",
                hint=f"Its log is {processes.log(home, name)}.",
            )
        processes.await_end(home, name)
        write(file, digest)
        start()

    def _choose_port(self, name: str) -> int:
        self._listen(name).close()
        return self._ports[name]

    def _listen(
        self, name: str, demanded: int | None = None, default: int | None = None
    ) -> socket.socket:
        """On the port that it had before, where possible, because clients remember it."""
        preferred = [self._ports.get(name), default, *random.sample(_PORTS, 50)]
        ports = [demanded] if demanded else [port for port in preferred if port]
        for port in ports:
            try:
                listener = _bind(port)
            except Unavailable:
                if port == ports[-1]:
                    raise
            else:
                break
        self._ports[name] = port
        write(self._home.ports, json.dumps(self._ports))
        return listener

    def _reports(self) -> list[Json]:
        try:
            client = Client(self._home.gateway_url(), self._home.owner_token(), "-")
            client.timeout = _STUCK
            return list(client.call("status")["services"].values())
        except AlayaError:
            return []

    def _replayed(self) -> int:
        """After an upgrade, a long log takes minutes, and governance starts only at its end."""
        return sum(one["position"] for one in self._reports()) // len(SERVICES)

    def _why_not(self, states: dict[str, str]) -> AlayaError:
        home = self._home
        if one := next((one for one in self._reports() if one["problem"]), None):
            return Unavailable(one["problem"], hint=one["hint"])
        waiting = ", ".join(name for name, state in states.items() if state != "ready")
        return Unavailable(
            f"Alaya did not become ready ({waiting or 'no answer'}): "
            + (processes.last_words(home, CORE) if self._starts[CORE] else "it was running."),
            hint=f"If it is hung, run `alaya down` first. The logs are in {home.logs}.",
        )


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        raise Unavailable(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            hint="Choose another with `alaya up --port N`.",
        ) from None
