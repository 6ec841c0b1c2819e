"""Every verb: those made from the operation table, and those that are more than one call."""

import json
from argparse import ArgumentTypeError
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from alaya_cli.grammar import (
    Argument,
    Verb,
    auditing,
    benching,
    exporting,
    forgetting,
    history,
    hosts,
    importing,
    inspecting,
    joining,
    onboarding,
    reviewing,
    rulefiles,
    running,
    tools,
)

_GRAMMARS = (
    *(running, importing, onboarding, hosts, tools, benching),
    *(joining, reviewing, rulefiles, forgetting, auditing, exporting, inspecting),
)
_OWN = tuple(verb for grammar in _GRAMMARS for verb in grammar.VERBS)

# These are `alaya revert --dry-run` and `alaya export --format obsidian`.
_AS_FLAGS = ("revert.preview", "export.notes")
# And these are steps of `alaya backup`, `export` and `import`.
_STEPS = ("backup.", "transfer.")


def operations() -> list[dict[str, Any]]:
    """The table as `make generate` wrote it. Importing it would double a command's time."""
    table: list[dict[str, Any]] = json.loads(
        Path(__file__).with_name("operations.json").read_bytes()
    )
    return table


def verbs() -> list[Verb]:
    own = {verb.words for verb in _OWN}
    listed = (one for one in operations() if not one["name"].startswith(_STEPS))
    made = [_verb(operation) for operation in listed if operation["name"] not in _AS_FLAGS]
    return [*(verb for verb in made if verb.words not in own), *_OWN]


def _verb(operation: dict[str, Any]) -> Verb:
    handler, flags = history.EXTENDED.get(operation["name"], ("calling:operation", ()))
    words = tuple(operation["verb"].replace("_", "-").split("."))
    arguments = (*_arguments(operation), *flags)
    return Verb(
        words, operation["description"], handler, arguments, operation["example"], operation
    )


def _arguments(operation: dict[str, Any]) -> Iterator[Argument]:
    """A field is stored as `in_<name>`, so that it cannot clash with the command's own options."""
    schema, positional = operation["input"], operation["positional"]
    for name in (*positional, *(name for name in schema["properties"] if name not in positional)):
        field, required = schema["properties"][name], name in schema.get("required", ())
        options = _options(next(iter(field.get("anyOf", ())), field), name)
        if options.get("metavar") == "TIME":
            options["type"] = partial(_time, name in operation["ends"])
        about = field.get("description", "")
        if choices := options.get("choices"):
            about += f" One of: {', '.join(choices)}."
        options["help"] = about.strip()
        if name in positional:
            options |= {"metavar": name.upper()} if options.get("metavar") == "TIME" else {}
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
    label = "TIME" if shape.get("format") == "date-time" else _label(name)
    return {"metavar": label, **({"choices": shape["enum"]} if "enum" in shape else {})}


def _label(name: str) -> str:
    return {"why_not": "ID", "without": "FACTOR"}.get(name, name.rpartition("_")[2].upper())


def _time(is_end: bool, text: str) -> str:
    """Read here, in this machine's zone, so that what is signed is what the server stores."""
    from alaya import times

    try:
        return times.read(text, datetime.now(UTC), None, end=is_end).isoformat()
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def JSON(text: str) -> Any:  # argparse puts this name in its error.
    return json.loads(text)
