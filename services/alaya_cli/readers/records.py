"""What every reader yields: turns and memories in the shape of the `import` operation."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from alaya import ids, inbound, limits
from alaya.documents.fitting import masking as masking
from alaya.documents.fitting import pieces
from alaya.documents.fitting import short_id as short_id
from alaya.speech import users_words, without_injected
from alaya_cli.readers import values
from alaya_cli.readers.files import Source

Json = dict[str, Any]
MEMORY_LENGTH = 16_000  # Of the 16,384 characters allowed, since masks can lengthen a text.
_PIECE = limits.TURN_BYTES // 6  # JSON takes up to six bytes for a character.


class Record(NamedTuple):
    """A turn, a memory or a problem."""

    line: int
    turn: Any = None
    memory: Json | None = None
    problem: str | None = None
    masked: frozenset[str] = frozenset()


class Message(NamedTuple):
    id: str
    role: str
    text: str
    time: Any = None


class Malformed(Exception):
    """A record is not in its format's shape. The message says how, and never quotes it."""


def each(
    source: Source, convert: Callable[[int, Json], Iterable[Record] | None]
) -> Iterator[Record]:
    """Converts every object in a file. One that is malformed costs only itself."""
    for line, value, problem in values.read(source):
        yield from [Record(line, problem=problem)] if problem else attempt(line, value, convert)


def attempt(
    line: int, value: Any, convert: Callable[[int, Json], Iterable[Record] | None]
) -> Iterator[Record]:
    try:
        if not isinstance(value, dict):
            raise Malformed("Expected a JSON object.")
        yield from convert(line, value) or ()
    except Malformed as error:
        yield Record(line, problem=str(error))
    except (AttributeError, TypeError):
        yield Record(line, problem="One of its fields is of the wrong type.")


def needed(value: Json, key: str, kind: Any = str) -> Any:
    if not isinstance(value.get(key), kind):
        raise Malformed(f"`{key}` is {'of the wrong type' if key in value else 'missing'}.")
    return value[key]


def texts(content: Any, *kinds: str | None) -> list[str]:
    """A message's content is a string or blocks. With `kinds`, only blocks of those types count."""
    if not isinstance(content, str | list | dict | None):
        raise Malformed("Its content is neither text nor a list.")
    found = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and not block.get("thought"):
            block = block.get("text") if not kinds or block.get("type") in kinds else None
        if isinstance(block, str):
            found.append(block)
    return found


def spoken(role: str, blocks: Iterable[str]) -> str:
    """Hosts put their own text in blocks beside the user's, so each is judged alone."""
    kept = map(users_words if role == "user" else without_injected, blocks)
    return "\n".join(filter(str.strip, kept))


def turns(line: int, host: str, session: object, message: Message) -> Iterator[Record]:
    """None for a blank message, and several for one that is too long to store."""
    text = inbound.clean(message.text)
    fits = len(text) <= _PIECE or size_of(text) <= limits.TURN_BYTES
    shared = {
        "session": short_id(session),
        "speaker": "user" if message.role == "user" else host,
        "role": message.role,
        "time": time_of(message.time),
    }
    for id, piece, masked in _numbered(message.id, text, len(text) if fits else _PIECE):
        yield Record(line, {"id": id, **shared, "text": piece}, masked=masked)


def memories(line: int, source: str, id: object, text: str, **known: Any) -> Iterator[Record]:
    known = inbound.clean({key: value for key, value in known.items() if value not in (None, [])})
    text = inbound.clean(without_injected(text)).strip()
    # With no id of its own, it is known by its words: its position changes when another goes.
    id = id or ids.short(ids.derive(masking(text)[0]))
    for piece_id, piece, masked in _numbered(id, text, MEMORY_LENGTH):
        memory = {"id": piece_id, "source": source, "text": piece, **known}
        yield Record(line, memory=memory, masked=masked)


def _numbered(id: object, text: str, length: int) -> Iterator[tuple[str, str, frozenset[str]]]:
    text, masked = masking(text) if len(text) > length else (text, frozenset())
    for number, piece in enumerate(filter(str.strip, pieces(text, length)), 1):
        yield short_id(id) + f"#{number}" * (number > 1), piece, masked


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode())


def time_of(value: Any) -> str | None:
    """From ISO 8601, or seconds or milliseconds since 1970. A bad time does not cost the words."""
    try:
        if isinstance(value, str) and not value.replace(".", "").isdigit():
            time = datetime.fromisoformat(value.strip().upper())
        else:
            seconds = float(value)
            time = datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (OSError, OverflowError, TypeError, ValueError):
        return None
    return time.isoformat() if 1971 < time.year <= 9000 else None


def has_passed(value: Any) -> bool:
    time = time_of(value)
    return time is not None and time < datetime.now(UTC).isoformat()
