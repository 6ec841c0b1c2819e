"""How a workspace's use of models, and a chat's answer, read in a terminal."""

import shlex
from collections.abc import Callable

from alaya import ids
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import safe

_READERS = {
    "host_worker": "After the heuristics, each captured turn becomes a task for your agents.",
    "local_heuristics": "Only the heuristics read a captured turn.",
    "official_api": "After the heuristics, each captured turn is sent, masked, to the model.",
}


def _model(model: Json | None) -> str | None:
    return f"{model['name']}, at {model['server'] or 'the recall service'}" if model else None


def _embeddings(reply: Json) -> None:
    print(f"Embeddings are {reply['embeddings']} in this workspace.")
    if not reply["model"]:
        terminal.say("The server has no model: its ALAYA_EMBEDDINGS is `off`.", "dim")
    elif reply["embeddings"] == "off":
        terminal.say("Recall matches words alone, and nothing goes to the model.", "dim")
    terminal.facts({"Model": _model(reply["model"])})


def _extraction(reply: Json) -> None:
    whose = ", the server's default" * (reply["chosen"] == "default")
    print(f"This workspace's extraction mode is {reply['mode']}{whose}.")
    terminal.say(_READERS[reply["mode"]], "dim")
    if reply["chosen"] not in ("default", reply["mode"]):
        terminal.say("It was set to official_api, and the server no longer has a model.", "yellow")
    terminal.facts({"Model": _model(reply["model"])})


def _answer(reply: Json) -> None:
    if reply["answer"]:
        print(safe(reply["answer"]), end="\n\n")
    else:
        terminal.note(f"{reply['problem']} This is what recall found. {reply['hint']}", "yellow")
    for said in (*reply["warnings"], *(one["notice"] for one in reply["corrections"])):
        terminal.note(said, "yellow")
    rows = [
        (ids.short(one["object_id"]), "used" if one["used"] else one["standing"], one["text"])
        for one in reply["memories"]
        if one["bears"] or one["used"]
    ]
    if rows:
        terminal.table(("ID", "", "Memory"), rows)
    else:
        print("No memory bears on this.")
    for one in reply["drafts"]:
        print(f"\nThe model proposes a {one['sensitivity']} draft. To send it to review:")
        terms = f"--dimension {one['dimension']} --sensitivity {one['sensitivity']}"
        words = safe(shlex.quote(one["text"]))
        print(f"  alaya remember --propose --origin agent_inferred {terms} -- {words}")


FORMATS: dict[str, Callable[[Json], None]] = {
    **dict.fromkeys(("embeddings.show", "embeddings.set"), _embeddings),
    **dict.fromkeys(("extraction.show", "extraction.set"), _extraction),
    "chat": _answer,
}
