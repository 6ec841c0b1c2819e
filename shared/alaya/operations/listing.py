"""Which operations a role is offered as MCP tools, and how each is put to a model."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from alaya.access import Actor
from alaya.errors import AlayaError
from alaya.operations import OPERATIONS
from alaya.operations.shapes import Operation
from alaya.vocabulary import Role

Tool = dict[str, Any]  # As it is on the wire.

LOADER = "load_tools"
_GROUPS = {
    "extraction": "what a text would yield",
    "graph": "code, links, reasoning",
    "health": "how Alaya is doing",
    "history": "why a memory holds, and who got it",
    "review": "report a contradiction or a duplicate",
    "sessions": "keep the thread through compaction",
}
# With no hints, a host takes a tool to be destructive.
_HINTS = {
    "reads": {"readOnlyHint": True},
    "adds": {"destructiveHint": False, "openWorldHint": False},
}
# Fields for a person who tunes or debugs recall. They are accepted, and are not put to a model.
_TUNING = {
    *("explain", "graph_weight", "locks_once", "max_chars", "source_observed_at", "why_not"),
    *("without", "afresh"),
}
# Fields whose description is for `--help`: to a model, the name and the type say as much.
_PLAIN = {
    *("active_constraints_cap", "dimension", "domain_tags", "filter", "limit", "max_memories"),
    *("max_results", "max_tokens", "object_id", "offset", "prompt", "query", "reason"),
    *("recent_turn", "scope_class", "time_field", "host_context", "from_workspaces", "until"),
    *("subject", "object", "participants", "correction", "defer_until"),
}


def offered(role: Role) -> list[Operation[Any, Any]]:
    """What the role may call, and all of the `soul.*` tools, whose list clients rely on."""
    return [
        operation
        for operation in OPERATIONS
        if operation.tool
        and (Actor("", "", role).holds(operation.role) or operation.name.startswith("soul."))
    ]


def groups(role: Role) -> list[str]:
    return sorted({operation.group for operation in offered(role) if operation.group})


def listed(role: Role, loaded: Collection[str] = ()) -> list[Tool]:
    """Loaded tools come last, so that the list's start stays in a host's prompt cache."""
    further = (tool for name in groups(role) if name in loaded for tool in in_group(role, name))
    return [*in_group(role, None), _loader(role), *further]


@cache
def in_group(role: Role, group: str | None) -> tuple[Tool, ...]:
    return tuple(
        {
            "name": operation.tool_name,
            "description": operation.description,
            "inputSchema": slim(operation.input_schema, operation.unlisted),
            **({"annotations": _HINTS[operation.effect]} if operation.effect in _HINTS else {}),
        }
        for operation in offered(role)
        if operation.group == group
    )


def _loader(role: Role) -> Tool:
    names = groups(role)
    menu = "; ".join(f"{name} ({_GROUPS[name]})" if name in _GROUPS else name for name in names)
    return {
        "name": LOADER,
        "description": f"Load a `group` of further tools: {menu}. "
        "If they do not appear in your list, call one here with `tool` and `arguments`.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "group": {"type": "string", "enum": names},
                "tool": {"type": "string"},
                "arguments": {"type": "object", "additionalProperties": True},
            },
        },
    }


def slim(schema: dict[str, Any], unlisted: Collection[str] = ()) -> dict[str, Any]:
    """What a model needs to fill a request in. The gateway checks the request by the full one."""
    if options := [one for one in schema.get("anyOf", ()) if one != {"type": "null"}]:
        rest = {key: value for key, value in schema.items() if key != "anyOf"}
        if len(options) > 1:
            return {**slim(rest), "anyOf": [slim(one) for one in options]}
        schema = {**options[0], **rest}
    kept = {key: value for key, value in schema.items() if _is_telling(key, schema)}
    if "properties" in kept:
        kept["properties"] = {
            name: _field(name, one)
            for name, one in kept["properties"].items()
            if name not in _TUNING and name not in unlisted
        }
    for key in ("items", "additionalProperties"):
        if isinstance(kept.get(key), dict):
            kept[key] = slim(kept[key])
    return kept


def _field(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    field = slim(schema)
    if name in _PLAIN:
        field.pop("description", None)
    return field


def _is_telling(key: str, schema: dict[str, Any]) -> bool:
    match key:
        case "minLength" | "maxLength" | "minItems" | "maxItems" | "default":
            return False
        case "maxProperties" | "propertyNames":
            return False
        case "minimum" | "maximum":  # A ratio's scale cannot be guessed.
            return schema.get("type") == "number"
        case "additionalProperties":
            return schema[key] is not False
        case "format":  # A description may allow a bare date, which a strict host would refuse.
            return "description" not in schema
    return True


def in_tool_words(error: AlayaError) -> AlayaError:
    """For a model, which knows the tools by their listed names and may have no terminal."""
    error.message, error.hint = (_as_tools(said) for said in (error.message, error.hint))
    if error.code == "UNKNOWN_TOOL":
        error.hint += f" To search memory, call soul_recall. {LOADER} lists further tools."
    return error


def _as_tools(said: str) -> str:
    tools = {one.name: one.tool_name for one in OPERATIONS if one.tool}
    said = re.sub(
        r"(?<![\w./])[a-z]+\.[a-z_]+\b(?![./]\w)", lambda name: tools.get(name[0], name[0]), said
    )
    said = said.replace("as `alaya recall` shows them", "as a reply gives them")
    said = said.replace("`alaya tools list` shows them.", "Use a name from your list of tools.")
    return re.sub(r"Run `alaya (show|why) (\w+)`", r"Call \1 with the object_id \2", said)
