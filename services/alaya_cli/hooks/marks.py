"""What one hook leaves for a later one of the same session. Each is a small file, which expires."""

import os
import time
from contextlib import suppress
from pathlib import Path

from alaya import ids
from alaya.redaction import redact
from alaya_cli.home import Home, write

SHORT = 600  # Seconds, for a mark that holds words.
LONG = 30 * 86_400  # A session can be resumed for about this long.


def _folder(home: Home) -> Path:
    return home.spool / "marks"


class Marks:
    def __init__(self, home: Home, session: str) -> None:
        self._home, self._session = home, session

    def _path(self, name: str) -> Path:
        return _folder(self._home) / ids.derive(self._session, name)

    def put(self, name: str, text: str = "1", life: int = LONG) -> None:
        with suppress(OSError):  # A full disk must not cost a prompt its rules.
            self._home.make(_folder(self._home))
            write(self._path(name), redact(text), synced=False)
            os.utime(self._path(name), (time.time(), time.time() + life))

    def read(self, name: str) -> str:
        with suppress(OSError):
            if self._path(name).stat().st_mtime > time.time():
                return self._path(name).read_text(encoding="utf-8")
        return ""

    def take(self, name: str) -> str:
        """Of two hooks that run at once, one gets it."""
        if text := self.read(name):
            with suppress(OSError):
                self._path(name).unlink()
                return text
        return ""


def sweep(home: Home) -> None:
    for path in _folder(home).glob("[!.]*"):
        with suppress(OSError):
            # Not one that was written this moment, and has yet to be given its life.
            if path.stat().st_mtime < time.time() - 5:
                path.unlink()
