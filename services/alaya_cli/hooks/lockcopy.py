"""The local copy of a workspace's locks, which hooks give while Alaya does not answer."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alaya import ids
from alaya.errors import AlayaError
from alaya.settings import Settings
from alaya_cli.home import Home, account_of, read_json, write

if TYPE_CHECKING:
    from alaya_cli.client import Client

# What a person can do that changes the locks. An agent's changes wait for one of these.
CHANGED_BY = (
    *("lock", "unlock", "supersede", "retract", "forget", "undo", "review.accept"),
    *("review.reject", "soul.resolve", "soul.review_memory_proposal"),
    *("review.decide", "review.settle", "contradict", "merge", "promote"),
    *("soul.batch_review_edge_proposals", "domain.join", "domain.leave", "privacy.set"),
    *("quarantine", "quarantine.lift", "revert", "garden.expire"),
)


def _path(settings: Settings, workspace: str) -> Path:
    return Home(settings.home).locks / f"{ids.of_workspace(workspace)}.{account_of(settings)}.json"


def read(settings: Settings, workspace: str) -> dict[str, Any]:
    with suppress(AlayaError, OSError):
        return read_json(_path(settings, workspace))
    return {}


def in_force(settings: Settings, workspace: str) -> list[dict[str, Any]]:
    """A lock may have ended since it was copied."""
    now, locks = datetime.now(UTC), read(settings, workspace).get("locks", ())
    return [
        lock
        for lock in locks
        if not lock.get("valid_until") or now < datetime.fromisoformat(lock["valid_until"])
    ]


def refresh(settings: Settings, client: "Client") -> None:
    path, home = _path(settings, client.workspace), Home(settings.home)
    copy = client.call("hook.locks")
    if copy["locks"]:
        home.make(home.locks)
        write(path, json.dumps({"workspace": client.workspace, **copy}), synced=False)
    else:
        path.unlink(missing_ok=True)


def after_change(settings: Settings, client: "Client") -> None:
    """No copy is better than one with a rule that was withdrawn, or forgotten."""
    with suppress(AlayaError, OSError):
        for path in Home(settings.home).locks.glob(f"{ids.of_workspace(client.workspace)}.*"):
            path.unlink()
        refresh(settings, client)


def workspaces(settings: Settings) -> Iterator[str]:
    for path in Home(settings.home).locks.glob(f"*.{account_of(settings)}.json"):
        with suppress(AlayaError, OSError, KeyError):
            yield read_json(path)["workspace"]
