"""`alaya import`."""

import os
from collections import Counter
from pathlib import Path

from alaya.errors import Invalid
from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import changes
from alaya_cli.hooks.marks import UNCAPTURED, Marks
from alaya_cli.invocation import Invocation
from alaya_cli.readers import history, selection
from alaya_cli.readers.detection import WORKSPACE, is_a_copy
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record
from alaya_cli.readers.selection import Selection
from alaya_cli.sending import Sending, reachable
from alaya_cli.terminal import count

_SHOWN = 20
_FORMAT_HINT = (
    "`alaya import --help` lists the formats. In the turn format, each line is one JSON object: "
    '{"id", "session", "speaker", "text"}.'
)


def run(invocation: Invocation) -> None:
    args = invocation.args
    if not args.paths and not args.history:
        raise Invalid(
            "Nothing was named to import.",
            hint="Give a file or a folder, or `--history` for this project's transcripts.",
        )
    if _is_a_workspace(invocation):
        from alaya_cli.verbs import moving

        return moving.import_(invocation)
    client = reachable(invocation) if args.dry_run else invocation.client
    chosen = _chosen(invocation)
    work = Sending(client, dry_run=args.dry_run, extract=not args.no_extract)
    with work.undoable():
        files = _send(chosen, work)
    problems = sorted(work.problems, key=lambda problem: (problem["file"], problem["line"]))
    if len(problems) == work.records and not args.history:
        _refuse(args.paths, chosen, problems)
    for problem in problems[:_SHOWN]:
        terminal.note(f"Skipped {_place(problem, chosen)}: {problem['message']}", "yellow")
    if len(problems) > _SHOWN:
        terminal.note(f"`--json` lists all {len(problems):,} problems.", "yellow")
    reply = {
        "import_id": work.id,
        **work.counts,
        "skipped": work.records - work.counts["imported"],
        "by_role": work.roles,
        "problems": problems,
        "masked": sorted(work.masked),
        "files": files,
        "passed_over": chosen.passed_over,
        "dry_run": args.dry_run,
        "offline": client is None,
    }
    return invocation.reply(reply, lambda reply: _summary(reply, invocation))


def _is_a_workspace(invocation: Invocation) -> bool:
    args = invocation.args
    if args.format == WORKSPACE or (not args.format and any(map(is_a_copy, args.paths))):
        if len(args.paths) != 1 or args.history:
            raise Invalid(
                "An export of a workspace is imported alone.", hint="Name only that file."
            )
        return True
    if args.renames or args.same_people or args.passphrase or args.identity:
        if lost := next((path for path in args.paths if not os.path.lexists(path)), None):
            raise Invalid(f"Cannot read {lost}: there is no such file.", hint="Check the path.")
        raise Invalid(
            "That does not begin as a file from `alaya export` does.",
            hint="--as, --same-people, --passphrase and --identity are only for one of those.",
        )
    return False


def _chosen(invocation: Invocation) -> Selection:
    args, chosen = invocation.args, Selection()
    for path in args.paths:
        if not path:
            raise Invalid("A path is empty.", hint="Write `.` for this folder.")
        chosen.add(Path(path), args.format)
    if args.history:
        with terminal.progress("Looking for transcripts"):
            for source, format in history.of_project(Path.cwd(), invocation.home, chosen.fail):
                if args.format in (None, format) and not _was_private(invocation, source, format):
                    chosen.keep(source, format)
    return chosen


def _was_private(invocation: Invocation, source: Source, format: str) -> bool:
    first = next((one.turn for one in selection.records(source, format) if one.turn), None)
    source.done = 0
    return bool(first and Marks(invocation.home, first["session"]).read(UNCAPTURED))


def _send(chosen: Selection, work: Sending) -> list[Json]:
    """Says how many records each file held."""
    for source, reason in chosen.unread:
        work.add(source.path, Record(0, problem=reason))
    sources = [source for source, _ in chosen.files.values()]
    total, done, files = sum(source.size for source in sources), 0, []
    what = sources[0].path.name if len(sources) == 1 else count(len(sources), "file")
    with terminal.progress(f"Reading {what}") as report:
        for source, format in chosen.files.values():
            held = 0
            for record in selection.records(source, format):
                work.add(source.path, record)
                held += not record.problem
                report(done + min(source.done, source.size), total)
            done += source.size
            files.append({"path": str(source.path), "format": format, "records": held})
        work.finish()
    return files


def _refuse(paths: list[str], chosen: Selection, problems: list[Json]) -> None:
    """A transcript in which nobody spoke is no fault, but an empty file or folder likely is."""
    if problems:
        place = _place(problems[0], chosen)
        why = f"{place.capitalize() if place.startswith('line ') else place}: " * (
            place != paths[0]
        )
        why += problems[0]["message"]
    elif not chosen.files:
        why = "No file in it is in a known format."
    elif all(not source.read(1000).strip(" \t\n[]") for source, _ in chosen.files.values()):
        why = "It is empty."
    else:
        return
    raise Invalid(f"There is nothing to import in {', '.join(paths)}. {why}", hint=_FORMAT_HINT)


def _place(problem: Json, chosen: Selection) -> str:
    if not problem["line"]:
        return str(problem["file"])
    is_alone = len(chosen.files) + len(chosen.unread) == 1
    return f"line {problem['line']}" + f" of {problem['file']}" * (not is_alone)


def _summary(reply: Json, invocation: Invocation) -> None:
    if invocation.args.history and not reply["files"]:
        places = ", ".join(map(str, history.places()))
        print(terminal.safe(f"There are no transcripts of this project in {places}."))
        return
    _files(reply)
    dry, bad = reply["dry_run"], len(reply["problems"])
    verb = "Would import" if dry else "Imported"
    parts = [f"{verb} {_amounts(reply)} into {invocation.workspace}"]
    if known := reply["skipped"] - bad:
        parts.append(
            f"{known:,} {'repeated' if reply['offline'] else 'already stored, or forgotten'}"
        )
    if bad:
        parts.append(f"{count(bad, 'bad record')} skipped")
    print(terminal.safe("; ".join(parts)) + ".")
    if reply["unread"]:
        print("Drafts are being drawn from them, for `alaya review`.")
    elif drafts := reply["drafts"] + reply["memories"]:
        where = "would wait for review" if dry else "for `alaya review`"
        print(f"{count(drafts, 'draft')} {where}.")
    if dry and reply["masked"]:
        terminal.note(f"Would be masked: {', '.join(reply['masked'])}.", "yellow")
    elif not dry:
        changes.masked(reply)
    if reply["offline"]:
        terminal.note("Alaya did not answer, so this also counts whatever is already stored.")
    if reply["imported"] and not dry:
        print(f"To take it back: alaya undo {short(reply['import_id'])}")


def _files(reply: Json) -> None:
    files = reply["files"]
    if reply["dry_run"]:
        rows = [(one["format"], f"{one['records']:,}", one["path"]) for one in files[:_SHOWN]]
        terminal.table(("Format", "Records", "File"), rows)
        if len(files) > _SHOWN:
            print(f"`--json` lists all {len(files):,} files.")
    if len(files) > 1 or reply["passed_over"]:
        kinds = Counter(one["format"] for one in files)
        read = ", ".join(f"{number:,} {format}" for format, number in kinds.items())
        others = f"; passed over {reply['passed_over']:,} in other formats"
        print(f"Read {count(len(files), 'file')} ({read}){others * bool(reply['passed_over'])}.")


def _amounts(reply: Json) -> str:
    memories, chunks = reply["memories"], reply["by_role"].get("document", 0)
    amounts = {
        ("turn", "turns"): reply["imported"] - memories - chunks,
        ("document chunk", "document chunks"): chunks,
        ("memory", "memories"): memories,
    }
    named = [f"{number:,} {nouns[number != 1]}" for nouns, number in amounts.items() if number]
    if not named:
        is_turns = all(one["format"] == "turns" for one in reply["files"])
        return "0 turns" if is_turns else "nothing new"
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
