"""The spool: what hooks have heard and Alaya has yet to store. Its words are masked already.

Each chore is a file. It is removed once it is done, and doing it twice stores it once.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from alaya.redaction import redact_json
from alaya.settings import Settings
from alaya_cli.home import Home, account_of, write

FORMAT = 1
Chore = dict[str, Any]  # `format`, `host`, `workspace`, `do`, and what that needs.
_WORDS = ("turn", "memory")


def _folder(settings: Settings) -> Path:
    """What was heard for one server and token is never sent to another."""
    return Home(settings.home).spool / account_of(settings)


def add(settings: Settings, name: str, chore: Chore) -> None:
    masked = {key: redact_json(chore[key], set()) for key in _WORDS if key in chore}
    Home(settings.home).make(_folder(settings))
    text = json.dumps({"format": FORMAT, **chore, **masked})
    write(_folder(settings) / f"{name}.json", text, synced=False)


def waiting(settings: Settings) -> list[Path]:
    """Oldest first."""
    return sorted(_folder(settings).glob("[!.]*.json"))


def try_lock(home: Home) -> BinaryIO | None:
    """One process works on the spool at a time. Closing the file lets the next."""
    home.make(home.spool)
    file = os.fdopen(os.open(home.spool / "lock", os.O_CREAT | os.O_RDONLY, 0o600), "rb")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
    return file


@contextmanager
def turn(home: Home, until: float) -> Iterator[bool]:
    """Whether the lock was had by then."""
    while not (lock := try_lock(home)) and time.time() < until:
        time.sleep(0.01)
    try:
        yield bool(lock)
    finally:
        if lock:
            lock.close()
