"""`alaya export` and `alaya import` of a whole workspace."""

from collections.abc import Iterator

from pydantic import TypeAdapter, ValidationError

from alaya.errors import Invalid, Unavailable
from alaya.operations.shapes import Name
from alaya_cli import copies, packing, terminal
from alaya_cli.client import Json
from alaya_cli.formats import changes
from alaya_cli.invocation import Invocation
from alaya_cli.terminal import count
from alaya_cli.verbs import stack
from alaya_maintenance import app


def export(run: Invocation) -> None:
    name, report = run.args.target, Json()
    ask = copies.asker(run, run.client)

    def make(progress: copies.Progress) -> Iterator[bytes]:
        ask("transfer.check", {"ids": []})  # It refuses whoever may not export, before any wait.
        try:
            stack.wait_until(run, _has_reacted)
        except Unavailable as error:
            terminal.note(f"{error.message} The latest turns may lack their drafts.", "yellow")
        chunks = app.export_workspace(
            ask, progress, report, run.workspace, everyone=run.args.everyone
        )
        return packing.compressed(chunks) if name.endswith((".gz", ".gz.age")) else chunks

    def describe(reply: Json) -> None:
        copies.tell(reply, f"{_amounts(reply)} of {run.workspace}, with their history")
        if reply["withheld"]:
            terminal.note(
                f"Left out: {reply['withheld']:,} that only other people may see. "
                "--everyone takes those too.",
                "yellow",
            )

    saved = copies.save(run, name, "export", make)
    run.reply({"workspace": run.workspace} | saved | report, describe)


def _has_reacted(report: Json) -> bool:
    """An import starts no reaction, so the drafts that are still to be drawn must be there."""
    drawing = (report["services"][name] for name in ("perception", "governance"))
    return not any(one["backlog"] or one["position"] < report["head"] for one in drawing)


def _amounts(reply: Json) -> str:
    memories = f"{reply['memories']:,} {'memory' if reply['memories'] == 1 else 'memories'}"
    return f"{memories} and {count(reply['turns'], 'turn')}"


def import_(run: Invocation) -> None:
    args, renames = run.args, _renames(run.args.renames or [])
    with copies.opened(run, args.paths[0]) as file, terminal.progress("Importing") as progress:
        job = app.Import(
            file, run.workspace, renames, args.same_people, args.dry_run, not run.settings.url
        )
        reply = app.import_workspace(copies.asker(run, run.client), progress, job)
    if reply["imported"] and not args.dry_run:
        head = run.client.call("status")["head"]
        stack.wait_until(run, lambda now: now["services"]["recall"]["position"] >= head)
    run.reply({"workspace": run.workspace, **reply}, _describe_import)


def _renames(given: list[str]) -> dict[str | None, str]:
    renames = {}
    for one in given:
        old, _, new = one.rpartition("=")
        try:
            renames[old.strip() or None] = TypeAdapter(Name).validate_python(new)
        except ValidationError:
            raise Invalid(
                "--as takes a person's name here, or OLD=NEW.",
                hint="A name has up to 64 letters, digits, spaces and . _ - @ + '",
            ) from None
    return renames


def _describe_import(reply: Json) -> None:
    verb = "Would import" if reply["dry_run"] else "Imported"
    what = f"{_amounts(reply)}, with their history," if reply["imported"] else "nothing new"
    said = f"{verb} {what} from {reply['from_workspace']} into {reply['workspace']}"
    print(
        terminal.safe(said + f"; {reply['skipped']:,} entries were here" * bool(reply["skipped"]))
        + "."
    )
    if not reply["imported"]:
        return
    people = (old if old == new else f"{old} as {new}" for old, new in reply["people"].items())
    tokens = (
        f"{old} as {new}"
        for old, new in reply["renamed_tokens"].items()
        if old not in reply["people"]
    )
    standing = ", ".join(
        f"{number:,} {name}" for name, number in reply["standing"].items() if number
    )
    terminal.facts(
        {
            "People": ", ".join(people),
            "Tokens": ", ".join(tokens),
            "Standing": standing and f"{standing}, on the file's word and with no review here",
            "Ids": reply["new_ids"] and "New, since this server has the old. Short ids stay.",
            "Overruled": reply["overruled"]
            and f"{count(reply['overruled'], 'change')} to what was decided or forgotten here",
            "Left out": reply["forgotten_here"]
            and f"{reply['forgotten_here']:,} that this server has forgotten before",
            "Not taken": reply["settings"]
            and f"Its settings. See `alaya {'`, `alaya '.join(reply['settings'])}`.",
        }
    )
    changes.masked(reply)
