"""Clearing what hooks keep in a home: copies of the locks, marks, and the spool."""

import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from alaya.errors import AlayaError
from alaya_cli.home import Home, read_json, write
from alaya_cli.hooks import marks
from alaya_cli.hooks.spool import Chore

_ABANDONED = 10.0  # Seconds, after which a half-written file is a killed hook's.


def clear_copies(home: Home, objects: Collection[str]) -> bool:
    """Whether this is a home at all. The other locks stay, for hooks to give if Alaya stops."""
    for path in home.locks.glob("[!.]*.json"):
        try:
            copy = read_json(path)
            kept = [lock for lock in copy["locks"] if lock["object_id"] not in objects]
        except (AlayaError, LookupError, TypeError):
            path.unlink(missing_ok=True)
            continue
        if kept != copy["locks"]:  # With no version, the next hook renews it.
            write(path, json.dumps({**copy, "locks": kept, "version": ""}))
    marks.drop_worded(home)
    for path in (*home.locks.glob(".*"), *home.spool.glob("*/.*")):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _ABANDONED:
                path.unlink()
    return home.run.is_dir()


def is_spool_empty(home: Home) -> bool:
    return not any(home.spool.glob("*/*.json"))


def drop_chores(home: Home, workspace: str, is_forgotten: Callable[[Chore], bool]) -> int:
    """What could not be sent, under any token, and would bring the words back once it could."""
    dropped = 0
    for path in home.spool.glob("*/*.json"):
        with suppress(AlayaError):  # A torn file is removed by whoever next works on the spool.
            chore = read_json(path)
            if chore.get("workspace") == workspace and is_forgotten(chore):
                path.unlink(missing_ok=True)
                dropped += 1
    return dropped
