"""The last thing that went wrong in a hook. A hook says nothing, so `alaya doctor` does."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alaya.errors import AlayaError
from alaya.settings import Settings
from alaya_cli.home import Home, read_json, write


def _path(settings: Settings) -> Path:
    return Home(settings.home).run / "hook-trouble.json"


def note(settings: Settings, error: Exception) -> None:
    """Another error's message may quote a prompt, so only its kind is kept."""
    if isinstance(error, AlayaError):
        said = {"message": error.message, "hint": error.hint}
    elif isinstance(error, OSError):
        said = {"message": f"{error.strerror}.", "hint": "Check that ALAYA_HOME can be written."}
    else:
        said = {"message": f"It met a {type(error).__name__}.", "hint": "Please report this."}
    with suppress(OSError):
        Home(settings.home).create()
        said["time"] = datetime.now(UTC).isoformat()
        write(_path(settings), json.dumps(said), synced=False)


def clear(settings: Settings) -> None:
    with suppress(OSError):
        _path(settings).unlink()


def last(settings: Settings) -> dict[str, Any]:
    return read_json(_path(settings))
