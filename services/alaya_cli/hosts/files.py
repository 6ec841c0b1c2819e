"""Other programs' files: read as they were saved, and rewritten all together or not at all."""

import codecs
import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from alaya.encodings import encoding_of
from alaya.errors import Unavailable

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class Change:
    """None is a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o666  # For a new file, less the umask.

    @property
    def action(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "change"


def real(path: Path) -> Path:
    """Where the bytes are, so that a link is followed and stays a link."""
    return Path(os.path.realpath(path))


def read(path: Path) -> bytes | None:
    """Raises ValueError for anything but a readable file or nothing."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise ValueError("it is not a file")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None


def check_writable(path: Path) -> None:
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        raise ValueError(f"{folder} is a file, where a folder is needed")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError("it is read-only")


def decode(data: bytes | None) -> str:
    """With plain line ends, unless the file mixes two kinds."""
    text = _raw(data or b"")
    return text.replace("\r\n", "\n") if _is_crlf(text) else text


def encode(text: str, like: bytes | None) -> bytes:
    mark, codec = _codec(like or b"")
    if _is_crlf(_raw(like or b"")):
        text = text.replace("\n", "\r\n")
    return mark + text.encode(codec, "surrogateescape")


def _codec(data: bytes) -> tuple[bytes, str]:
    unmarked = (b"", encoding_of(data).removesuffix("-sig"))
    return next((pair for pair in _MARKS.items() if data.startswith(pair[0])), unmarked)


def _raw(data: bytes) -> str:
    mark, codec = _codec(data)
    return data[len(mark) :].decode(codec, "surrogateescape")  # Legacy bytes pass through.


def _is_crlf(text: str) -> bool:
    return text.count("\r\n") == text.count("\n") > 0


def missing_folders(paths: Iterable[Path]) -> set[Path]:
    return {folder for path in paths for folder in path.parents if not folder.exists()}


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def commit(changes: Sequence[Change]) -> None:
    """Every new file is on disk, beside the old, before the first takes its place."""
    made = missing_folders(change.path for change in changes if change.after is not None)
    drafts: dict[Path, Path] = {}
    done: list[Change] = []
    try:
        for change in changes:
            if change.after is not None:
                drafts[change.path] = change.path.with_name(f".{change.path.name}.{os.getpid()}")
                _draft(drafts[change.path], change.path, change.after, change.mode)
        for change in changes:
            if read(change.path) != change.before:  # A running host writes its own settings.
                raise ValueError("another program changed it meanwhile")
            if change.after is None:
                change.path.unlink()
            else:
                drafts[change.path].replace(change.path)
            done.append(change)
    except BaseException as error:
        _undo(done, drafts.values())
        remove_empty(made)
        if not isinstance(error, OSError | ValueError):
            raise
        raise Unavailable(
            f"{change.path} was not written: {getattr(error, 'strerror', None) or error}.",
            hint="Nothing was changed. Check the disk's space and the folder, then run it again.",
        ) from None


def _undo(done: Sequence[Change], drafts: Iterable[Path]) -> None:
    for draft in drafts:
        with suppress(OSError):
            draft.unlink()
    for change in reversed(done):
        if change.before is None:
            change.path.unlink(missing_ok=True)
        else:
            draft = change.path.with_name(f".{change.path.name}.{os.getpid()}")
            _draft(draft, change.path, change.before, change.mode)
            draft.replace(change.path)


def _draft(draft: Path, path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    draft.unlink(missing_ok=True)
    draft.touch(0o600 if old else mode, exist_ok=False)
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old:
        with suppress(PermissionError, AttributeError):  # Only root can, and not on Windows.
            os.chown(draft, old.st_uid, old.st_gid)
        draft.chmod(stat.S_IMODE(old.st_mode))
