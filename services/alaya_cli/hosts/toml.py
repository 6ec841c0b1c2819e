"""Changing one table of a TOML text. Each result is read back, and must differ in nothing else."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

import tomlkit

_HEADER = re.compile(r"^(?=[ \t]*\[\[?[^\[\]\n,]+\]\]?[ \t]*(?:#.*)?\r?$)", re.M)
_TAIL = re.compile(r"(?:^[ \t]*(?:#.*)?\r?(?:\n|\Z))*\Z", re.M)
_UNSAFE = "it is laid out in a way that cannot be edited safely"


def load(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def put_keys(text: str, values: Mapping[str, Any]) -> str:
    """At the top level."""
    if not (changed := {key: one for key, one in values.items() if load(text).get(key) != one}):
        return text
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    document.update(changed)
    return _checked(document.as_string(), load(text) | changed)


def put_table(text: str, parent: str, name: str, table: Mapping[str, Any]) -> str:
    wanted = load(text)
    old = wanted.setdefault(parent, {}).get(name)
    if old == table:
        return text
    wanted[parent][name] = table
    if old is None:
        # At the end, where it parts no table from its comment. An inline parent forbids that.
        lines = (f"{tomlkit.key(key).as_string()} = {_item(one)}\n" for key, one in table.items())
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        with suppress(ValueError):
            return _checked(f"{text}{gap}[{parent}.{name}]\n{''.join(lines)}", wanted)
    for start, end in [*_spans(text, parent, name)[:1], (0, len(text))]:
        with suppress(ValueError, KeyError):
            document: Any = tomlkit.parse(text[start:end])
            if old is None:
                document[parent][name] = tomlkit.value(_item(table))
            else:
                _update(document[parent][name], old, table)
            return _checked(text[:start] + document.as_string() + text[end:], wanted)
    raise ValueError(_UNSAFE)


def delete_table(text: str, parent: str, name: str) -> str:
    wanted, kept = load(text), text
    del wanted[parent][name]
    for start, end in reversed(_spans(text, parent, name)):
        before = re.sub(r"(?<=\n)\r?\n\Z", "", kept[:start])
        kept = before + (kept[end:] if before else kept[end:].lstrip("\r\n"))
    with suppress(ValueError):
        return _checked(kept, wanted)
    document: Any = tomlkit.parse(text)
    del document[parent][name]
    return _checked(document.as_string(), wanted)


def _spans(text: str, parent: str, name: str) -> list[tuple[int, int]]:
    """Where the table and those within it lie, without the comments that follow.

    Those are about the next table, though tomlkit would move or delete them with this one.
    """
    ours = re.compile(rf"""\s*\[\s*["']?{parent}["']?\s*\.\s*["']?{name}["']?\s*[.\]]""")
    spans, start = [], 0
    for is_ours, sections in groupby(_HEADER.split(text), lambda one: bool(ours.match(one))):
        run = "".join(sections)
        if is_ours and (tail := _TAIL.search(run)):
            spans.append((start, start + tail.start()))
        start += len(run)
    return spans


def _update(table: Any, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif old.get(key) != value:
            table[key] = tomlkit.value(_item(value))


def _item(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{tomlkit.key(key).as_string()} = {_item(one)}" for key, one in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return str(tomlkit.item(value).as_string())


def _checked(text: str, wanted: Mapping[str, Any]) -> str:
    def contents(values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value != {}}

    if contents(load(text)) != contents(wanted):
        raise ValueError(_UNSAFE)
    return text
