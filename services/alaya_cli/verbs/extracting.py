"""`alaya extract`."""

from pathlib import Path

from alaya.errors import Invalid, Unavailable
from alaya_cli import terminal, tree, workspaces
from alaya_cli.client import Json
from alaya_cli.extracting.planning import Scope
from alaya_cli.extracting.running import Extraction
from alaya_cli.formats import changes
from alaya_cli.hooks import following
from alaya_cli.invocation import Invocation
from alaya_cli.terminal import count

_OFFLINE = "Alaya did not answer, so this also counts whatever is already stored."


def run(invocation: Invocation) -> None:
    args = invocation.args
    if args.in_path == "":
        raise Invalid("The path is empty.", hint="Write `.` for this folder.")
    root, under = tree.located(Path(args.in_path or "."))
    project, dry_run = workspaces.of_folder(root, invocation.home), bool(args.in_dry_run)
    workspace = getattr(args, "workspace", invocation.settings.workspace) or project
    scope = Scope(root, under, args.in_languages or (), args.follow)
    try:
        client = invocation.connect(invocation.settings.token, workspace)
        work = Extraction(client, project, scope, dry_run=dry_run)
    except Unavailable:
        if not dry_run:
            raise
        work = Extraction(None, project, scope, dry_run=True)
        work.plan.notes.append(_OFFLINE)
    if work.size:
        with terminal.progress(f"Reading {count(work.size, 'file')}") as report:
            reply = work.run(report)
    else:
        reply = work.run()
    if not (dry_run or args.follow):
        following.begin(invocation.home, workspace)
    invocation.reply(reply, lambda _: _summary(reply, workspace))


def _summary(reply: Json, workspace: str) -> None:
    is_dry, lines = reply["dry_run"], []
    if reply["files"]:
        read = f"{count(reply['files'], 'file')} and {count(reply['lines'], 'line')} of code"
        lines.append(f"{'Would read' if is_dry else 'Read'} {read} into {workspace}.")
    elif not reply["removed"]:
        lines.append(
            "Nothing has changed."
            if reply["unchanged"] or reply["own"]
            else "There is no file to read."
        )
    print(*map(terminal.safe, lines), sep="\n", end="\n" * bool(lines))
    errors = f"{count(reply['with_errors'], 'file')} with syntax errors, read as far as they go"
    own = f"{count(reply['own'], 'file')} that the main branch does not have as you do"
    terminal.facts(
        {
            "Languages": _counted(reply["languages"]),
            "Facts": _counted(reply["facts"]),
            "Unchanged": reply["unchanged"] and count(reply["unchanged"], "file"),
            "Removed": reply["removed"] and count(reply["removed"], "file"),
            "Your own": reply["own"] and own,
            "In part": reply["with_errors"] and errors,
            "Skipped": _counted(reply["skipped"]),
        }
    )
    for note in reply["notes"]:
        terminal.note(note)
    changes.masked(reply)
    if reply["facts"] and not (is_dry or reply["unchanged"]):
        print('Ask it: alaya search "who calls NAME", or alaya graph NAME --out graph.html')


def _counted(counts: Json) -> str:
    return tree.in_words(tree.Skipped(counts))
