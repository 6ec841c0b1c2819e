"""The JSON values in a file: one a line, in an array, or indented. A bad one costs no other."""

import json
import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from alaya import inbound
from alaya.documents.decoding import NOT_TEXT, UNDECODED
from alaya.errors import Invalid
from alaya_cli.readers.files import Source

_BLANK = re.compile("[\\s\ufeff\x1a\0]*")
_BETWEEN = re.compile("[\\s\ufeff\x1a\0\\[\\],]*")
_ARRAY = re.compile(r"\[\s*(?:[{\]]|null|$)")
_START = re.compile(r"^[ \t\ufeff]*[{\[]", re.MULTILINE)
_PLAIN_VALUE = r'\s*:\s*(?:"(?>(?:[^"\\]++|\\.)*)"|[\w.+-]+)\s*,\s*'
_KEYS = re.compile(rf'\{{\s*("\w+")(?:{_PLAIN_VALUE}("\w+"))?')
_INNER_LIST = re.compile(r'"(messages|results|memories)"\s*:\s*\[')
_LEADING = 10  # Lines, which show how a file is laid out.
_HEADER = 4096  # Characters, within which a wrapping object's list begins.
_FAULTS = 200  # Each costs a pass over the text, so the rest of a file with more is given up.
_decode = json.JSONDecoder().raw_decode


class Value(NamedTuple):
    line: int
    value: Any = None
    problem: str | None = None


def read(source: Source) -> Iterator[Value]:
    source.done = 0
    return lines(source) if _is_lines(source) else _whole(source)


def lines(source: Source) -> Iterator[Value]:
    with source.text() as text:
        for number, line in enumerate(text, 1):
            source.done += len(line)
            if not _BLANK.fullmatch(line):
                yield _parsed(number, line.strip().lstrip("\ufeff"))


def _parsed(number: int, line: str) -> Value:
    if UNDECODED in line:
        return Value(number, problem=NOT_TEXT)
    try:
        return Value(number, inbound.parse(line, "It"))
    except Invalid as error:
        return Value(number, problem=error.message)


def _is_lines(source: Source) -> bool:
    with source.text() as text:
        filled = (line.lstrip("\ufeff") for line in text if not _BLANK.fullmatch(line))
        leading = list(islice(filled, _LEADING))
    first, *rest = [*dropwhile(lambda line: not _START.match(line), leading)] or [""]
    first = first.strip()
    if first == "{" or _ARRAY.match(first):
        return False
    if not first.startswith("{") or any(line.startswith("{") for line in rest):
        return True
    return not _parsed(1, first).problem


def _whole(source: Source) -> Iterator[Value]:
    text = source.read()
    begun = _START.search(text)
    start, line, counted = begun.start() if begun else 0, 1, 0
    if not _BLANK.fullmatch(text, 0, start):
        yield Value(1, problem="It is not JSON.")
    for position, value, problem in _values(text, start):
        line, counted = line + text.count("\n", counted, position), max(position, counted)
        source.done = source.size * position / len(text)
        yield Value(line, value, problem)


def _values(text: str, start: int) -> Iterator[tuple[int, Any, str | None]]:
    """After a fault, it goes on from the next object that begins as the first one does."""
    position = _skip(text, start)
    sibling = _sibling(text, position)
    may_be_wrapper, faults = "[" not in text[start:position], 0
    while position < len(text):
        try:
            value, end = _decode(text, position)
        except (ValueError, RecursionError) as error:
            if may_be_wrapper and (rescued := _unwrapped(text, position)):
                yield from rescued
                return
            if (faults := faults + 1) > _FAULTS:
                yield position, None, "Too much is not valid JSON, so the rest was not read."
                return
            yield position, None, _fault(text, error)
            found = sibling.search(text, position + 1)
            end = found.start() if found else len(text)
        else:
            yield position, value, None
        position, may_be_wrapper = _skip(text, end), False


def _sibling(text: str, position: int) -> re.Pattern[str]:
    """By two keys where it can, since the objects inside one often share its first."""
    begins = _KEYS.match(text, position)
    first, second = begins.groups("") if begins else ("", "")
    then = f"{_PLAIN_VALUE}{re.escape(second)}" if second else ""
    return re.compile(rf"\{{\s*{re.escape(first)}{then}")


def _unwrapped(text: str, position: int) -> list[tuple[int, Any, str | None]]:
    """What can be saved of a broken object whose bulk is one list."""
    if not (inner := _INNER_LIST.search(text, position, position + _HEADER)):
        return []
    try:
        wrapper = json.loads(text[position : inner.end()] + "]}")
    except (ValueError, RecursionError):
        return []
    found = list(_values(text.rstrip().removesuffix("}") + " ", inner.end() - 1))
    wrapper[inner[1]] = [value for _, value, _ in found if isinstance(value, dict)]
    return [(position, wrapper, None), *(one for one in found if one[2])]


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _fault(text: str, error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "It is nested too deeply, or has a number that is too long."
    if UNDECODED in text[max(error.pos - 2, 0) : error.pos + 3]:
        return NOT_TEXT
    place = f"line {error.lineno}, character {error.colno}"
    return f"It is not valid JSON: {error.msg.removesuffix(' at')} at {place}."
