"""What one hook leaves for a later one of the same session. Each is a small file, which expires."""

import time
from contextlib import suppress
from pathlib import Path

from alaya import ids
from alaya.redaction import redact
from alaya_cli.home import Home, write

UNCAPTURED = "uncaptured"  # Capture was off, so the transcript is not to be read either.
# Seconds, by a name's first word. Those that hold words are short-lived.
_WORDED = 600
_LIVES = {"asked": _WORDED, "task": _WORDED, "failed": 60, "twin": 5}
_LONG = 30 * 86_400  # A session can be resumed for about this long.


def _folder(home: Home) -> Path:
    return home.spool / "marks"


def _is_alive(path: Path) -> bool:
    return path.stat().st_mtime + int(path.suffix[1:]) > time.time()


class Marks:
    def __init__(self, home: Home, session: str) -> None:
        self._home, self._session = home, session

    def _path(self, name: str) -> Path:
        life = _LIVES.get(name.partition(" ")[0], _LONG)
        return _folder(self._home) / f"{ids.derive(self._session, name)}.{life}"

    def put(self, name: str, text: str = "1") -> None:
        with suppress(OSError):  # A full disk must not cost a prompt its rules.
            self._home.make(_folder(self._home))
            write(self._path(name), redact(text), synced=False)

    def read(self, name: str) -> str:
        with suppress(OSError):
            if _is_alive(self._path(name)):
                return self._path(name).read_text(encoding="utf-8")
        return ""

    def take(self, name: str) -> str:
        """Of two hooks that run at once, one gets it."""
        if text := self.read(name):
            with suppress(OSError):
                self._path(name).unlink()
                return text
        return ""

    def claim(self, name: str, who: str) -> bool:
        """Whether nobody else has. Of two hooks that run at once, one gets it."""
        with suppress(OSError):
            self._home.make(_folder(self._home))
            try:
                with self._path(name).open("x") as file:
                    file.write(who)
            except FileExistsError:
                return self.read(name) == who or not _is_alive(self._path(name))
        return True


def drop_worded(home: Home) -> None:
    for path in _folder(home).glob(f"*.{_WORDED}"):
        path.unlink(missing_ok=True)


def sweep(home: Home) -> None:
    for path in _folder(home).glob("[!.]*"):
        with suppress(OSError, ValueError):
            if not _is_alive(path):
                path.unlink()
