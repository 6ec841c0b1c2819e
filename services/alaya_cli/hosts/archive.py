"""The end of a home: an encrypted copy of it, and its deletion."""

import io
import shutil
import tarfile
from collections.abc import Iterator
from fnmatch import fnmatch
from hashlib import file_digest
from pathlib import Path

from pyrage import passphrase as age

from alaya.errors import Invalid, Refused, Unavailable
from alaya_cli import newfiles
from alaya_cli.home import CONTENTS, Home

_SIGNS = (
    "owner.token",
    "login.token",
    "nats.password",
    "hosts/attached.json",
    "agent*.token",
    "spool/lock",
)
_REMADE = ("postgres", "run", "logs")  # `alaya up` makes these again, from the log.


def check_purge(home: Home, cache: Path) -> None:
    if not home.path.exists():
        return
    _check_is_home(home)
    for link in home.path.iterdir():
        if link.is_symlink() and link.is_dir() and link != cache:
            raise Refused(
                f"{link} is a link, and a purge would leave what lies behind it.",
                hint="Nothing was changed. Move that folder back into the home, or delete it.",
            )
    foreign = [
        path.name
        for path in sorted(home.path.iterdir())
        if path != cache and not any(_is_called(path.name, pattern) for pattern in CONTENTS)
    ]
    if foreign:
        more = f" and {len(foreign) - 5} more" if len(foreign) > 5 else ""
        raise Refused(
            f"{home.path} holds what Alaya did not put there: {', '.join(foreign[:5])}{more}.",
            hint="Nothing was changed. Move that out, and run this again.",
        )


def _check_is_home(home: Home) -> None:
    if not any(any(home.path.glob(sign)) for sign in _SIGNS):
        raise Refused(
            f"{home.path} is not an Alaya home, so nothing was changed.", hint="Check ALAYA_HOME."
        )


def _is_called(name: str, pattern: str) -> bool:
    return fnmatch(name, pattern) or fnmatch(name, f".{pattern}.[0-9]*")  # A write cut short.


def purge(home: Home) -> None:
    shutil.rmtree(home.path)


def check_target(home: Home, target: Path) -> None:
    _check_is_home(home)
    if target.is_relative_to(home.path):
        hint = "Nothing was changed. Name another archive."
        raise Invalid(f"{target} is inside the home.", hint=hint)
    newfiles.check(target)


def write(home: Home, cache: Path, target: Path, passphrase: str) -> int:
    """A gzipped tar, encrypted by age. Returns the number of files, once each was read back."""
    skipped = {cache, *(home.path / name for name in _REMADE)}
    paths = list(_walk(home.path, skipped))
    plain = io.BytesIO()  # Never on disk.
    with tarfile.open(fileobj=plain, mode="w:gz", compresslevel=6, dereference=True) as tar:
        for path in paths:
            tar.add(path, path.relative_to(home.path).as_posix(), recursive=False)
    newfiles.write(target, [age.encrypt(plain.getvalue(), passphrase)])
    plain.close()

    stored: dict[Path, bytes] = {}
    with tarfile.open(fileobj=io.BytesIO(age.decrypt(target.read_bytes(), passphrase))) as tar:
        for member in tar:
            if isinstance(content := tar.extractfile(member), io.BufferedIOBase):
                stored[home.path / member.name] = file_digest(content, "sha256").digest()
    if stored != {path: _digest(path) for path in _walk(home.path, skipped) if path.is_file()}:
        target.unlink()
        raise Unavailable(
            "The archive did not match the home when it was read back, so the home was kept.",
            hint="Close the agents that may be writing to it, and run this again.",
        )
    return len(stored)


def _walk(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """Through links, since the log may have been moved to another disk."""
    for path in sorted(set(folder.iterdir()) - skipped):
        if path.is_file() or path.is_dir():
            yield path
        if path.is_dir():
            yield from _walk(path, skipped)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()
