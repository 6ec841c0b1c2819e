"""What both files share: JSON Lines, with a heading first and a checksum last."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from pydantic_core import from_json, to_json

from alaya import __version__
from alaya.encodings import encoding_of
from alaya.errors import Invalid

Json = dict[str, Any]
Progress = Callable[[float, float], None]

_LONGEST = 64_000_000  # Characters in a line: several times the largest entry, with its escapes.


@dataclass(frozen=True)
class Kind:
    key: str  # In the heading, where it holds the format's version.
    format: int
    called: str
    use: str


BACKUP = Kind("alaya_backup", 1, "a backup", "`alaya restore` takes it.")
WORKSPACE = Kind("alaya_workspace", 1, "an export of a workspace", "`alaya import` takes it.")
_AUDIT = Kind("alaya_audit", 1, "an audit export", "It holds no words: give it as --audit.")


@dataclass(frozen=True)
class File:
    """It can be read any number of times, and gives its bytes decrypted and unpacked."""

    name: str
    open: Callable[[], AbstractContextManager["io.BufferedReader"]]


def damaged(file: File, why: str) -> Invalid:
    return Invalid(
        f"{file.name} is damaged: {why}.",
        hint="Copy the file again, or use another.",
        code="FILE_DAMAGED",
    )


def written(kind: Kind, heading: Json, body: Iterable[Json]) -> Iterator[bytes]:
    time = datetime.now(UTC).isoformat(timespec="seconds")
    first = to_json({kind.key: kind.format, "alaya": __version__, "time": time, **heading}) + b"\n"
    checksum = sha256(first)
    yield first
    for value in body:
        checksum.update(line := to_json(value) + b"\n")
        yield line
    yield to_json({"sha256": checksum.hexdigest()}) + b"\n"


def read(file: File, kind: Kind) -> Generator[tuple[int, Json]]:
    """Each line with its number, from the heading on. Only its end shows that a file is whole."""
    with file.open() as raw:
        text = io.TextIOWrapper(raw, encoding_of(raw.peek(4)[:4]), errors="replace")
        numbered = enumerate(iter(lambda: text.readline(_LONGEST), ""), 1)
        lines = ((number, line.strip().encode()) for number, line in numbered if not line.isspace())
        number, line = next(lines, (0, b""))
        checksum = sha256(line + b"\n")
        yield number, _heading(file, kind, line)
        for number, line in lines:
            if (value := _parsed(line)) is None:
                raise damaged(file, f"line {number:,} is cut short, or is not a JSON object")
            if "sha256" not in value:
                checksum.update(line + b"\n")
                yield number, value
            elif value["sha256"] != checksum.hexdigest():
                raise damaged(file, "it does not match its checksum, so it was changed")
            elif next(lines, None):
                raise damaged(file, f"it goes on after its checksum, in line {number:,}")
            else:
                return
    raise damaged(file, f"it is cut short after line {number:,}")


def _parsed(line: bytes) -> Json | None:
    try:
        value = from_json(line, allow_inf_nan=False)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _heading(file: File, kind: Kind, line: bytes) -> Json:
    found = _parsed(line) or {}
    if isinstance(format := found.get(kind.key), int) and format > 0:
        if format > kind.format:
            raise Invalid(
                f"A newer Alaya wrote {file.name}, in format {format}.",
                hint="Upgrade Alaya to read it.",
                code="FILE_TOO_NEW",
            )
        return found
    for other in (BACKUP, WORKSPACE, _AUDIT):
        if other is not kind and other.key in found:
            raise Invalid(f"{file.name} is {other.called}, not {kind.called}.", hint=other.use)
    why = "its first line is not the heading of one" if line else "it is empty"
    raise Invalid(f"{file.name} is not {kind.called}: {why}.", hint="Check the path.")
