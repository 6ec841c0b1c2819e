"""How quarantines and reverts read in a terminal."""

import shlex
from collections.abc import Callable

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, count, safe, start_of, styled

_LISTED = 10
_DONE = {
    "retract": "{} retracted",
    "restore": "{} put back",
    "unlink": "{} unlinked",
    "close": "{} with a request closed",
    "keep": "{} kept",
}


def _memories(number: int) -> str:
    return f"{number:,} {'memory' if number == 1 else 'memories'}"


def _ids(some: list[str]) -> str:
    return ", ".join(map(short, some[:_LISTED])) + ", …" * (len(some) > _LISTED)


def _quarantined(reply: Json) -> None:
    agent, moved = safe(reply["agent"]), _memories(reply["memories"])
    which = f": {_ids(reply['object_ids'])}" * bool(reply["memories"])
    if not reply["quarantined"]:
        was = "is out of quarantine" if reply["changed"] else "was not in quarantine"
        print(f"{agent} {was}." + f" {moved} came back{which}." * bool(which))
        return
    print(f"{agent} {'is' if reply['changed'] else 'was already'} in quarantine.")
    if reply["changed"] or which:
        print(f"{moved} left recall{which}. Its turns have left too, and what it writes is held.")
    if reply["kept"]:
        print(f"Kept, since somebody else said or checked it too: {_ids(reply['kept'])}.")
    if reply["replaced"]:
        print(
            styled(f"It had replaced {_ids(reply['replaced'])}, which a revert restores.", "yellow")
        )
    name = shlex.quote(agent)
    ways = f"`alaya revert --agent {name} --since TIME` undoes its work"
    print(styled(f"{ways}, and `alaya quarantine lift {name}` ends this.", "dim"))


def _quarantines(reply: Json) -> None:
    if not reply["agents"]:
        print("No agent is in quarantine here.")
        return
    agents = [
        (
            one["agent"],
            f"{age(one['quarantined_at'])}, by {one['quarantined_by']}",
            one["reason"] or "",
        )
        for one in reply["agents"]
    ]
    terminal.table(("Agent", "Since", "Reason"), agents)
    print(f"\n{_memories(reply['total_count'])} held.")
    held = [
        (short(one["object_id"]), one["standing"], one["author"], start_of(one["text"], 100))
        for one in reply["memories"]
    ]
    if held:
        terminal.table(("ID", "Standing", "Author", "Text"), held)


def _action(step: Json) -> str:
    actions = {"restore": f"put back as {step['becomes']}", "close": "close its request"}
    waits = (
        f", once {short(step['review_id'])} is accepted"
        if step.get("review_id")
        else ", after review"
    )
    return str(actions.get(step["action"], step["action"])) + waits * bool(step["waits"])


def would_change(preview: Json) -> bool:
    return bool(preview["turns"] or preview["counts"].keys() - {"keep"})


def preview(reply: Json) -> None:
    rows = [
        (short(one["object_id"]), one["standing"], _action(one), _about(one))
        for one in reply["steps"]
    ]
    if rows:
        terminal.table(("ID", "Now", "Would", "Text"), rows)
    if more := sum(reply["counts"].values()) - len(rows):
        print(f"And {more:,} more.")
    if reply["turns"]:
        fate = "leave recall, or come back" if reply["of"] == "decision" else "leave recall"
        print(f"{count(reply['turns'], 'piece')} of evidence would {fate}.")
    if not would_change(reply):
        print("There is nothing to revert.")


def _about(step: Json) -> str:
    text = start_of(step["text"] or "(forgotten)", 100)
    return f"{text}\n{step['why']}" if step["why"] else text


def reverted(reply: Json) -> None:
    done = [_DONE[action].format(_memories(number)) for action, number in reply["counts"].items()]
    done += [f"{count(reply['turns'], 'piece')} of evidence moved"] * bool(reply["turns"])
    if not would_change(reply):
        print("There was nothing to revert.")
    elif reply["waiting"]:
        print(f"Asked for: {'; '.join(done)}. Some of it waits for review.")
    else:
        print(f"Reverted: {'; '.join(done)}.")
    for number, step in enumerate(reply["steps"]):
        if step["waits"] or step["why"] or number < _LISTED:
            why = f". {step['why']}" if step["why"] else ""
            print(safe(f"  {short(step['object_id'])}  {_action(step)}{why}"))


FORMATS: dict[str, Callable[[Json], None]] = {
    "quarantine": _quarantined,
    "quarantine.lift": _quarantined,
    "quarantine.list": _quarantines,
}
