"""Asks Git. It takes no lock, and runs no monitor that a repository's settings name."""

import os
from pathlib import Path

_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")


def output(folder: Path, *arguments: str, given: bytes = b"", seconds: float = 120) -> bytes | None:
    """None if it fails, as it does outside a repository."""
    import subprocess

    command = ["git", "-C", str(folder), *_OPTIONS, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def text(folder: Path, *arguments: str, seconds: float = 120) -> str:
    """Decoded as paths are, and empty if it fails."""
    return os.fsdecode(output(folder, *arguments, seconds=seconds) or b"")
