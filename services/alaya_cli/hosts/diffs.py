"""A plan as a unified diff. Settings hold other servers' keys, so only our own values show."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import Any

from alaya_cli.hosts import entries, files, jsonc, merging, parts
from alaya_cli.hosts.files import Change
from alaya_cli.hosts.plans import Plan

_TOKENS = re.compile(
    rf'(?s:""".*?"""|\'\'\'.*?\'\'\')|(?P<string>{jsonc.STRING})(?P<key>\s*:)?'
    rf"|'[^'\n]*'|{jsonc.COMMENT}|#[^\n]*|(?<![\w-])\d{{6,}}"
)
_HIDDEN = "…"


def of(plan: Plan, settings: Mapping[str, Any]) -> str:
    """Settings first, since the commands are long."""
    changes = sorted(plan.changes, key=lambda one: not _holds_settings(plan, one))
    return "".join(f"{line}\n" for one in changes for line in _lines(plan, one, settings))


def _holds_settings(plan: Plan, change: Change) -> bool:
    users = plan.users(change.path)
    return not users or any(part.kind in ("server", "hooks") for _, part in users)


def _lines(plan: Plan, change: Change, settings: Mapping[str, Any]) -> Iterator[str]:
    texts = [files.decode(change.before), files.decode(change.after)]
    shown = [text.split("\n") for text in texts]
    users = plan.users(change.path)
    if _holds_settings(plan, change):
        ours = set(_strings(_our_values(plan, change, texts) if users else dict(settings)))
        shown = [_masked(text, ours).split("\n") for text in texts]
    yield f"--- {'/dev/null' if change.before is None else change.path}"
    yield f"+++ {'/dev/null' if change.after is None else change.path}"
    # Compared as they are, and printed as they are shown. Masking keeps each line's number.
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    for old, new in _hunks(before, after):
        yield f"@@ -{_place(old)} +{_place(new)} @@"
        for sign, lines, numbers in (("-", shown[0], old), ("+", shown[1], new)):
            yield from (sign + lines[number].rstrip("\r") for number in numbers)


def _hunks(before: list[str], after: list[str]) -> Iterator[tuple[range, range]]:
    """The ends that are alike are set aside first: on a long file, difflib takes half a minute."""
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    old, new = (lines[start : len(lines) - end] for lines in (before, after))
    for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield range(start + a, start + b), range(start + c, start + d)


def _alike(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _place(lines: range) -> str:
    return str(lines.stop) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _our_values(plan: Plan, change: Change, texts: list[str]) -> list[Any]:
    values: list[Any] = []
    for host, part in plan.users(change.path):
        values += [host.server, host.hooks and [host.hooks.handler, host.hooks.matchers]]
        for text in texts:
            with suppress(ValueError):
                values += parts.hook_commands(host, part, text)
                entry = merging.server_in(host, text) if part.kind == "server" else {}
                if entries.is_our_server(entry):
                    env = entry["env"] if isinstance(entry.get("env"), dict) else {}
                    values += [entry.get("command"), entry["args"], entry.get(host.forward_key)]
                    values += [one for name, one in env.items() if _is_plain(name, str(one))]
    return values


def _is_plain(name: str, value: str) -> bool:
    is_reference = re.fullmatch(rf"\$\{{(env:)?{re.escape(name)}(:-)?\}}", value)
    return bool(is_reference) or (name in entries.PINNED and not re.search("://.*[@?]", value))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (json.dumps(value, ensure_ascii=False), f"'{value}'")
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _masked(text: str, ours: Collection[str]) -> str:
    def hide(match: re.Match[str]) -> str:
        token = match[0]
        if match["key"] or token in ours:
            return token
        opening = re.match(r"//|/\*|#", token)
        cover = f"{opening[0]} {_HIDDEN}" if opening else f'"{_HIDDEN}"'
        return cover + (" */" if token[:2] == "/*" else "") + "\n" * token.count("\n")

    return _TOKENS.sub(hide, text)
