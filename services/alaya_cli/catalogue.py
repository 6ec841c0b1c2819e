"""Every verb: those made from the operation table, and those that are more than one call."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


class Verb(NamedTuple):
    words: tuple[str, ...]
    summary: str
    handler: str  # `module:function` in `alaya_cli.verbs`, imported only when it is run.
    arguments: tuple[Argument, ...] = ()
    example: str = ""
    operation: dict[str, Any] | None = None


def operations() -> list[dict[str, Any]]:
    """The table as `make generate` wrote it. Importing it would double a command's time."""
    table: list[dict[str, Any]] = json.loads(
        Path(__file__).with_name("operations.json").read_bytes()
    )
    return table


def _flag(name: str, help: str) -> Argument:
    return name, {"action": "store_true", "help": help}


PARTS = ("gateway", "perception", "governance", "recall", "maintenance", "garden")
BENCH_PARTS = ("quality", "ablations", "speed", "footprint", "scale")
_OWN = (
    Verb(
        ("up",),
        "Start Alaya on this machine, or whatever part of it has died.",
        "stack:up",
        (("--port", {"type": int, "help": "The gateway's port on 127.0.0.1."}),),
    ),
    Verb(("down",), "Stop Alaya. Nothing is lost.", "stack:down"),
    Verb(
        ("status",),
        "Show what is running, and what this workspace holds.",
        "stack:status",
        (_flag("--wait", "First wait for projections, embeddings and erasures to catch up."),),
    ),
    Verb(("doctor",), "Check each part, and name the fix for any that is not well.", "doctor:run"),
    Verb(("rebuild",), "Drop the projections and replay the log into them.", "stack:rebuild"),
    Verb(
        ("import",),
        "Store a conversation as evidence. Importing a file twice stores it once.",
        "importing:run",
        (("path", {"metavar": "PATH", "help": "JSON Lines of id, session, speaker and text."}),),
        "chat.jsonl",
    ),
    Verb(("demo",), "Walk one rule through the whole loop, in a workspace of its own.", "demo:run"),
    Verb(
        ("bench",),
        "Measure recall on data sets. It starts an Alaya of its own, and leaves yours alone.",
        "benching:run",
        (
            (
                "paths",
                {
                    "nargs": "+",
                    "type": Path,
                    "metavar": "PATH",
                    "help": "A set, or a folder of sets.",
                },
            ),
            (
                "--part",
                {
                    "action": "append",
                    "choices": (*BENCH_PARTS, "all"),
                    "help": "By default, quality.",
                },
            ),
            (
                "--peer",
                {
                    "action": "append",
                    "metavar": "NAME=PYTHON",
                    "help": "aelfrice or mem0, and its own Python.",
                },
            ),
            (
                "--limit",
                {"type": int, "metavar": "N", "help": "The most conversations of each set."},
            ),
            (
                "--size",
                {
                    "type": int,
                    "default": 100_000,
                    "metavar": "N",
                    "help": "The larger workspace of `scale`.",
                },
            ),
            (
                "--answers",
                {"metavar": "URL", "help": "Score answers with this OpenAI-compatible server."},
            ),
            (
                "--answer-model",
                {"metavar": "NAME", "help": "Its key, if any, is ALAYA_ANSWERS_KEY."},
            ),
            ("--out", {"type": Path, "metavar": "FILE", "help": "Also write the figures as JSON."}),
        ),
        "longmemeval_s.json --limit 20",
    ),
    Verb(("mcp", "stdio"), "Serve MCP on standard input and output, as your agent.", "mcp:stdio"),
    Verb(("tools", "list"), "List the MCP tools.", "calling:list_tools"),
    Verb(
        ("tools", "call"),
        "Call an operation with JSON, and print its reply.",
        "calling:call_tool",
        (
            ("name", {"metavar": "NAME", "help": "With dots or with underscores."}),
            (
                "input",
                {"metavar": "JSON", "nargs": "?", "default": "{}", "help": "`-` reads stdin."},
            ),
        ),
        """soul_recall '{"query": "how do we deploy?"}'""",
    ),
    Verb(
        ("serve",),
        "Run parts of Alaya in the foreground, against ALAYA_NATS_URL and ALAYA_DATABASE_URL.",
        "serving:serve",
        (
            ("parts", {"nargs": "+", "choices": PARTS}),
            ("--host", {"default": "127.0.0.1", "help": "The gateway's address."}),
            ("--port", {"type": int, "default": 7411, "help": "The gateway's port."}),
            ("--fd", {"type": int, "help": "A listening socket to inherit, in place of a port."}),
            ("--health-file", {"type": Path, "help": "Touched every two seconds while healthy."}),
        ),
        "recall",
    ),
    Verb(
        ("secrets",),
        "Generate a deployment's credentials and server files, a folder for each part.",
        "serving:secrets",
        (
            ("folder", {"type": Path, "metavar": "FOLDER"}),
            ("--nats", {"required": True, "metavar": "HOST:PORT"}),
            ("--postgres", {"required": True, "metavar": "HOST:PORT"}),
        ),
        "/secrets --nats nats:4222 --postgres postgres:5432",
    ),
    Verb(
        ("completion",),
        "Print a script that completes verbs and flags.",
        "calling:completion",
        (("shell", {"choices": ("bash", "zsh", "fish", "tcsh")}),),
        "bash > ~/.local/share/bash-completion/completions/alaya",
    ),
)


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
