"""Reading bytes as text, however it was saved."""

import codecs
import io
from contextlib import suppress
from typing import IO

from alaya.encodings import encoding_of

UNDECODED = "\udfff\0\udfff"  # Stands for bytes that are not text, and occurs in no real file.
NOT_TEXT = "It is not UTF-8 text. Unpack the file, or save it as UTF-8."
HEAD = 4096  # What a file is judged by.
_GARBLED = 0.1  # The share of a text that may be undecodable, as accents in an old encoding are.

codecs.register_error("alaya.mark", lambda error: (UNDECODED, getattr(error, "end", 0)))


def as_text(file: IO[bytes], head: bytes) -> IO[str]:
    """With no byte order mark, and every line ending as `\\n`."""
    return io.TextIOWrapper(file, _encoding(head), errors="alaya.mark")


def decoded(data: bytes) -> str:
    return as_text(io.BytesIO(data), data[:HEAD]).read().lstrip("\ufeff")


def is_garbled(head: str) -> bool:
    head = head.rstrip("\0").replace(UNDECODED, "\0")
    return sum(char < "\t" for char in head) > 1 + _GARBLED * len(head)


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
