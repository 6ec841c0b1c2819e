"""Adding our entries to a host's settings, and taking them out: texts in, texts out.

Each function raises ValueError, in words that quote nothing, for a text that it cannot edit.
`original` is the text from before the first attach, which says what was already there.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from alaya_cli.hosts import entries, jsonc, toml
from alaya_cli.hosts.entries import NAME
from alaya_cli.hosts.jsonc import Route
from alaya_cli.hosts.table import Hooks, Host


class Taken(ValueError):
    """The name is in use by an entry that attach did not write."""


def server_in(host: Host, text: str) -> Any:
    return _object(_load(host, text, is_toml=_is_toml(host)), host.servers_key).get(NAME)


def add_server(host: Host, text: str, entry: Mapping[str, Any], *, replace: bool = False) -> str:
    old, route = server_in(host, text), (host.servers_key, NAME)
    if is_ours := entries.is_our_server(old):
        entry = entries.updated(host, old, entry)
    elif old is not None and not replace:
        raise Taken(f"it has a server called {NAME} that `alaya attach` did not write")
    if _is_toml(host):
        if old is not None and not is_ours:
            text = toml.delete_table(text, *route)
        return toml.put_table(text, *route, entry)
    return _update(text, route, old, entry) if is_ours else jsonc.put(text, route, entry)


def remove_server(host: Host, text: str, original: str) -> str:
    route = (host.servers_key, NAME)
    if not entries.is_our_server(server_in(host, text)):
        return text
    replaced = server_in(host, original)
    if _is_toml(host):
        text = toml.delete_table(text, *route)
        return text if replaced is None else toml.put_table(text, *route, replaced)
    return _remove(text, route, original) if replaced is None else jsonc.put(text, route, replaced)


def hooks_in(host: Host, text: str) -> list[str]:
    """The commands of our hooks."""
    return [handler["command"] for _, handler in _handlers(host, text)]


def add_hooks(host: Host, hooks: Hooks, text: str, command: str, original: str = "") -> str:
    seen, extra = set(), []
    for route, _ in _handlers(host, text):
        if route[1] in seen or route[1] not in hooks.events:
            extra.append(route)
        seen.add(route[1])
    for route in reversed(extra):
        text = _remove(text, route, original)
    for key, value in hooks.header.items():
        if key not in jsonc.load(text):
            text = jsonc.put(text, (key,), value)
    ours = {route[1]: (route, old) for route, old in _handlers(host, text)}
    for event in hooks.events:
        entry, present = entries.handler(hooks, event, command), jsonc.load(text).get("hooks", {})
        matcher = {"matcher": hooks.matchers[event]} if event in hooks.matchers else {}
        if event in ours:
            route, old = ours[event]
            text = _update(text, route, old, old | entry)
            if matcher and len(present[event][route[2]].get("hooks", ())) == 1:
                text = jsonc.put(text, (*route[:3], "matcher"), matcher["matcher"])
        elif isinstance(listed := present.get(event, []), list):
            entry = {**matcher, "hooks": [entry]} if hooks.layout == "grouped" else entry
            text = jsonc.put(text, ("hooks", event, len(listed)), entry)
        else:
            raise ValueError(f"hooks.{event} is not a list")
    return text


def remove_hooks(host: Host, text: str, original: str) -> str:
    routes = [route for route, _ in _handlers(host, text)]
    for route in reversed(routes):
        text = _remove(text, route, original)
    if routes and host.hooks and "hooks" not in jsonc.load(text):
        for key in host.hooks.header.keys() - jsonc.load(original).keys():
            text = jsonc.delete(text, (key,))
    return text


def _is_toml(host: Host) -> bool:
    return (host.user.server or "").endswith(".toml")


def _load(host: Host, text: str, *, is_toml: bool = False) -> dict[str, Any]:
    try:
        values = toml.load(text) if is_toml else jsonc.load(text, host.dialect)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"it is not valid JSON ({error.msg}: {where})") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid {'TOML' if is_toml else 'JSON'} ({error})") from None
    if not isinstance(values, dict):
        raise ValueError("it does not hold a JSON object")
    return values


def _object(values: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(inner := values.get(key, {}), dict):
        raise ValueError(f"{key} does not map names to entries")
    return inner


def _handlers(host: Host, text: str) -> Iterator[tuple[Route, dict[str, Any]]]:
    """Ours, in the order of the text, whether or not they are in groups."""

    def within(route: Route, listed: Any) -> Iterator[tuple[Route, dict[str, Any]]]:
        for index, entry in enumerate(listed if isinstance(listed, list) else ()):
            if isinstance(entry, dict) and entries.hook_programs(entry.get("command")):
                yield (*route, index), entry
            elif isinstance(entry, dict):
                yield from within((*route, index, "hooks"), entry.get("hooks"))

    for event, listed in _object(_load(host, text), "hooks").items():
        yield from within(("hooks", event), listed)


def _update(text: str, route: Route, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    """Key by key, so that comments inside the entry stay."""
    for key in old.keys() - new.keys():
        text = jsonc.delete(text, (*route, key))
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            text = _update(text, (*route, key), old[key], value)
        elif old.get(key) != value:
            text = jsonc.put(text, (*route, key), value)
    return text


def _remove(text: str, route: Route, original: str) -> str:
    """And whatever was made only to hold it."""
    text, route = jsonc.delete(text, route), route[:-1]
    if len(route) == 4 and jsonc.is_bare(text, route):  # A group with no handler left.
        text, route = jsonc.delete(text, route[:3]), route[:2]
    while 0 < len(route) < 3 and jsonc.is_bare(text, route) and not _has(original, route):
        text, route = jsonc.delete(text, route), route[:-1]
    return text


def _has(text: str, route: Route) -> bool:
    value = jsonc.load(text)
    for key in route:
        if not isinstance(value, dict) or key not in value:
            return False
        value = value[key]
    return True
