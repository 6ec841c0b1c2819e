"""How the replies about capture read in a terminal."""

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import count, safe, styled

_ABOUT = ("question", "file")


def undone(reply: Json) -> None:
    gone = [
        f"{count(reply['evidence'], 'piece')} of evidence" * bool(reply["evidence"]),
        count(reply["drafts"], "draft") * bool(reply["drafts"]),
    ]
    done = [
        f"forgot {' and '.join(filter(None, gone))}" * any(gone),
        f"retracted {reply['retracted']:,} that had been accepted" * bool(reply["retracted"]),
        f"sent {count(reply['waiting'], 'retraction')} to review" * bool(reply["waiting"]),
    ]
    what = "; ".join(filter(None, done)) or "nothing of it was left"
    print(f"Import {short(reply['import_id'])} is undone: {what}.")
    if reply["kept"]:
        print(f"Kept: {', '.join(map(short, reply['kept']))}. `alaya retract ID` takes one back.")


def previewed(reply: Json) -> None:
    rows = [
        (one["dimension"], f"{one['confidence']:.2f}", one["text"]) for one in reply["candidates"]
    ]
    if rows:
        terminal.table(("Kind", "Sure", "Draft"), rows)
    else:
        print("Nothing in it would become a draft.")


def sessions(reply: Json) -> None:
    rows = [
        (one["session"], one["agent"], terminal.age(one["last_at"])) for one in reply["sessions"]
    ]
    if rows:
        terminal.table(("Session", "Agent", "Last turn"), rows)
    else:
        print("No session has been captured here. `alaya attach HOST` starts capturing.")


def coverage(reply: Json) -> None:
    print(f"Observations cover {reply['covered']:,} of {count(reply['turns'], 'turn')}.")
    for one in reply["observations"]:
        print(f"{styled(short(one['observation_id']), 'dim')}  {safe(one['text'])}")
    for gap in reply["gaps"]:
        print(styled(f"Gap: turns {gap['first']} to {gap['last']}.", "yellow"))
        rows = [(short(one["turn_id"]), one["role"], one["preview"]) for one in gap["turns"]]
        if rows:
            terminal.table(("ID", "Role", "Text"), rows)


def noted(reply: Json) -> None:
    made = count(len(reply["observation_ids"]), "observation")
    print(f"Made {made}, of {count(reply['covered'], 'turn')}." if reply["covered"] else "No gap.")


def pruned(reply: Json) -> None:
    print(f"Took {count(reply['pruned'], 'tool action')} out of recall.")


def tasks(reply: Json) -> None:
    def about(payload: Json) -> str:
        return str(next((payload[key] for key in _ABOUT if payload.get(key)), ""))

    rows = [(short(o["task_id"]), o["kind"], about(o["payload"])) for o in reply["tasks"]]
    if rows:
        terminal.table(("ID", "Kind", "About"), rows)
    else:
        print("No task waits for an agent.")
