"""Keeping the workspace's code in step with the repository, after an agent has changed it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from alaya import ids
from alaya.errors import Invalid
from alaya_cli.client import Client
from alaya_cli.home import Home

_SECONDS = 120


def _mark(home: Home, workspace: str) -> Path:
    return home.extracted / ids.of_workspace(workspace)


def begin(home: Home, workspace: str) -> None:
    """From now on, each session here starts by catching up."""
    with suppress(OSError):
        home.make(_mark(home, workspace).parent)
        _mark(home, workspace).touch()


def has_begun(home: Home, workspace: str) -> bool:
    return _mark(home, workspace).exists()


def catch_up(home: Home, client: Client, folder: str) -> None:
    """In a process of its own: this may be the stack's, which parsing would hold up."""
    import subprocess

    from alaya_cli import git

    top = git.top(Path(folder))
    if not top:
        return
    given = {"HOME": str(home.path), "URL": client.url, "TOKEN": client.token or ""}
    env = os.environ | {f"ALAYA_{name}": value for name, value in given.items()}
    named = [str(top), f"--workspace={client.workspace}"]
    command = [sys.executable, "-P", "-m", "alaya_cli", "extract", "facts", "--follow", *named]
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        return  # The next one goes on from there.
    if done.returncode:
        raise Invalid(
            "The code was not brought up to date.", hint="Run `alaya extract` to see why."
        )
