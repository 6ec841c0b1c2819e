"""`alaya rules export`, `import` and `list`."""

from pathlib import Path

from alaya import ids
from alaya.errors import Invalid, Refused, TooLarge
from alaya.operations.rulefiles import Fates, Rule, Rules
from alaya.rulefiles import KEYS_PER_REQUEST
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.hosts import files
from alaya_cli.invocation import Invocation
from alaya_cli.rulefiles import block, exporting, folder, format, proposing, states
from alaya_cli.rulefiles.folder import FOLDER, Folder
from alaya_cli.rulefiles.states import Finding, Store

_ASKS = {
    "remember": "a new rule",
    "supersede": "to replace {}",
    "lock": "to lock {}",
    "unlock": "to unlock {}",
    "retract": "to retract {}",
}


class _Unfinished(Refused):
    """With `--json`, the report comes with the error."""

    details: Json


def show(run: Invocation) -> None:
    rules, others = _rules(run.client)
    rows = [
        (ids.short(id), "locked" if one.locked else one.dimension, one.path, one.author, one.text)
        for id, one in rules.items()
    ]
    reply = {"rules": [one.model_dump() for one in rules.values()], "others": others}
    columns = ("Id", "Kind", "Path", "Author", "Rule")
    run.reply(reply, lambda _: terminal.table(columns, rows) if rows else print("No rules yet."))


def export(run: Invocation) -> None:
    root, args = folder.root_of(Path.cwd()), run.args
    found = folder.scan(root)
    store, others = _store(run.client, found)
    plan = exporting.plan(states.judge(found, store), store, restore=args.restore)
    changes = []
    for name, rule in sorted(plan.changes.items()):
        before = found.data.get(name)
        after = files.encode(format.write(rule), before) if rule else None
        changes.append(files.Change(root / FOLDER / name, before, after))
    if args.agents_md is not None:
        target = Path(args.agents_md) if args.agents_md else root / "AGENTS.md"
        changes.append(block.change(root, target, store.files.values()))
    changes = [one for one in changes if one.before != one.after]
    is_dry = args.check or args.dry_run
    if not is_dry:
        files.commit(changes)
    behind = [one for one in plan.kept if one.state == "stuck" or not one.is_foreign]
    report = {
        "rules": len(store.rules),
        "others": others,
        "dry_run": is_dry,
        "changes": [
            {"file": one.path.relative_to(root).as_posix(), "action": one.action} for one in changes
        ],
        "kept": [_row(one) for one in plan.kept if one.state != "settled"] + _skipped(found),
    }
    if not run.as_json:
        _print_export(report)
    if args.check and (changes or behind):
        hint = "Run the export without `--check`, and commit what it writes."
        if behind:
            hint = "Import the edits and review them, then export again and commit."
        _fail(report, "The rule files are not up to date.", hint, "STALE")
    _finish(run, report, report["kept"])


def propose(run: Invocation) -> None:
    found = folder.scan(folder.root_of(Path.cwd()))
    store, _ = _store(run.client, found)
    proposals, left = list[Json](), _skipped(found)
    for one in states.judge(found, store):
        if one.state == "unimported":
            row = _proposed(run, one, store)
            (proposals if row["state"] == "proposed" else left).append(row)
        elif one.state != "settled":
            left.append(_row(one))
    report = {"dry_run": run.args.dry_run, "proposals": proposals, "left": left}
    if not run.as_json:
        _print_import(report, has_files=bool(found.files or found.damaged))
    _finish(run, report, left)


def _proposed(run: Invocation, one: Finding, store: Store) -> Json:
    wish = _ASKS[one.ask or ""].format(ids.short(one.rule.id) if one.rule else "")
    row = {**_row(one), "state": "proposed", "operation": one.ask, "note": wish}
    if run.args.dry_run:
        return row
    try:
        reply = proposing.propose(run.client, one, store)
    except (Invalid, Refused, TooLarge) as error:  # One bad file holds up no other.
        return {**row, "state": "stuck", "note": f"{error.message} {error.hint}"}
    if twin := reply.get("duplicate_of"):
        return {**row, "state": "repeated", "note": f"{ids.short(twin)} says this already."}
    notes = [f"{wish}, as {ids.short(reply['review_id'] or reply['object_id'])}"]
    if lock := reply.get("lock_review_id"):
        notes.append(f"to lock it, as {ids.short(lock)}")
    notes += [f"it conflicts with {ids.short(id)}" for id in reply.get("conflicts_with", ())]
    notes += [
        f"a secret was masked ({kind}), and is still in the file"
        for kind in reply.get("masked", ())
    ]
    return {**row, **reply, "note": "; ".join(notes)}


def _rules(client: Client) -> tuple[dict[str, Rule], int]:
    rules: dict[str, Rule] = {}
    after = None
    while True:
        page = Rules.model_validate(client.call("rules.list", {"after": after}))
        rules |= {one.object_id: one for one in page.rules}
        if not (after := page.next):
            return rules, page.others


def _store(client: Client, found: Folder) -> tuple[Store, int]:
    """Fates first, so that a proposal accepted between the calls keeps its file."""
    read, fates = [*found.files.values(), *found.deleted.values()], Fates(ids={}, marks={})
    step = KEYS_PER_REQUEST // 2
    for some in (read[start : start + step] for start in range(0, len(read), step)):
        marks = {mark for one in some for mark in (one.mark, one.exported_mark) if mark}
        body = {"ids": [one.id for one in some if one.id], "marks": sorted(marks)}
        more = Fates.model_validate(client.call("rules.trace", body))
        fates.ids.update(more.ids)
        fates.marks.update(more.marks)
    rules, others = _rules(client)
    return Store(rules, fates), others


def _row(one: Finding) -> Json:
    what = "Its deletion" if one.is_deleted else "It"
    match one.state:
        case "stuck":
            note = one.about
        case "waiting":
            note = f"{what} waits for review, as {ids.short(one.about)}."
        case "rejected":
            note = f"{what} was rejected, as {ids.short(one.about)}."
        case _ if one.is_deleted:
            note = "It was deleted. Run `alaya rules import`, or export with `--restore`."
        case _:
            how = "from another store" if one.is_foreign else "edited" if one.rule else "new"
            note = f"It is {how}. Run `alaya rules import` to propose it."
    return {"file": f"{FOLDER}/{one.name}", "state": one.state, "note": note}


def _skipped(found: Folder) -> list[Json]:
    note = "Only .md files directly in the folder are read."
    return [{"file": f"{FOLDER}/{one}", "state": "skipped", "note": note} for one in found.skipped]


def _finish(run: Invocation, report: Json, rows: list[Json]) -> None:
    if stuck := sum(row["state"] == "stuck" for row in rows):
        message = f"{terminal.count(stuck, 'file')} could not be used, and nothing in it was lost."
        message = message if stuck == 1 else message.replace("in it", "in them")
        _fail(report, message, "Mend what each note says, and run it again.", "BAD_RULE_FILE")
    run.reply(report, lambda _: None)


def _fail(report: Json, message: str, hint: str, code: str) -> None:
    error = _Unfinished(message, hint=hint, code=code)
    error.details = report
    raise error


def _line(word: str, row: Json) -> None:
    colour = {"stuck": "red", "remove": "red", "create": "green", "propose": "green"}
    said = f"{row['file']}: {row['note']}" if "note" in row else row["file"]
    print(
        terminal.styled(word.ljust(8), colour.get(word, "yellow")),
        *terminal.safe(said).splitlines(),
    )


def _print_export(report: Json) -> None:
    for row in report["changes"]:
        _line(row["action"], row)
    for row in report["kept"]:
        _line("stuck" if row["state"] == "stuck" else "keep", row)
    changed = terminal.count(len(report["changes"]), "file")
    did = "would change" if report["dry_run"] else "changed"
    print(f"{terminal.count(report['rules'], 'rule')}; {changed} {did}.", flush=True)
    if report["others"] and (report["changes"] or not report["rules"]):
        terminal.note(f"Episodes, goals and guesses, left out unless locked: {report['others']:,}.")


def _print_import(report: Json, *, has_files: bool) -> None:
    for row in report["proposals"]:
        _line("propose", row)
    for row in report["left"]:
        _line("stuck" if row["state"] == "stuck" else "skip", row)
    made = terminal.count(len(report["proposals"]), "proposal")
    if report["proposals"]:
        last = (
            f"{made} would be made." if report["dry_run"] else f"{made} made. See `alaya review`."
        )
    else:
        last = "Nothing to propose." if has_files else f"There are no rule files in {FOLDER}."
    print(last, flush=True)
