"""What mem0's `get_all` returns."""

from collections.abc import Iterator

from alaya_cli.readers.files import Source
from alaya_cli.readers.records import (
    Json,
    Record,
    attempt,
    each,
    has_passed,
    memories,
    needed,
    time_of,
)

_TAGS, _TAG_LENGTH = 20, 200


def recognises(value: Json) -> bool:
    if value.get("results") == []:
        return value.keys() <= {"results", "relations", "count", "next", "previous"}
    return any(isinstance(one, dict) and isinstance(one.get("memory"), str) for one in _all(value))


def read(source: Source) -> Iterator[Record]:
    return each(source, _page)


def _all(value: Json) -> list[object]:
    lists = (value[key] for key in ("results", "memories") if isinstance(value.get(key), list))
    return next(lists, [value])


def _page(line: int, value: Json) -> Iterator[Record]:
    for one in _all(value):
        yield from attempt(line, one, _memory)


def _memory(line: int, one: Json) -> Iterator[Record]:
    text = needed(one, "memory")
    if not has_passed(one.get("expiration_date")):
        categories = one["categories"] if isinstance(one.get("categories"), list) else []
        tags = [tag[:_TAG_LENGTH] for tag in categories if isinstance(tag, str) and tag.strip()]
        time = time_of(one.get("updated_at") or one.get("created_at"))
        yield from memories(line, "mem0", one.get("id"), text, time=time, tags=tags[:_TAGS])
