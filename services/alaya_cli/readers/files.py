"""A file to read, on disk or in an archive, as text however it was saved."""

import codecs
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from alaya.encodings import encoding_of
from alaya.errors import Invalid

UNDECODED = "\udfff\0\udfff"  # Stands for bytes that are not text, and occurs in no real file.
NOT_TEXT = "It is not UTF-8 text. Unpack the file, or save it as UTF-8."
_HEAD = 4096

codecs.register_error("alaya.mark", lambda error: (UNDECODED, getattr(error, "end", 0)))


class Source:
    """It can be opened any number of times. `path` only names it, unless `is_on_disk`."""

    def __init__(self, path: Path, size: int, opener: Callable[[], IO[bytes]] | None = None):
        self.path, self.size, self.is_on_disk = path, size, opener is None
        self.open: Callable[[], IO[bytes]] = opener or (lambda: path.open("rb"))
        self.done = 0.0  # About how much of `size` has been read.

    @classmethod
    def at(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                if path.is_file():
                    return cls(path, path.stat().st_size)
                piped = file.read()
        except OSError as error:
            raise Invalid(
                f"Cannot read {path}: {error.strerror}.", hint="Check the path."
            ) from None
        return cls(path, len(piped), lambda: io.BytesIO(piped))

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(_HEAD)

    def text(self) -> IO[str]:
        """With no byte order mark, and every line ending as `\\n`."""
        return io.TextIOWrapper(self.open(), _encoding(self.head()), errors="alaya.mark")

    def read(self, length: int = -1) -> str:
        with self.text() as text:
            return text.read(length).lstrip("\ufeff")


def _encoding(head: bytes) -> str:
    """UTF-16 with no mark and no leading ASCII, as in Chinese, still shows in its line ends."""
    encoding = encoding_of(head[:4])
    if encoding == "utf-8-sig" and b"\0" in head:
        for wide in ("utf-16-le", "utf-16-be"):
            with suppress(UnicodeDecodeError):
                text = codecs.getincrementaldecoder(wide)().decode(head)
                ends = text.count("\n") + text.count("\r")
                if ends and "\0" not in text:
                    return wide
    return encoding
