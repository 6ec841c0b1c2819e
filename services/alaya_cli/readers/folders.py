"""The files that a path stands for: itself, or those in a folder or a zip."""

import io
import lzma
import os
import re
import shutil
import subprocess
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from alaya import limits
from alaya.errors import Invalid
from alaya_cli import git
from alaya_cli.readers.detection import JSON_ENDINGS
from alaya_cli.readers.document import ENDINGS
from alaya_cli.readers.files import Source, whole

# What reading a damaged, encrypted or vanished file can raise.
_OF_ZIPS = (ValueError, OverflowError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
FAULTS = (OSError, EOFError, RuntimeError, *_OF_ZIPS)
_READ = (*ENDINGS, *JSON_ENDINGS, ".jsonl.zst", ".db", ".sqlite", ".sqlite3")
# Made by tools, written by others, or made up for tests: none of it is what a team knows.
_NOT_OURS = re.compile(
    r"\..*|__\w+__|node_modules|vendor|third[_-]party|site-packages|venv|build|dist|target"
    r"|.*fixtures?|test[_-]?data|snapshots|golden|subagents|tool-results|.*\.(egg|dist)-info",
    re.IGNORECASE,
)
_NOT_PROSE = re.compile(
    r"\..*|(licen[cs]e|copying|notice)([.-].*)?|(requirements|constraints).*\.txt"
    r"|(cmakelists|robots)\.txt",
    re.IGNORECASE,
)


def is_zip(source: Source) -> bool:
    return source.head().startswith((b"PK\3\4", b"PK\5\6"))


def in_folder(folder: Path) -> Iterator[Source]:
    """Links are not followed, since one in a cloned repository can point at anything."""
    for parent, names in walk(folder):
        for path in (parent / name for name in names if _is_worth_a_look(name)):
            if path.is_file() and not path.is_symlink():
                yield file(path)


def walk(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder and its files' names, in order, less what Git ignores."""
    listed = git.text(
        folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    ignored = {folder / name for name in listed.split("\0") if name}
    for name, folders, files in os.walk(folder):
        parent = Path(name)
        is_claudes = parent.name == "projects"  # Its folders are named after any path at all.
        kept = (one for one in folders if is_claudes or not _NOT_OURS.fullmatch(one))
        folders[:] = sorted(one for one in kept if parent / one not in ignored)
        yield parent, sorted(one for one in files if parent / one not in ignored)


def in_zip(source: Source) -> list[Source]:
    """Read in place, so nothing is written wherever a name in it points."""
    try:
        archive = zipfile.ZipFile(source.path if source.is_on_disk else source.open())
    except FAULTS:
        raise Invalid(
            f"{source.path} is a zip that is damaged or cut short.", hint="Download it again."
        ) from None
    found = []
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        *parents, name = PurePosixPath("/", member.filename).parts
        if _is_worth_a_look(name) and not any(map(_NOT_OURS.fullmatch, parents)):
            path = source.path.joinpath(*parents[1:], name)
            found.append(Source(path, member.file_size, partial(_member, archive, member)))
    return found


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1 or member.file_size > limits.UNPACKED_BYTES:
        raise OSError(0, "it is encrypted or very large, so unpack the zip first")
    return archive.open(member)


def file(path: Path) -> Source:
    """Codex compresses its older transcripts."""
    size = path.stat().st_size
    if path.suffix == ".zst":
        return Source(path.with_suffix(""), size, lambda: io.BytesIO(_decompressed(path)))
    return Source(path, size)


@lru_cache(maxsize=1)
def _decompressed(path: Path) -> bytes:
    if not shutil.which("zstd"):
        raise OSError(0, "it is compressed, and the `zstd` command is not installed")
    command = ["zstd", "-dcq", "--", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as zstd:
        assert zstd.stdout
        data = whole(zstd.stdout)
    if zstd.returncode:
        raise OSError(0, "it is compressed, and damaged")
    return data


def _is_worth_a_look(name: str) -> bool:
    return name.lower().endswith(_READ) and not _NOT_PROSE.fullmatch(name)
