"""Driving Alaya as its users do: the command line, HTTP and MCP."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from itertools import count
from pathlib import Path
from unittest.mock import patch

import nats
import psutil
import psycopg
import pytest

from alaya.errors import AlayaError
from alaya.events import Entry
from alaya.runtime.jetstream import bus, streams
from alaya.runtime.postgres.database import Database
from alaya.settings import Settings
from alaya_cli.client import Client
from alaya_cli.embedded import existing
from alaya_cli.embedded.stack import Stack as Servers
from alaya_cli.home import Home
from alaya_cli.main import main

COMMAND = str(Path(sys.executable).with_name("alaya"))
ROOT = Path(__file__).parent.parent
# Downloads are shared between runs. Nothing else of the real home is read.
CACHE = Settings({k: v for k, v in os.environ.items() if "CACHE" in k} | {"ALAYA_HOME": "/-"}).cache
_OURS = ("ALAYA_", "OTEL_")
_PORTS = count(10_000 + secrets.randbelow(9_000))


def clean_env(**settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    # A test holds whether or not the inference model can be fetched, so it is off unless asked for.
    inference = os.environ.get("ALAYA_TEST_INFERENCE", "off")
    usual = {"ALAYA_CACHE": str(CACHE), "ALAYA_INFERENCE": inference}
    # These come by the clock, and would move the log's head under any test that watches it.
    usual |= {"ALAYA_SEAL_SECONDS": "0", "ALAYA_GARDEN_SECONDS": "0"}
    return {**kept, **usual, **settings}


def variants(values, *, usual):
    """A slow test's parameters. `make test` runs the usual ones, and `make test-long` the rest."""
    return [pytest.param(one, marks=() if one in usual else pytest.mark.long) for one in values]


def unique(prefix):
    return f"{prefix}{secrets.token_hex(5)}"


def until(condition, timeout=60):
    """Waits for a fact, never for a length of time."""
    deadline, pause = time.monotonic() + timeout, 0.03
    while True:
        try:
            if found := condition():
                return found
        except AlayaError:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(pause := min(1.3 * pause, 0.25))  # Asking takes time from what is awaited.


def free_port():
    """Below the range of outgoing connections, one of which could take it during a restart."""
    while True:
        port = next(_PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def kill(pid):
    process = psutil.Process(pid)
    process.kill()

    def gone():
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(gone)


def files_holding(folder, marker):
    found = []
    for path in Path(folder).rglob("*"):
        try:
            if path.is_file() and marker.encode() in path.read_bytes():
                found.append(path)
        except FileNotFoundError:
            pass
    return found


def refusal(call, *args, **options):
    try:
        reply = call(*args, **options)
    except AlayaError as error:
        assert error.hint
        return error
    raise AssertionError(f"It was not refused: {reply}")


def turn(id, text, **fields):
    return {"id": str(id), "session": "s1", "speaker": "Ada", "text": text, **fields}


def signal(text, **fields):
    return {
        "signal_kind": "potential_claim",
        "object_kind": "constraint",
        "domain_tags": [],
        "confidence": 0.8,
        "evidence_refs": [],
        "raw_payload": {"distilled_fact": text},
        **fields,
    }


class Caller(Client):
    def __call__(self, operation, /, **body):
        return self.call(operation, body)

    def recall(self, query, **body):
        return self("soul.recall", query=query, **body)

    def texts(self, query, **body):
        return [one["content_preview"] for one in self.recall(query, **body)["results"]]

    def remember(self, text, **body):
        return self("remember", text=text, **body)["object_id"]

    def standing(self, object_id):
        return self("show", object_id=object_id)["standing"]

    def invite(self, role, person=None, **body):
        """Another caller, in the same workspace."""
        made = self("token.create", name=unique(role), role=role, person=person, **body)
        other = Caller(self.url, made["token"], self.workspace)
        other.name = made["name"]
        return other

    def admit(self, person, **terms):
        """A new person, by way of an invitation."""
        secret = self("invite", person=person, **terms)["secret"]
        made = Caller(self.url, secret, self.workspace)("invite.redeem")
        other = Caller(self.url, made["token"], self.workspace)
        other.name = made["name"]
        return other

    def settle(self):
        return until(lambda: (report := self("status"))["caught_up"] and report)


class Alaya:
    """One home, used through the `alaya` command."""

    def __init__(self, home, **settings):
        self.home = Home(Path(home))
        self.env = clean_env(ALAYA_HOME=str(home), **settings)

    def start(self, *args, cwd=None, stdin=None, **settings):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([COMMAND, *args], env=self.env | settings, cwd=cwd, **pipes)

    def shell(self, *args, typed=None, **options):
        process = self.start(*args, stdin=None if typed is None else subprocess.PIPE, **options)
        out, err = process.communicate(typed, timeout=600)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def run(self, *args, **options):
        done = self.shell(*args, "--json", **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def fails(self, *args, **options):
        done = self.shell(*args, "--json", **options)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout)["error"]

    def owner(self, workspace=None):
        return Caller(self.home.gateway_url(), self.home.owner_token(), workspace or unique("w"))

    def stores(self):
        """Starts only NATS and Postgres, if they are not running, and waits for them."""
        stores = Stores(*Servers(Settings(self.env)).ensure_servers())
        given = {"ALAYA_NATS_URL": stores.nats_url, "ALAYA_DATABASE_URL": stores.database_url}
        until(lambda: existing.check(Settings(self.env | given)) is None)
        return stores

    def on_database(self, service, work):
        async def run():
            database = Database(Settings(self.env), service)
            try:
                return await work(database)
            finally:
                await database.engine.dispose()

        return asyncio.run(run())

    def only_nats(self):
        self.home.create()
        url = Servers(Settings(self.env)).ensure_nats()

        async def wait():
            async with streams.connected(url):
                return Stores(url, None)

        return asyncio.run(wait())


class InProcess(Alaya):
    """The same home and commands, without starting Python for each where that can be helped."""

    def __init__(self, alaya):
        self.home, self.env = alaya.home, alaya.env

    def shell(self, *args, cwd=None, typed=None, **settings):
        is_alone = threading.current_thread() is threading.main_thread()
        # A browser's driver keeps a loop running in this thread.
        if typed is not None or not is_alone or asyncio._get_running_loop():
            return super().shell(*args, cwd=cwd, typed=typed, **settings)
        with (
            patch.dict(os.environ, self.env | settings, clear=True),
            chdir(cwd or "."),
            redirect_stdout(StringIO()) as out,
            redirect_stderr(StringIO()) as err,
        ):
            status = main([*map(str, args)])
        return subprocess.CompletedProcess(args, status, out.getvalue(), err.getvalue())


class Stores:
    """Looks behind the gateway, to check what was stored."""

    def __init__(self, nats_url, database_url):
        self.nats_url, self.database_url = nats_url, database_url

    def on_nats(self, work):
        async def run():
            nc = await nats.connect(self.nats_url, allow_reconnect=False)
            try:
                return await work(nc)
            finally:
                await nc.close()

        return asyncio.run(run())

    def stream(self, name, after=0):
        async def read(nc):
            found, js = [], nc.jetstream()
            for seq in range(after + 1, await bus.last_sequence(nc, name) + 1):
                try:
                    found.append(await js.get_msg(name, seq))
                except nats.js.errors.NotFoundError:
                    continue
            return found

        return self.on_nats(read)

    def head(self, name=bus.LOG_STREAM):
        return self.on_nats(lambda nc: bus.last_sequence(nc, name))

    def entries(self, after=0):
        return [Entry.decode(one.data, one.seq) for one in self.stream(bus.LOG_STREAM, after)]

    def sql(self, query):
        with psycopg.connect(self.database_url, autocommit=True) as db:
            cursor = db.execute(query)
            return cursor.fetchall() if cursor.description else None

    def rows(self, *, caches=False):
        """Every row of every projection."""
        names = self.sql(
            "SELECT schemaname || '.' || tablename FROM pg_tables "
            "WHERE schemaname LIKE 'alaya\\_%' AND schemaname != 'alaya_garden'"
        )
        return {
            name: sorted(row for (row,) in self.sql(f"SELECT t::text FROM {name} AS t"))
            for (name,) in names
            if caches or name.partition(".")[2] not in ("unembedded", "swept")
        }
