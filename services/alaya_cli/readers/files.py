"""A file to read, on disk or in an archive, as text however it was saved."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import IO

from alaya import limits
from alaya.documents.decoding import HEAD, as_text
from alaya.errors import Invalid

_CHUNK = 1 << 20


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
                piped = whole(file)
        except OSError as error:
            raise Invalid(
                f"Cannot read {path}: {error.strerror}.", hint="Check the path."
            ) from None
        return cls(path, len(piped), lambda: io.BytesIO(piped))

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD)

    def text(self) -> IO[str]:
        return as_text(self.open(), self.head())

    def read(self, length: int = -1) -> str:
        if length < 0:
            _check_size(self.size)
        with self.text() as text:
            return text.read(length).lstrip("\ufeff")


def whole(stream: IO[bytes]) -> bytes:
    """All of a stream that may have no end."""
    data = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        _check_size(data.tell() + len(chunk))
        data.write(chunk)
    return data.getvalue()


def _check_size(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise OSError(0, f"it is over {limits.UNPACKED_BYTES:,} bytes, so split it first")
