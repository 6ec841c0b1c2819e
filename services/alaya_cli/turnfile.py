"""Reading a file of turns, however it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alaya import inbound
from alaya.encodings import encoding_of
from alaya.errors import Invalid

FORMAT_HINT = 'Each line must be one JSON object: {"id", "session", "speaker", "text"}.'
_UNDECODED = "\udfff\0\udfff"  # Stands for bytes that are not text, and occurs in no real file.
_BLANK = re.compile("[\\s\ufeff\x1a\0]*")

codecs.register_error("alaya.mark", lambda error: (_UNDECODED, getattr(error, "end", 0)))


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    size: int
    turn: Any = None
    problem: str | None = None


def read(path: Path) -> Iterator[Line]:
    """A line that cannot be read comes with its problem, and costs no other line."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.", hint="Check the path.") from None
    with file:
        text = io.TextIOWrapper(file, encoding_of(file.peek(4)[:4]), errors="alaya.mark")
        for number, line in enumerate(text, 1):
            if not _BLANK.fullmatch(line):
                yield _parsed(number, line.strip().lstrip("\ufeff"))


def _parsed(number: int, line: str) -> Line:
    if _UNDECODED in line:
        return Line(
            number, 0, problem="It is not UTF-8 text. Unpack the file, or save it as UTF-8."
        )
    if line.startswith("["):
        return Line(
            number, 0, problem="It starts a JSON array. `jq -c '.[]'` turns one into lines."
        )
    try:
        turn = inbound.clean(inbound.parse(line, "It"))
    except Invalid as error:
        return Line(number, 0, problem=error.message)
    return Line(number, len(line.encode(errors="replace")), turn)
