"""The verbs that are more than one call: their words, flags and help. Every command reads these,
so they import nothing slow."""

from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


class Verb(NamedTuple):
    words: tuple[str, ...]
    summary: str
    handler: str  # `module:function` in `alaya_cli.verbs`, imported only when it is run.
    arguments: tuple[Argument, ...] = ()
    example: str = ""
    operation: dict[str, Any] | None = None


def flag(name: str, help: str) -> Argument:
    return name, {"action": "store_true", "help": help}
