"""Which format a file is in, by what it holds."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType

from alaya.documents.decoding import HEAD, decoded, is_garbled
from alaya_cli.readers import values
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record

TRANSCRIPTS = ("claude-code", "codex", "gemini-cli")
WORKSPACE = "workspace"
JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_OF_JSON = ("turns", *TRANSCRIPTS, "chatgpt", "claude-ai", "mem0", "mcp-memory")
_OF_A_COPY = re.compile(r'\[?{[^{}]*"alaya_(workspace|backup|audit)":')
_ENCRYPTED = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")
_LOOKED_AT = 100  # Values. A transcript may begin with bookkeeping of a kind not yet known.


def reader(format: str) -> ModuleType:
    """Imported only now, so that a hook pays for no format but its host's."""
    module = "turnfile" if format == "turns" else format.replace("-", "_")
    return import_module(f"alaya_cli.readers.{module}")


def read(source: Source, format: str) -> Iterator[Record]:
    records: Iterator[Record] = reader(format).read(source)
    return records


def format_of(source: Source) -> str | None:
    if is_database(source):
        return "aelfrice" if reader("aelfrice").recognises(source) else None
    head, ending = source.read(HEAD), source.path.suffix.lower()
    looks_like_json = head.lstrip().startswith(("{", "["))
    is_prose = ending in reader("document").ENDINGS
    # A document may quote a turn, so one is searched for JSON only if it begins with some.
    if (looks_like_json or not is_prose) and (format := of_json(source)):
        return format
    if is_garbled(head):
        return None
    if is_prose or (not ending and not looks_like_json and not head.startswith("#!")):
        return "claude-memory" if reader("claude-memory").recognises(source) else "document"
    return None


def is_a_copy(name: str) -> bool:
    """Whether Alaya wrote it, or it is encrypted. The reader of exports says which it is."""
    path = Path(name).expanduser()
    with suppress(OSError, zlib.error):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(HEAD)
            if head.startswith(b"\x1f\x8b"):
                head = zlib.decompressobj(31).decompress(head, HEAD)
            start = "".join(decoded(head).split())
            return head.startswith(_ENCRYPTED) or bool(_OF_A_COPY.match(start))
    return False


def is_database(source: Source) -> bool:
    return source.head().startswith(b"SQLite format 3\0")


def of_json(source: Source, formats: tuple[str, ...] = _OF_JSON) -> str | None:
    for _, value, _ in islice(values.read(source), _LOOKED_AT):
        for format in formats if isinstance(value, dict) else ():
            if reader(format).recognises(value):
                return format
    return None
