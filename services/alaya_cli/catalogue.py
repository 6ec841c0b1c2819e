"""Every verb: those made from the operation table, and those that are more than one call."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alaya_cli.grammar import (
    Argument,
    Verb,
    benching,
    forgetting,
    hosts,
    importing,
    joining,
    reviewing,
    rulefiles,
    running,
    tools,
)

_GRAMMARS = (running, importing, hosts, tools, benching, joining, reviewing, rulefiles, forgetting)
_OWN = tuple(verb for grammar in _GRAMMARS for verb in grammar.VERBS)


def operations() -> list[dict[str, Any]]:
    """The table as `make generate` wrote it. Importing it would double a command's time."""
    table: list[dict[str, Any]] = json.loads(
        Path(__file__).with_name("operations.json").read_bytes()
    )
    return table


def verbs() -> list[Verb]:
    own = {verb.words for verb in _OWN}
    made = [
        Verb(
            tuple(operation["verb"].replace("_", "-").split(".")),
            operation["description"],
            "calling:operation",
            tuple(_arguments(operation)),
            operation["example"],
            operation,
        )
        for operation in operations()
    ]
    return [*(verb for verb in made if verb.words not in own), *_OWN]


def _arguments(operation: dict[str, Any]) -> Iterator[Argument]:
    """A field is stored as `in_<name>`, so that it cannot clash with the command's own options."""
    schema, positional = operation["input"], operation["positional"]
    for name in (*positional, *(name for name in schema["properties"] if name not in positional)):
        field, required = schema["properties"][name], name in schema.get("required", ())
        options = _options(next(iter(field.get("anyOf", ())), field), name)
        about = field.get("description", "")
        if choices := options.get("choices"):
            about += f" One of: {', '.join(choices)}."
        options["help"] = about.strip()
        if name in positional:
            yield f"in_{name}", options if required else {**options, "nargs": "?"}
        else:
            flag = operation["flags"].get(name, "--" + name.replace("_", "-"))
            yield flag, {**options, "dest": f"in_{name}", "required": required}


def _options(shape: dict[str, Any], name: str) -> dict[str, Any]:
    match shape.get("type"):
        case "boolean":
            return {"action": "store_true", "default": None}
        case "integer":
            return {"type": int, "metavar": "N"}
        case "number":
            return {"type": float, "metavar": "N"}
        case "array" if shape["items"].get("type") == "string":
            return {**_options(shape["items"], name.removesuffix("s")), "action": "append"}
        case "array" | "object":
            return {"type": JSON, "metavar": "JSON"}
    label = "TIME" if shape.get("format") == "date-time" else name.rpartition("_")[2].upper()
    return {"metavar": label, **({"choices": shape["enum"]} if "enum" in shape else {})}


def JSON(text: str) -> Any:  # argparse puts this name in its error.
    return json.loads(text)
