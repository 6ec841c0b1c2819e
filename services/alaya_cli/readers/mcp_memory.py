"""The graph of the MCP reference memory server. Each observation and relation is a memory."""

from collections.abc import Iterator

from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Record, attempt, each, memories, needed

_SOURCE = "mcp-memory"


def recognises(value: Json) -> bool:
    return "entityType" in value or "relationType" in value or _is_graph(value)


def read(source: Source) -> Iterator[Record]:
    return each(source, _graph)


def _is_graph(value: Json) -> bool:
    """As its `read_graph` tool returns it."""
    return isinstance(value.get("entities"), list) and isinstance(value.get("relations"), list)


def _graph(line: int, value: Json) -> Iterator[Record]:
    for one in value["entities"] + value["relations"] if _is_graph(value) else [value]:
        yield from attempt(line, one, _item)


def _item(line: int, one: Json) -> Iterator[Record]:
    if one.get("type") == "relation" or "relationType" in one:
        start, verb, end = (needed(one, key) for key in ("from", "relationType", "to"))
        yield from memories(line, _SOURCE, None, f"{start} {verb.replace('_', ' ')} {end}")
        return
    name, kind = needed(one, "name"), one.get("entityType")
    observations = needed(one, "observations", list | None) if "observations" in one else None
    if kind and not observations:
        yield from memories(line, _SOURCE, None, f"{name}: {kind}")
    for observation in observations or ():
        if not isinstance(observation, str):
            yield Record(line, problem="One of its observations is not text.")
        elif observation.strip():
            subject = f"{name} ({kind})" if kind else name
            yield from memories(line, _SOURCE, None, f"{subject}: {observation}")
