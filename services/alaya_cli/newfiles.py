"""A file that a command makes: private, whole or absent, and never in another's place."""

import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from alaya.errors import Invalid, Unavailable


def check(path: Path) -> None:
    if os.path.lexists(path):
        why = "is a folder" if path.is_dir() else "exists already"
    elif not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        why = "is not in a folder that you can write to"
    else:
        return
    raise Invalid(f"{path} {why}.", hint="Nothing was changed. Name a new file.")


def write(path: Path, chunks: Iterable[bytes]) -> int:
    """Returns its size. Only a process that is killed leaves the `.partial` file beside it."""
    check(path)
    try:
        descriptor, name = tempfile.mkstemp(".partial", f"{path.name[:100]}.", path.parent)
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(descriptor)
                size = file.tell()
            _publish(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(
            f"{path} was not written: {error.strerror or error}.",
            hint="Check the space there and in TMPDIR, and run this again.",
        ) from None
    return size


def _publish(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, it fails if a file has appeared there meanwhile.
    except OSError:  # Or the disk has no links.
        check(path)
        draft.rename(path)
    with suppress(OSError):  # Windows cannot sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def to_stdout(chunks: Iterable[bytes]) -> int:
    size = 0
    try:
        for chunk in chunks:
            size += sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # Elsewhere that is no failure. Here it would pass for a whole file.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise Unavailable("Standard output was closed before the end.", hint="Try again.") from None
    return size
