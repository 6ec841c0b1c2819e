"""A Codex rollout. It holds each message twice: as an event, and as an item sent to the model."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from alaya_cli.readers import values
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Message, Record, each, needed, spoken, texts, turns

_WRAPPED = ("session_meta", "event_msg", "response_item", "turn_context")
_ROLES = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}
_MODEL = "response_item"
_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)")
_IMAGE = re.compile(r"<image\b[^>]*>|</image>")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def recognises(value: Json) -> bool:
    if value.get("type") in _WRAPPED:
        return "payload" in value
    is_bare_item = value.get("type") == "message" and {"role", "content"} <= value.keys()
    return is_bare_item or value.get("record_type") == "state"


def folder(source: Source) -> str | None:
    """Early files name it only in the context that the model was given."""
    for _, record, _ in islice(values.read(source), 10):
        item = record.get("payload", record) if isinstance(record, dict) else None
        if not isinstance(item, dict):
            continue
        if isinstance(cwd := item.get("cwd"), str):
            return cwd
        for text in texts(item["content"]) if isinstance(item.get("content"), list) else ():
            if text.startswith("<environment_context>") and (named := _CWD.search(text)):
                return named[1] or named[2]
    return None


def read(source: Source) -> Iterator[Record]:
    header: Json = {}
    said: list[tuple[int, str, Message]] = []

    def note(line: int, record: Json) -> None:
        item = needed(record, "payload", dict) if record.get("type") in _WRAPPED else record
        is_header = record.get("type") == "session_meta" or ("type" not in record and "id" in item)
        if is_header and not header:  # A fork repeats its parent's header after its own.
            header.update(item)
        stream, role, blocks = _said(record.get("type"), item)
        if role:
            said.append(
                (line, stream, Message("", role, spoken(role, blocks), record.get("timestamp")))
            )

    yield from each(source, note)
    if isinstance(header.get("source"), dict) and "subagent" in header["source"]:
        return
    named = _UUID.search(source.path.name)
    session = header.get("id") or (named[0] if named else source.path.stem)
    counts: Counter[str] = Counter()
    for line, message in _once(said):
        counts[message.role] += 1  # Messages have no ids, and this is the same in every stream.
        id, time = f"{message.role}-{counts[message.role]}", message.time or header.get("timestamp")
        yield from turns(line, "codex", session, message._replace(id=id, time=time))


def _said(kind: object, item: Json) -> tuple[str, str | None, list[str]]:
    """The stream, the role and the text."""
    if kind == "event_msg" and item.get("type") == "item_completed":
        done = needed(item, "item", dict)
        role = _ROLES.get(done.get("type"))
        return "items", role, texts(done.get("content")) if role else []
    if kind == "event_msg" and item.get("type") in _ROLES:
        is_typed = item.get("kind") in (None, "plain")
        return "events", _ROLES[item["type"]], [needed(item, "message")] * is_typed
    is_message = kind in (_MODEL, "message") and item.get("type") == "message"
    if is_message and item.get("role") in ("user", "assistant"):
        blocks = texts(item.get("content"), "input_text", "output_text")
        return _MODEL, item["role"], [text for text in blocks if not _IMAGE.fullmatch(text)]
    return "", None, []


def _once(said: list[tuple[int, str, Message]]) -> Iterator[tuple[int, Message]]:
    """Events where there are any. A file that a newer Codex resumed has them in both forms."""
    in_events = {message.role for _, stream, message in said if stream != _MODEL}
    last: tuple[str, str, str] | None = None
    for line, stream, message in said:
        if not message.text or (stream == _MODEL and message.role in in_events):
            continue
        if last and last[0] != stream and last[1:] == (message.role, message.text):
            last = None
            continue
        last = stream, message.role, message.text
        yield line, message
