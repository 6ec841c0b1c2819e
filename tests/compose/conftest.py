"""`compose.yaml`, run as plain processes: its own commands, settings and health checks.

A volume becomes a folder, and a host name becomes a port on loopback. The Postgres image's
entry point is played by hand: it makes the cluster and the database, then runs the mounted SQL.
"""

import re
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import psycopg
import pytest
import yaml

from alaya.settings import Settings
from alaya_cli.embedded import nats, postgres
from tests.support import ROOT, Caller, Stores, clean_env, free_port, kill, until

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


class Deployment:
    def __init__(self, folder):
        self.folder = folder
        self.processes = {}
        self.ports = {port: str(free_port()) for port in ("4222", "5432", "7411", "8222")}
        settings = Settings(clean_env(ALAYA_HOME=str(folder / "home")))
        self.postgres = postgres.binaries(settings)
        folders = (Path(sys.executable).parent, nats.binary(settings).parent, self.postgres)
        self.path = ":".join([*map(str, folders), "/usr/bin", "/bin"])

    def local(self, name, text):
        """A container's view of the world, as this machine has it."""
        mounts = {"/tmp/healthy": f"{name}.healthy"}
        for mount in SERVICES[name].get("volumes", ()):
            volume, place = mount.split(":")[:2]
            mounts[place] = re.sub("(.+)-secrets", r"secrets/\1", volume)
        text = re.sub(r"\$\{\w+:-([^}]*)\}", r"\1", str(text))
        text = re.sub(r"0\.0\.0\.0|\b(nats|postgres)(?=:\d)", "127.0.0.1", text)
        text = re.sub("|".join(self.ports), lambda port: self.ports[port[0]], text)
        if name == "secrets":
            mounts = {"/secrets": "secrets"}
        return re.sub("|".join(mounts), lambda place: str(self.folder / mounts[place[0]]), text)

    def env(self, name):
        given = SERVICES[name].get("environment", {})
        own = {key: self.local(name, value) for key, value in given.items()}
        return clean_env(PATH=self.path, ALAYA_HOME=str(self.folder / "home"), **own)

    def start(self, name):
        command = [self.local(name, part) for part in SERVICES[name]["command"]]
        (self.folder / f"{name}.healthy").unlink(missing_ok=True)
        with (self.folder / f"{name}.log").open("ab") as log:
            options = {"env": self.env(name), "cwd": "/", "stdout": log, "stderr": log}
            if name != "postgres":
                self.processes[name] = subprocess.Popen(command, **options)
                return
            with postgres.as_its_user(self.folder / "postgres") as (path, user):
                command += ["-D", f"{path}/data", "--unix_socket_directories="]
                self.processes[name] = subprocess.Popen(command, **options, **user)

    def healthy(self, name):
        if self.processes[name].poll() is not None:  # As `restart: unless-stopped` does.
            self.start(name)
        kind, *check = (self.local(name, part) for part in SERVICES[name]["healthcheck"]["test"])
        if check[0] == "wget":  # The image has it, and this machine may not.
            with suppress(OSError, HTTPException), urlopen(check[-1]):
                return True
            return False
        run = subprocess.run(
            check, shell=kind == "CMD-SHELL", env=self.env(name), capture_output=True
        )
        return run.returncode == 0

    def up(self):
        self.start("secrets")
        assert self.processes.pop("secrets").wait() == 0
        env = self.env("postgres")
        password = Path(env["POSTGRES_PASSWORD_FILE"]).read_text().strip()
        postgres.initialise(self.postgres, self.folder / "postgres", password)
        for name in ("nats", "postgres"):
            self.start(name)
            until(lambda name=name: self.healthy(name))
        server = f"postgresql://{env['POSTGRES_USER']}:{password}@127.0.0.1:{self.ports['5432']}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
            db.execute(f"CREATE DATABASE {env['POSTGRES_DB']}")
        bus = (self.folder / "secrets/nats/nats-url").read_text().strip()
        self.stores = Stores(bus, f"{server}/{env['POSTGRES_DB']}")
        for script in Path(env["POSTGRES_PASSWORD_FILE"]).parent.glob("*.sql"):
            self.stores.sql(script.read_text())
        parts = [
            name for name in SERVICES if name not in ("secrets", "nats", "postgres", "restore")
        ]
        for name in parts:
            self.start(name)
        until(lambda: all(map(self.healthy, parts)), timeout=120)

    def kill(self, name):
        kill(self.processes[name].pid)
        self.processes[name].wait()

    def exec(self, name, *command):
        return subprocess.check_output(command, env=self.env(name), text=True)

    def owner(self, workspace):
        settings = Settings(self.env("gateway"))
        return Caller(settings.url, settings.token, workspace)

    def down(self):
        for name, process in reversed(self.processes.items()):
            process.send_signal(2 if name == "postgres" else 15)
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


@pytest.fixture(scope="package")
def deployment(tmp_path_factory):
    running = Deployment(tmp_path_factory.mktemp("compose"))
    try:
        running.up()
        yield running
    finally:
        running.down()
