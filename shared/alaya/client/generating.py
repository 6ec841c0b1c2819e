"""Writes `methods.py` and `shapes.py` from the operation table, for `make generate`."""

import json
import textwrap
from typing import Any

from alaya.connection import TIMEOUT
from alaya.operations import OPERATIONS, find
from alaya.operations.shapes import Operation

Schema = dict[str, Any]

_EVERYDAY = {
    "recall": "soul.recall",
    "context": "context",
    "report_usage": "soul.report_context_usage",
    "feedback": "feedback",
    "remember": "remember",
    "lock": "lock",
    "unlock": "unlock",
    "supersede": "supersede",
    "retract": "retract",
    "forget": "forget",
    "show": "show",
    "why": "why",
    "pending": "review.pending",
    "accept": "review.accept",
    "reject": "review.reject",
    "import_turns": "import",
    "import_document": "import.document",
    "whoami": "whoami",
}
_PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_HEAD = '''"""{}. Made from the operation table by `make generate`."""
# ruff: noqa: E501, F401, RUF100
# fmt: off

{}from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal{}
'''
_TYPING = ", NotRequired, TypedDict"
_MARGIN = 5  # Seconds past the gateway's own wait, so that its answer is the one that is heard.


class _Types:
    """A class is listed after those that it uses."""

    def __init__(self) -> None:
        self.classes: dict[str, str] = {}

    def of(self, shape: Schema, root: Schema, *, is_input: bool, prefix: str = "") -> str:
        def inner(one: Schema | bool) -> str:
            one = one if isinstance(one, dict) else {}
            return self.of(one, root, is_input=is_input, prefix=prefix)

        if "$ref" in shape:
            return inner(root["$defs"][shape["$ref"].rpartition("/")[2]])
        if options := shape.get("anyOf") or shape.get("oneOf"):
            return " | ".join(dict.fromkeys(map(inner, options)))
        if values := shape.get("enum") or ("const" in shape and [shape["const"]]):
            return f"Literal[{', '.join(map(_literal, values))}]"
        if "properties" in shape:
            return prefix + self._class(shape, root, is_input)
        if shape.get("type") == "object":
            value = inner(shape.get("additionalProperties", True))
            return f"{'Mapping' if is_input else 'dict'}[str, {value}]"
        if shape.get("type") == "array":
            return f"{'Sequence' if is_input else 'list'}[{inner(shape.get('items', True))}]"
        if is_input and shape.get("format") == "date-time":
            return "datetime | str"
        return _PLAIN.get(shape.get("type", ""), "Any")

    def _class(self, shape: Schema, root: Schema, is_input: bool) -> str:
        lines = []
        for name, field in shape["properties"].items():
            kind = self.of(field, root, is_input=is_input)
            is_optional = is_input and name not in shape.get("required", ())
            about = f"  # {field['description']}" if "description" in field else ""
            lines.append(f"    {name}: {f'NotRequired[{kind}]' if is_optional else kind}{about}")
        body, name = "\n".join(lines) or "    pass", str(shape["title"])
        if self.classes.get(name, body) != body:  # Two modules each have a model of that name.
            name = f"{root['title']}{name}"
        self.classes[name] = body
        return name


def _literal(value: object) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def _method(name: str, operation: Operation[Any, Any], types: _Types) -> str:
    request = operation.request.model_json_schema()
    fields, required = request["properties"], request.get("required", ())

    def parameter(field: str) -> str:
        kind = types.of(fields[field], request, is_input=True, prefix="shapes.")
        optional = f"{kind.removesuffix(' | None')} | None = None"
        return f"{field}: {kind if field in required else optional}"

    # The command line's positional arguments.
    first = operation.positional or ("turns",) * (name == "import_turns")
    rest = [parameter(field) for field in fields if field not in first]
    key = "None" if operation.effect == "reads" else "idempotency_key"
    rest += ["idempotency_key: str | None = None"] * (key != "None")
    parameters = ["self", *map(parameter, first), *["*"] * bool(rest), *rest]
    schema = operation.reply.model_json_schema(mode="serialization")
    reply = types.of(schema, schema, is_input=False, prefix="shapes.")
    given = ", ".join([f'"{operation.name}"', key, *(f"{field}={field}" for field in fields)])
    about = f'"""`{operation.name}`: {operation.description}"""'
    return "\n".join(
        [
            f"    def {name}(",
            *(f"        {one}," for one in parameters),
            f"    ) -> {reply}:",
            _filled(about, 8),
            f"        reply: {reply} = self._send(",
            _filled(given, 12),
            "        )",
            "        return reply\n",
        ]
    )


def _filled(text: str, indent: int) -> str:
    return textwrap.indent(textwrap.fill(text, 100 - indent), " " * indent)


def _written() -> tuple[list[str], _Types]:
    types = _Types()
    return [_method(name, find(one), types) for name, one in _EVERYDAY.items()], types


def methods() -> str:
    slow = (one for one in OPERATIONS if one.patience + _MARGIN > TIMEOUT)
    timeouts = "".join(f'    "{one.name}": {one.patience + _MARGIN:.1f},\n' for one in slow)
    return "\n".join(
        [
            _HEAD.format("The everyday operations", "from abc import ABC, abstractmethod\n", ""),
            "from alaya.client import shapes\n",
            f"SLOW = {{\n{timeouts}}}\n\n",
            "class Methods(ABC):",
            "    @abstractmethod",
            "    def _send(self, operation: str, key: str | None, /, **fields: Any) -> Any: ...\n",
            *_written()[0],
        ]
    )


def shapes() -> str:
    classes = _written()[1].classes.items()
    written = "".join(f"\n\nclass {name}(TypedDict):\n{body}\n" for name, body in classes)
    return _HEAD.format("What the client's methods take and return", "", _TYPING) + written
