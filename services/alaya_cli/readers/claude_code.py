"""A Claude Code transcript."""

from collections.abc import Iterator

from alaya_cli.readers import values
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Message, Record, each, needed, spoken, texts, turns

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_BOOKKEEPING = ("file-history-snapshot", "queue-operation", "summary")


def recognises(value: Json) -> bool:
    if value.get("type") in ("user", "assistant") and isinstance(value.get("message"), dict):
        return True
    return ("sessionId" in value and "type" in value) or (
        value.get("type") in _BOOKKEEPING and ("messageId" in value or "leafUuid" in value)
    )


def folder(source: Source) -> str | None:
    """Where the session began."""
    objects = (one.value for one in values.read(source) if isinstance(one.value, dict))
    return next((one["cwd"] for one in objects if isinstance(one.get("cwd"), str)), None)


def read(source: Source) -> Iterator[Record]:
    if source.path.name.startswith("agent-") or source.path.parent.name == "subagents":
        return
    # One reply spans the lines that share its message id, and tool results come between them.
    said: dict[tuple[str, str], tuple[int, Message]] = {}
    seen: set[str] = set()

    def note(line: int, record: Json) -> None:
        role, blocks = _said(record)
        id = str(record.get("uuid") or f"turn-{len(seen) + 1}")
        if id in seen or not (text := spoken(role, blocks)):
            return
        seen.add(id)
        reply = record["message"].get("id") if role == "assistant" else None
        key = str(record.get("sessionId") or source.path.stem), str(reply or id)
        if key in said:
            line, begun = said[key]
            said[key] = line, begun._replace(text=f"{begun.text}\n\n{text}")
        else:
            said[key] = line, Message(id, role, text, record.get("timestamp"))

    yield from each(source, note)
    for (session, _), (line, message) in said.items():
        yield from turns(line, "claude-code", session, message)


def _said(record: Json) -> tuple[str, list[str]]:
    kind = record.get("type")
    if not _is_someones(record):
        return "", []
    if kind in ("user", "assistant"):
        return kind, texts(needed(record, "message", dict).get("content"), "text")
    queued = record.get("attachment")
    if kind == "attachment" and isinstance(queued, dict) and _is_someones(queued):
        is_prompt = queued.get("commandMode", "prompt") == "prompt"
        if queued.get("type") == "queued_command" and is_prompt:
            return "user", texts(queued.get("prompt"), "text")
    return "", []


def _is_someones(record: Json) -> bool:
    origin = record.get("origin")
    kind = origin.get("kind") if isinstance(origin, dict) else None
    return kind in (None, "human") and not any(map(record.get, _NOT_SAID))
