"""`alaya onboard`."""

from collections import Counter
from pathlib import Path

from alaya.errors import Invalid
from alaya.ids import short
from alaya_cli import formats, terminal, tree, workspaces
from alaya_cli.client import Json
from alaya_cli.formats import changes
from alaya_cli.invocation import Invocation
from alaya_cli.onboarding import survey
from alaya_cli.onboarding.drafts import Draft, listed
from alaya_cli.readers.records import Record
from alaya_cli.sending import Sending, reachable
from alaya_cli.terminal import count
from alaya_cli.verbs.stack import wait_until

_SOURCES = {
    "rules": "rule file",
    "guide": "guide",
    "decision": "decision record",
    "readme": "README",
    "manifest": "manifest",
    "workflow": "CI file",
    "doc": "other document",
    "changelog": "changelog",
}
_KINDS = {
    "procedure": "How to",
    "constraint": "Rules",
    "preference": "Conventions",
    "hazard": "Hazards",
    "decision": "Decisions",
    "fact": "Facts",
}


def run(invocation: Invocation) -> None:
    args = invocation.args
    if not args.path:
        raise Invalid("The path is empty.", hint="Write `.` for this folder.")
    root, under = tree.located(Path(args.path))
    if getattr(args, "workspace", invocation.settings.workspace) is None:
        invocation.workspace = workspaces.of_folder(root, invocation.home)
    client = reachable(invocation) if args.dry_run else invocation.client
    with terminal.progress(f"Reading {root.name}") as report:
        found = survey.of(root, under)
        work = Sending(client, dry_run=args.dry_run, extract=False, classify=found.unsure)
        notes = [("", Record(0, memory=_note(one))) for one in found.drafts]
        with work.undoable():
            for done, (path, record) in enumerate(records := [*notes, *found.evidence]):
                work.add(Path(path), record)
                report(done, len(records))
            work.finish()
    if work.counts["memories"] and not args.dry_run:
        for _ in range(2):  # Once for the drafts to be made, and once for the queue to have them.
            wait_until(invocation, _is_drafted)
    found.skipped["refused"] += len(work.problems)
    reply = {
        "import_id": work.id,
        "drafts": work.counts["memories"],
        "proposals": list(map(_note, found.drafts)),
        "left_out": found.left_out,
        "evidence": work.counts["imported"] - work.counts["memories"],
        "tasks": work.tasks,
        "read": Counter(found.read.values()),
        "commits": found.commits,
        "skipped": +found.skipped,
        "masked": sorted(work.masked | found.masked),
        "workspace": invocation.workspace,
        "git": tree.is_repository(root),
        "dry_run": args.dry_run,
        "offline": client is None,
    }
    invocation.reply(reply, lambda reply: _summary(reply, args.path))


def _note(draft: Draft) -> Json:
    return {
        "id": draft.key,
        "source": "onboard",
        "text": draft.text,
        "dimension": draft.dimension,
        "evidence": list(draft.evidence),
        **({"path": draft.folder} if draft.is_scoped and draft.folder else {}),
    }


def _is_drafted(report: Json) -> bool:
    """A model that is being fetched counts as one thing to do, and no draft waits for it."""
    one = report["services"]["governance"]
    waiting = one["backlog"] - (one.get("inference") == "fetching")
    return one["state"] == "ready" and not waiting and not formats.behind(report, one)


def _summary(reply: Json, path: str) -> None:
    if reply["dry_run"]:
        _proposals(reply["proposals"])
    read = [
        count(reply["read"][kind], one) for kind, one in _SOURCES.items() if reply["read"][kind]
    ]
    read += [count(reply["commits"], "commit")] * bool(reply["commits"])
    nothing = "Found no rule file, guide, manifest, CI file, document or commit to read."
    print(terminal.wrapped(f"Read {listed(read)}." if read else nothing))
    if reply["skipped"]:
        print(terminal.wrapped(f"Files skipped: {tree.in_words(reply['skipped'])}."))
    if not reply["git"]:
        print("This is not a Git repository, so there was no history to read.")
    if read:
        _stored(reply)
    if reply["offline"]:
        terminal.note("Alaya did not answer, so this also counts whatever is already stored.")
    if not reply["dry_run"] and (reply["drafts"] or reply["evidence"]):
        changes.masked(reply)
        _next_steps(reply, path)


def _proposals(proposals: list[Json]) -> None:
    for dimension, title in _KINDS.items():
        if same := [one for one in proposals if one["dimension"] == dimension]:
            print(terminal.styled(title, "bold"))
            for one in same:
                cited = (place if ":" in place else place[:10] for place in one["evidence"])
                print(terminal.wrapped(one["text"], "  "))
                print(terminal.styled(f"    {', '.join(cited)}", "dim"))
            print()


def _stored(reply: Json) -> None:
    proposals, drafts, dry = reply["proposals"], reply["drafts"], reply["dry_run"]
    if not drafts and not reply["evidence"]:
        print(terminal.safe(f"Nothing is new to {reply['workspace']}."))
        return
    propose, keep = ("Would propose", "keep") if dry else ("Proposed", "kept")
    evidence = f"{keep} {count(reply['evidence'], 'passage')} as evidence"
    said = f"{propose} {count(drafts, 'draft')} and {evidence} in {reply['workspace']}."
    print(f"\n{terminal.wrapped(said)}")
    if drafts < len(proposals):
        print(f"{len(proposals) - drafts:,} more had been proposed before.")
    elif not dry:
        for dimension, title in _KINDS.items():
            if same := [one["text"] for one in proposals if one["dimension"] == dimension]:
                first = terminal.start_of(same[0], min(terminal.width(), 100) - 20)
                print(f"  {len(same):>2} {title:<13}{terminal.styled(first, 'dim')}")
    if reply["left_out"]:
        print(f"Left out {count(reply['left_out'], 'weaker draft')}; recall finds their passages.")
    if reply["tasks"]:
        wait = "would wait" if dry else "waits" if reply["tasks"] == 1 else "wait"
        print(f"{count(reply['tasks'], 'passage')} {wait} for an attached agent to classify.")


def _next_steps(reply: Json, path: str) -> None:
    import shlex

    steps = {
        "alaya review": "Accept or reject the drafts" * bool(reply["drafts"]),
        f"alaya extract {shlex.quote(path)}": "Add facts about the code",
        f"alaya undo {short(reply['import_id'])}": "Take it all back",
    }
    print(f"\n{terminal.styled('Next', 'bold')}")
    terminal.table(("", ""), [(f"  {step}", why) for step, why in steps.items() if why])
