"""Asks Git. It takes no lock, and runs no monitor that a repository's settings name."""

import os
from collections.abc import Iterator
from pathlib import Path

BRIEF, LONG = 30.0, 120.0  # Seconds. The longer is for reading a whole project.
_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")


def output(
    folder: Path, *arguments: str, given: bytes = b"", seconds: float = LONG
) -> bytes | None:
    """None if it fails, as it does outside a repository."""
    import subprocess

    command = ["git", "-C", str(folder), *_OPTIONS, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def text(folder: Path, *arguments: str, seconds: float = BRIEF) -> str:
    """Decoded as paths are, and empty if it fails."""
    return os.fsdecode(output(folder, *arguments, seconds=seconds) or b"")


def top(folder: Path) -> Path | None:
    """The root of the checkout that it is in."""
    found = output(folder, "rev-parse", "--show-toplevel")
    return Path(os.fsdecode(found.removesuffix(b"\n"))) if found else None


def objects_in(batch: bytes) -> Iterator[tuple[str, bytes]]:
    """Each id and content that `cat-file --batch` printed. A missing one is empty."""
    start = 0
    while (end := batch.find(b"\n", start)) > 0:
        id, *_, last = batch[start:end].split()  # A size, or `missing`.
        size = int(last) if last.isdigit() else -1
        yield id.decode(), batch[end + 1 : end + 1 + size]
        start = end + size + 2
