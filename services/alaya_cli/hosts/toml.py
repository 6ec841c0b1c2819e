"""Changing one table of a TOML text. Each result is read back, and must differ in nothing else."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

_HEADER = re.compile(r"^(?=[ \t]*\[\[?[^\[\]\n,]+\]\]?[ \t]*(?:#.*)?\r?$)", re.M)
_TAIL = re.compile(r"(?:^[ \t]*(?:#.*)?\r?(?:\n|\Z))*\Z", re.M)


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
    document: Any = tomlkit.parse(text)
    if old is None:
        document[parent][name] = tomlkit.value(_item(table))
    else:
        _update(document[parent][name], old, table)
    return _checked(document.as_string(), wanted)


def delete_table(text: str, parent: str, name: str) -> str:
    wanted = load(text)
    del wanted[parent][name]
    # To tomlkit, the comments above the next table belong to this one, and would go with it.
    ours = re.compile(rf"""\s*\[\s*["']?{parent}["']?\s*\.\s*["']?{name}["']?\s*[.\]]""")
    kept = ""
    for section in _HEADER.split(text):
        if ours.match(section) and (tail := _TAIL.search(section)):
            kept, section = re.sub(r"(?<=\n)\r?\n\Z", "", kept), tail[0]
            section = section if kept else section.lstrip("\r\n")
        kept += section
    with suppress(ValueError):
        return _checked(kept, wanted)
    document: Any = tomlkit.parse(text)
    del document[parent][name]
    return _checked(document.as_string(), wanted)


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
        raise ValueError("it is laid out in a way that cannot be edited safely")
    return text
