"""`alaya export`, with a function for each format."""

from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from alaya import times
from alaya.errors import Invalid, NotFound
from alaya.operations.exporting import NOTES, ExportNotes, Note, Notes
from alaya.operations.shapes import validated
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.home import locked
from alaya_cli.invocation import Invocation
from alaya_cli.obsidian import vault
from alaya_cli.verbs.calling import patience

_RECENT = "7 days ago"
_LISTED = 20
_OF_NOTES = ("since", "recent", "around", "limit", "private", "dry_run")
_OF_JSONL = ("everyone", "encrypt", "passphrase", "to")
_KEPT = {
    "edited": "You have edited it. Delete it, and the next export writes it anew.",
    "orphaned": "You have edited it, and it is no longer exported. It is yours to delete.",
    "foreign": "It is not a note that Alaya wrote. Move it away, and export again.",
}


def export(run: Invocation) -> None:
    args = run.args
    is_for_notes = args.format == "obsidian"
    for name in _OF_JSONL if is_for_notes else _OF_NOTES:
        if getattr(args, name) not in (None, False):
            needed = "jsonl" if is_for_notes else "obsidian"
            flag = f"--{name.replace('_', '-')}"
            raise Invalid(f"{flag} is for --format {needed}.", hint="See `alaya export --help`.")
    if is_for_notes:
        return _obsidian(run)
    if Path(args.target or ".").expanduser().is_dir():
        raise Invalid(
            "The export needs a file's name, or --format obsidian for notes in a folder.",
            hint="For example: alaya export workspace.jsonl",
        )
    from alaya_cli.verbs import moving

    return moving.export(run)


def _obsidian(run: Invocation) -> None:
    request, is_dry = _request(run), run.args.dry_run
    root = Path(run.args.target or ".").expanduser().absolute()
    folder = vault.folder_in(root, run.workspace)
    chosen, last = _fetch(run, request)
    if "around" in request and not chosen:
        raise NotFound(
            f"No memory in {run.workspace} matches --around, so nothing was changed.",
            hint="Try other words, or leave it out.",
        )
    if chosen and not is_dry:
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder) if folder.is_dir() and not is_dry else nullcontext():
        plan = vault.plan(folder, chosen)
        if not is_dry:
            vault.carry_out(plan)
    report = {
        "workspace": run.workspace,
        "folder": str(folder),
        "dry_run": is_dry,
        "notes": plan.count,
        "left_out": last.left_out,
        "changes": [{"file": one.path.name, "action": one.action} for one in plan.changes],
        "kept": [
            {"file": name, "state": how, "note": _KEPT[how]} for name, how in plan.kept.items()
        ],
        "warnings": last.warnings,
    }
    run.reply(report, _describe)


def _request(run: Invocation) -> Json:
    args, hint = run.args, "See `alaya export --help`."
    if (args.since is not None) + args.recent + (args.around is not None) > 1:
        raise Invalid("--since, --recent and --around each choose the notes.", hint="Give one.")
    body = {"around": args.around, "limit": args.limit, "private": args.private}
    if (since := _RECENT if args.recent else args.since) is not None:
        try:
            body["since"] = times.read(since, datetime.now(UTC), None).isoformat()
        except ValueError as error:
            raise Invalid(f"`--since`: {error}.", hint=hint) from None
    body = {name: value for name, value in body.items() if value is not None}
    try:
        validated(ExportNotes, body, hint)
    except Invalid as error:
        error.message = error.message.replace("`limit`", "`--limit`")
        error.message = error.message.replace("`around`", "`--around`")
        raise
    return body


def _fetch(run: Invocation, request: Json) -> tuple[list[Note], Notes]:
    run.client.timeout = patience(NOTES.name)
    chosen, after = list[Note](), None
    while True:
        page = Notes.model_validate(run.client.call(NOTES.name, {**request, "after": after}))
        chosen += page.notes
        if not (after := page.next):
            return chosen, page


def _describe(report: Json) -> None:
    changes, is_dry = report["changes"], report["dry_run"]
    for row in changes if is_dry or len(changes) <= _LISTED else ():
        colour = {"create": "green", "remove": "red"}.get(row["action"], "yellow")
        print(terminal.styled(row["action"].ljust(8), colour), row["file"])
    for row in report["kept"]:
        print(terminal.styled("keep".ljust(8), "yellow"), f"{row['file']}: {row['note']}")
    counts = Counter(row["action"] for row in changes)
    did = ", ".join(
        f"{n:,} {'would be ' * is_dry}{action}d" for action, n in sorted(counts.items())
    )
    said = f"{terminal.count(report['notes'], 'note')} in {report['folder']}"
    print(terminal.safe(f"{said}; {did or 'nothing to change'}."), flush=True)
    if report["left_out"]:
        terminal.note(f"{report['left_out']:,} more did not fit. Raise --limit.", "yellow")
    if not report["notes"]:
        terminal.note(f"No memory was chosen. The workspace is {report['workspace']}.")
    for warning in report["warnings"]:
        terminal.note(warning, "yellow")
