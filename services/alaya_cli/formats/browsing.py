"""How the lists of memories and sessions, and a preview of a prompt, read in a terminal."""

from collections.abc import Callable

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, one_line, safe


def _memories(reply: Json) -> None:
    rows = [
        (
            short(one["object_id"]),
            one["retired_as"] or one["standing"],
            one["dimension"],
            one["author"],
            age(one["created_at"]),
            one_line(one["text"] or "(forgotten)"),
        )
        for one in reply["memories"]
    ]
    if not rows:
        return print("No memory matches.")
    terminal.table(("Id", "Standing", "Kind", "From", "When", "Text"), rows)
    if reply["next"]:
        terminal.note(f"There are more: add --after {reply['next']}")
    return None


def _sessions(reply: Json) -> None:
    rows = [
        (short(one["session"]), one["agent"], one["deliveries"], age(one["last_at"]))
        for one in reply["sessions"]
    ]
    if rows:
        terminal.table(("Session", "Agent", "Deliveries", "Last"), rows)
    else:
        print("No session has been given anything that you may see.")


def _previewed(reply: Json) -> None:
    for warning in reply["warnings"]:
        terminal.note(warning, "yellow")
    if reply["empty_reason"] or reply["block"]:
        print(safe(reply["empty_reason"] or reply["block"]))
    for title, key in (("Given", "given"), ("Left out", "left_out")):
        if reply[key]:
            terminal.say(f"\n{title}", "bold")
        for one in reply[key]:
            score = "    " if one["relevance_score"] is None else f"{one['relevance_score']:.2f}"
            print(f"{short(one['object_id'])}  {score}  {one_line(one['text'] or '(forgotten)')}")
            terminal.say(f"{'':16}{one['reason']}", "dim")


FORMATS: dict[str, Callable[[Json], None]] = {
    "memories": _memories,
    "sessions": _sessions,
    "recall.preview": _previewed,
}
