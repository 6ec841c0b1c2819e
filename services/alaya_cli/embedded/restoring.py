"""A home's stack around a restore: its servers started, its services stopped and started again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from alaya.errors import AlayaError, Unavailable
from alaya.settings import Settings
from alaya_cli import terminal
from alaya_cli.embedded import existing, last_up, processes, stack
from alaya_cli.home import CORE, Home, locked, write

_STARTING = 60.0
_REPLAYED = "SELECT position FROM alaya_governance.checkpoint"


class HomeStores:
    def __init__(self, settings: Settings) -> None:
        self._home = Home(settings.home)
        self._environ = last_up.environ(self._home)
        self._settings = Settings(self._environ)
        self._mark = self._home.run / "restoring"
        self._database_url = ""

    @contextmanager
    def opened(self) -> Iterator[Settings]:
        """The lock keeps a hook from starting the services meanwhile."""
        home = self._home
        home.create()
        with locked(home.run):
            running = processes.running(home)
            nats_url, self._database_url = stack.Stack(self._settings).ensure_servers()
            urls = {"ALAYA_NATS_URL": nats_url, "ALAYA_DATABASE_URL": self._database_url}
            try:
                yield _once_ready(Settings(self._environ | urls))
            except AlayaError as error:
                if error.code in ("NOT_EMPTY", "STILL_RUNNING") or not self._mark.exists():
                    self._put_back(set(running))
                raise

    def _put_back(self, running: set[str]) -> None:
        self._mark.unlink(missing_ok=True)
        if CORE in running:
            stack.Stack(self._settings).converge()
        else:
            processes.stop(self._home, *({"nats", "postgres"} - running))

    def was_begun(self, what: str) -> bool:
        return self._mark.exists() and self._mark.read_text() == what

    def pause(self, what: str) -> None:
        write(self._mark, what)
        processes.stop(self._home, CORE, "garden")
        # The backup does not know these. Each host makes another when it next needs one.
        for file in self._home.path.glob("agent*.token"):
            if file.name.count(".") <= 2:
                file.unlink()

    def resume(self) -> None:
        """Until governance has read the whole log, no token can ask how far it has got."""
        replayed = -1
        while True:
            try:
                self._start()
                break
            except Unavailable as error:
                before, replayed = replayed, self._replayed()
                if replayed <= max(before, 0):
                    error.message = f"The backup is restored. {error.message}"
                    raise
                terminal.note(f"Building the tables from the log: at entry {replayed:,}.")
        self._mark.unlink(missing_ok=True)

    def _start(self) -> None:
        if not self._home.last_up.exists():
            stack.up(self._settings)
            return
        with locked(self._home.run):
            stack.Stack(self._settings).converge()

    def _replayed(self) -> int:
        with suppress(psycopg.Error), psycopg.connect(self._database_url, connect_timeout=5) as db:
            return int(db.execute(_REPLAYED).fetchall()[0][0])
        return 0


def _once_ready(settings: Settings) -> Settings:
    deadline = time.monotonic() + _STARTING
    while True:
        try:
            existing.check(settings)
            return settings
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
