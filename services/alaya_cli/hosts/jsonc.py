"""Changing one value in a JSON text, which may have comments, and no other character.

Comments are overwritten with spaces in a copy, so the standard parser finds where each value lies.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from alaya_cli.hosts.table import Dialect

Route = Sequence[str | int]

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_COMMENTS = re.compile(f"{STRING}|({COMMENT})")
_TRAILING = re.compile(rf"{STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int  # Of its key, if it has one.
    value: int
    end: int
    comma: int | None


def load(text: str, dialect: Dialect = "jsonc") -> Any:
    """Raises ValueError, with a line and column. A text that holds no value is an empty object."""
    if dialect != "json":
        text = _blank(_COMMENTS, text)
    if dialect == "jsonc":
        text = _blank(_TRAILING, text)
    return json.loads(text) if text.strip() else {}


def put(text: str, route: Route, value: Any) -> str:
    """Set a value, making any objects on the way. An index past a list's end appends."""
    if not _blank(_COMMENTS, text).strip():
        text += ("\n" if text and not text.endswith("\n") else "") + "{}\n"
    for depth, key in enumerate(route):
        opener, closer, items = _container(text, route[:depth])
        item = _last(items, key)
        if item is None:
            for inner in reversed(route[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _append(text, opener, closer, items, key, value)
    assert item is not None
    old = text[item.value : item.end]
    if load(old) == value:
        return text
    indent = _indent(text, item.start) if "\n" in old else None
    return text[: item.value] + _render(value, indent, _unit(text)) + text[item.end :]


def delete(text: str, route: Route) -> str:
    """The inverse of adding it. Comments beside it stay."""
    opener, closer, items = _container(text, route[:-1])
    item = _last(items, route[-1])
    if item is None:
        return text
    comma = item.comma if item.comma is not None or len(items) == 1 else items[-2].comma
    if comma is not None:
        text = f"{text[:comma]}\0{text[comma + 1 :]}"  # Marked, so that no offset moves yet.
    before, after = text[opener + 1 : item.start], text[item.end : closer]
    if re.match(r"\0?[ \t]*\r?\n", after):
        before = re.sub(r"(\r?\n)?[ \t]*\Z", "", before)
    elif item != items[-1]:
        after = re.sub(r"^\0[ \t]*", "", after)
    elif _blank(_COMMENTS, f"{before.rstrip()}x").endswith("x"):  # No line comment needs its end.
        before = before.rstrip()
    inside = (before + after).replace("\0", "")
    return text[: opener + 1] + (inside if inside.strip() else "") + text[closer:]


def is_bare(text: str, route: Route) -> bool:
    """Whether this object or list holds nothing, not even a comment."""
    opener, closer, _ = _container(text, route)
    return not text[opener + 1 : closer].strip()


@lru_cache(maxsize=4)
def _is_plain_json(text: str) -> bool:
    """Claude Code's file can run to megabytes, which the parser reads far faster than a pattern."""
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _blank(pattern: re.Pattern[str], text: str) -> str:
    if _is_plain_json(text):
        return text
    return pattern.sub(
        lambda match: re.sub(r"[^\n]", " ", match[1]) if match[1] else match[0], text
    )


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _last(items: list[_Item], key: str | int) -> _Item | None:
    """Of repeated keys, parsers keep the last."""
    return next((item for item in reversed(items) if item.key == key), None)


def _container(text: str, route: Route) -> tuple[int, int, list[_Item]]:
    """Where its brackets are, and what lies between them."""
    plain = _blank(_COMMENTS, text)
    strict = _blank(_TRAILING, plain)
    opener = _skip(plain, 0)
    for key in (*route, None):
        items: list[_Item] = []
        at = _skip(plain, opener + 1)
        while plain[at] not in "]}":
            name, value = len(items), at
            if plain[opener] == "{":
                name, end = _DECODER.raw_decode(strict, at)
                value = _skip(plain, _skip(plain, end) + 1)
            end = _DECODER.raw_decode(strict, value)[1]
            following = _skip(plain, end)
            comma = following if plain[following] == "," else None
            items.append(_Item(name, at, value, end, comma))
            at = following if comma is None else _skip(plain, comma + 1)
        if key is not None:
            item = _last(items, key)
            assert item is not None
            opener = item.value
    return opener, at, items


def _append(
    text: str, opener: int, closer: int, items: list[_Item], key: str | int, value: Any
) -> str:
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    at, unit = len(text[:closer].rstrip()), _unit(text)
    outer = _indent(text, opener)
    spread = "\n" in text[opener:closer] or (
        not items and ("\n" in text.strip() or opener == _skip(text, 0))
    )
    if spread:
        starts_line = items and "\n" in text[opener : items[-1].start]
        indent = _indent(text, items[-1].start) if starts_line else outer + unit
        added = f"\n{indent}{label}{_render(value, indent, unit)}"
    else:
        added = (" " if items else "") + label + _render(value, None, unit)
    if not items:
        ending = f"\n{outer}" if spread and "\n" not in text[at:closer] else text[at:closer]
        return text[:at] + added + ending + text[closer:]
    if items[-1].comma is not None:
        return f"{text[:at]}{added},{text[at:]}"
    end = items[-1].end
    return f"{text[:end]},{text[end:at]}{added}{text[at:]}"


def _render(value: Any, indent: str | None, unit: str) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", f"\n{indent}")


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.M)
    return first[1] if first else "  "
