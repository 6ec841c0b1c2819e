"""`alaya garden run`, and the weekly checkpoint."""

import sys
from collections import Counter

from alaya.errors import AlayaError, Forbidden, NotFound, Refused
from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import garden
from alaya_cli.hooks import lockcopy
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling

_KEYS = {"k": "keep", "r": "remove", "l": "lock"}
_DONE = {"keep": "kept", "remove": "retracted", "lock": "locked"}


class TaskFailed(AlayaError):
    """Carries the pass, so that `--json` gives it beside the error."""

    def __init__(self, whole: Json) -> None:
        first, names = whole["failures"][0], ", ".join(one["task"] for one in whole["failures"])
        super().__init__(f"These tasks failed, and the others ran: {names}.", hint=first["problem"])
        self.details = whole


def run(run: Invocation) -> None:
    """Governance closes what has expired. Then the roles run, for as many calls as it takes."""
    body = calling.request_of(run)
    run.client.timeout = calling.patience("garden.expire")
    passes = [run.client.call("garden.expire", body)]
    while len(passes) == 1 or not passes[-1]["done"]:
        if len(passes) > 1:
            so_far = sum(count for one in passes for count in one["counts"].values())
            terminal.note(f"Still going, after {terminal.count(so_far, 'step')}.")
        passes.append(run.client.call("garden.run", body))
    whole = passes[-1] | {
        "counts": dict(sum((Counter(one["counts"]) for one in passes), Counter[str]())),
        "steps": [step for one in passes for step in one["steps"]],
    }
    if not body.get("dry_run") and "end lock" in whole["counts"]:
        lockcopy.after_change(run.settings, run.client)
    if not (whole["failures"] and run.as_json):
        run.reply(whole, garden.passed)
    if whole["failures"]:
        raise TaskFailed(whole)


def checkpoint(run: Invocation) -> None:
    """For bare `alaya checkpoint`. Away from a terminal, it lists."""
    agenda = run.client.call("checkpoint.list", calling.request_of(run))
    if not (agenda["memories"] and terminal.can_ask(run.as_json) and sys.platform != "win32"):
        run.reply(agenda, garden.agenda)
        return
    from alaya_cli.keyboard import Keyboard

    keyboard, done = Keyboard(), Counter[str]()
    try:
        with keyboard.held():
            for number, one in enumerate(agenda["memories"], 1):
                _show(one, f"{number} of {len(agenda['memories'])}")
                while (key := keyboard.key(_prompt(one))) not in (*_KEYS, "s", "q"):
                    pass
                if key == "q":
                    break
                done[_act(run, one, _KEYS[key]) if key in _KEYS else "skipped"] += 1
            else:
                run.client.call("checkpoint.finish")
    except EOFError:
        print()
    finally:
        lockcopy.after_change(run.settings, run.client)
        summary = ", ".join(f"{count:,} {what}" for what, count in done.items())
        print(f"\n{summary.capitalize() or 'Nothing was decided'}.")


def _show(one: Json, place: str) -> None:
    terminal.say(f"\n{place}  {short(one['object_id'])}  {one['dimension']}", "bold")
    for line in terminal.folded(one["text"] or "(forgotten)", terminal.width() - 2):
        print(terminal.styled("│ ", "cyan") + line)
    terminal.say(one["why"], "dim")


def _prompt(one: Json) -> str:
    """The likeliest first."""
    offered = (action["type"] for action in one["actions"])
    return "  ".join(f"[{name[0]}]{name[1:]}" for name in (*offered, "skip", "quit")) + " "


def _act(run: Invocation, one: Json, chosen: str) -> str:
    action = next(action for action in one["actions"] if action["type"] == chosen)
    try:
        reply = run.client.call(action["operation"], action["input"])
    except (Forbidden, NotFound, Refused) as error:
        terminal.say(f"{error.message} {error.hint}", "red")
        return "refused"
    return "sent to review" if reply.get("review_id") else _DONE[chosen]
