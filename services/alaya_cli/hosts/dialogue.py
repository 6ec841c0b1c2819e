"""Showing a plan, asking about it, and carrying it out."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from alaya.errors import Refused
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.hosts import advice, diffs, ledger
from alaya_cli.hosts.plans import Plan
from alaya_cli.invocation import Invocation

_KINDS = {
    "server": "MCP server",
    "hooks": "hooks",
    "script": "hook",
    "skill": "command",
    "rules": "instructions",
}


class Unconfirmed(Refused):
    """With `--json`, the preview is printed beside the error."""

    def __init__(self, message: str, preview: Json) -> None:
        super().__init__(message, hint="Add --yes.", code="UNCONFIRMED")
        self.details = {"preview": preview}


def is_at_terminal(run: Invocation) -> bool:
    return not run.as_json and bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def may_ask(run: Invocation) -> bool:
    return is_at_terminal(run) and not (run.args.yes or run.args.dry_run)


def ask(question: str) -> str:
    print(terminal.safe(question), end=" ", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise _declined()
    return line.strip()


def agrees(question: str, *, default: bool) -> bool:
    while True:
        answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
        if answer in ("", "y", "yes", "n", "no"):
            return answer[0] == "y" if answer else default


def confirm(question: str, *, default: bool) -> None:
    if not agrees(question, default=default):
        raise _declined()


def _declined() -> Refused:
    return Refused("Nothing was changed.", hint="--dry-run shows each change.", code="DECLINED")


def carry_out(
    run: Invocation,
    make: Callable[[], Plan],
    settings: Mapping[str, Any] = {},
    question: str = "",
) -> Json:
    """With a `question`, there is more at stake than the plan: it is always put, and no is safe."""
    plan = make()
    if run.args.dry_run:
        return _report(plan) | {"dry_run": True, "diff": diffs.of(plan, settings)}
    if may_ask(run) and (plan.changes or question):
        for line in _listing(_report(plan)["changes"]):
            print(line, file=sys.stderr)
        confirm(question or "Make these changes?", default=not question)
    if not plan.is_empty:
        with ledger.held(run.home, can_lock=not plan.machine.is_windows):
            plan = make()  # Again: a host may have saved its settings while the user was reading.
            plan.apply()
    return _report(plan) | {"dry_run": False, "backups": str(ledger.folder(run.home) / "backups")}


def _report(plan: Plan) -> Json:
    changes = [
        {
            "path": str(change.path),
            "action": change.action,
            "holds": list(dict.fromkeys(_KINDS[part.kind] for _, part in plan.users(change.path)))
            or ["settings"],
        }
        for change in plan.changes
    ]
    return {"changes": changes, "notes": advice.on_files_left_alone(plan.left_alone)}


def describe(run: Invocation, reply: Json, done: str, nothing: str) -> None:
    if reply["dry_run"]:
        print(terminal.safe(reply["diff"]) or "No file would change.\n", end="")
        return
    if reply["changes"] and not may_ask(run):
        print("\n".join(_listing(reply["changes"])))
    print(terminal.safe(done if reply["changes"] else nothing))
    for note in reply["notes"]:
        print(terminal.safe(f"- {note}"))  # Not wrapped, so that a command in it can be copied.


def _listing(changes: list[Json]) -> list[str]:
    """A folder of commands takes one line."""
    rows: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        path = Path(change["path"])
        place = path.parent.parent if change["holds"] == ["command"] else path
        rows.setdefault((change["action"], _short(place)), []).extend(change["holds"])
    width = max((len(place) for _, place in rows), default=0)
    return [
        f"  {action:<7}{terminal.safe(place):<{width}}  "
        + terminal.styled(
            terminal.count(len(holds), "command") if holds[0] == "command" else ", ".join(holds),
            "dim",
        )
        for (action, place), holds in rows.items()
    ]


def _short(path: Path) -> str:
    with suppress(ValueError, RuntimeError):
        return str("~" / path.relative_to(Path.home()))
    return str(path)
