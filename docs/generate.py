"""Writes the files that are made from the code: references and plugins. Run `make generate`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from alaya.client import generating
from alaya.events import TYPES
from alaya.operations import OPERATIONS
from alaya.vocabulary import SERVICES
from alaya_cli.hosts import packages

ROOT = Path(__file__).parent.parent
_MADE = "Made from the code by `make generate`."


def command_line_table() -> str:
    rows = [
        {
            "name": operation.name,
            "verb": operation.verb or operation.name,
            "description": operation.description,
            "tool": operation.tool,
            "positional": operation.positional,
            "flags": operation.flags,
            "example": operation.example,
            "patience": operation.patience,
            "input": operation.input_schema,
            "ends": operation.end_times,
        }
        for operation in OPERATIONS
    ]
    return "[\n" + ",\n".join(json.dumps(row) for row in rows) + "\n]\n"


def operations_page() -> str:
    lines = [
        "# Operations",
        "",
        f"{_MADE} `/openapi.json` has every field's type, and the replies. `x?` is optional.",
        "",
        "| Operation | Least role | Input | What it does |",
        "|---|---|---|---|",
    ]
    for operation in OPERATIONS:
        fields = ", ".join(
            f"`{name}{'' if field.is_required() else '?'}`"
            for name, field in operation.request.model_fields.items()
        )
        about = operation.description + ("" if operation.tool else " Not listed on MCP.")
        lines.append(f"| `{operation.name}` | {operation.role} | {fields} | {about} |")
    return "\n".join(lines) + "\n"


def events_page() -> str:
    lines = [
        "# Events",
        "",
        f"{_MADE} Each type has one writer. `text` is an id in the text store.",
    ]
    for service in SERVICES:
        lines += ["", f"## Written by {service}", "", "| Type | Version | Fields | Meaning |"]
        lines.append("|---|---|---|---|")
        for name, kind in TYPES.items():
            if service == kind.WRITER:
                fields = ", ".join(f"`{field}`" for field in kind.model_fields)
                about = " ".join((kind.__doc__ or "").split())
                lines.append(f"| `{name}` | {kind.version()} | {fields} | {about} |")
    return "\n".join(lines) + "\n"


FILES: dict[str, Callable[[], str]] = {
    "services/alaya_cli/operations.json": command_line_table,
    "shared/alaya/client/methods.py": generating.methods,
    "shared/alaya/client/shapes.py": generating.shapes,
    "docs/operations.md": operations_page,
    "docs/events.md": events_page,
    **{
        f"plugins/{host}/{path}": partial(str, text)
        for host in packages.INSTALL
        for path, text in packages.files(host).items()
    },
}

if __name__ == "__main__":
    for path, make in FILES.items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(make(), encoding="utf-8")
