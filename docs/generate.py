"""Writes the files that are made from the code: references and plugins. Run `make generate`."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from alaya import settings
from alaya.client import generating
from alaya.events import TYPES
from alaya.operations import OPERATIONS, listing
from alaya.vocabulary import SERVICES
from alaya_cli import catalogue, overview
from alaya_cli.grammar import Verb
from alaya_cli.hosts import packages

ROOT = Path(__file__).parent.parent
_MADE = "Made from the code by `make generate`."
_READERS = {
    "clients": "For commands and hooks",
    "servers": "For finding the servers",
    "services": "For the services, from the next `alaya up`",
}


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


def commands_page() -> str:
    lines = [
        "# Commands",
        "",
        f"{_MADE} Every verb also takes `--json` and `--workspace NAME`, and any id may be "
        "shortened to four digits or more.",
    ]
    verbs = catalogue.verbs()
    for title, names in overview.sections().items():
        lines += ["", f"## {title}"]
        for verb in (one for name in names for one in verbs if one.words[0] == name):
            lines += _command(verb)
    return "\n".join(lines) + "\n"


def _command(verb: Verb) -> list[str]:
    name = " ".join(("alaya", *verb.words))
    lines = ["", f"### {name}", "", verb.summary]
    if verb.example:
        lines += ["", f"    {name} {verb.example}"]
    shown = [one for one in verb.arguments if one[1].get("help") != argparse.SUPPRESS]
    if shown:
        lines += ["", "| Argument | Meaning |", "|---|---|"]
    for flag, options in shown:
        value = options.get("metavar") or flag.lstrip("-").removeprefix("in_").upper()
        is_switch = str(options.get("action")).startswith("store_")
        usage = flag if is_switch else f"{flag} {value}" if flag.startswith("-") else value
        lines.append(f"| `{usage}` | {_cell(options.get('help', ''))} |")
    return lines


def _cell(text: str) -> str:
    return text.replace("%%", "%").replace("|", "\\|")


def settings_page() -> str:
    lines = [
        "# Settings",
        "",
        f"{_MADE} The environment wins over `config.toml` in the home, where a key is the name in "
        "lower case without `ALAYA_`. A list has commas, or is a TOML array. A switch is on only "
        "as `1`, `true`, `yes` or `on`. A secret also takes `env:NAME`, `file:PATH` or "
        "`keychain:NAME`; the last needs the `keyring` package, and reads the service `alaya`.",
    ]
    for reader, title in _READERS.items():
        lines += ["", f"## {title}", "", "| Name | Default | Meaning |", "|---|---|---|"]
        for one in (one for one in settings.TABLE.values() if one.of == reader):
            name = f"`{one.variable}`{' (secret)' if one.is_secret else ''}"
            lines.append(f"| {name} | {one.default and f'`{one.default}`'} | {one.about} |")
    lines += ["", "## From the environment only", "", "| Name | Meaning |", "|---|---|"]
    lines += [f"| `{name}` | {about} |" for name, about in settings.ENVIRONMENT_ONLY.items()]
    return "\n".join(lines) + "\n"


def tools_page() -> str:
    lines = [
        "# MCP tools",
        "",
        f"{_MADE} These are what a reviewer's token is offered; an agent's lacks those that it may "
        "not call. `x?` is optional. [Interfaces](interfaces.md#mcp) has the transports, and how a "
        "group is loaded.",
    ]
    for group in (None, *listing.groups("reviewer")):
        title = f"The group `{group}`" if group else "Always listed"
        lines += ["", f"## {title}", "", "| Tool | Input | What a model is told |", "|---|---|---|"]
        for tool in listing.in_group("reviewer", group) if group else listing.listed("reviewer"):
            schema = tool["inputSchema"]
            fields = ", ".join(
                f"`{name}{'' if name in schema.get('required', ()) else '?'}`"
                for name in schema["properties"]
            )
            lines.append(f"| `{tool['name']}` | {fields} | {_cell(tool['description'])} |")
    return "\n".join(lines) + "\n"


FILES: dict[str, Callable[[], str]] = {
    "services/alaya_cli/operations.json": command_line_table,
    "shared/alaya/client/methods.py": generating.methods,
    "shared/alaya/client/shapes.py": generating.shapes,
    "docs/reference/commands.md": commands_page,
    "docs/reference/settings.md": settings_page,
    "docs/reference/tools.md": tools_page,
    "docs/reference/operations.md": operations_page,
    "docs/reference/events.md": events_page,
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
