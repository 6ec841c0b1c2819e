"""How the garden's work, its findings and its paths read in a terminal."""

from collections.abc import Callable

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, count, safe, start_of, styled

_SHOWN = 5  # Steps of each action.
_IDS = 6
_CHECKPOINT = "The weekly checkpoint is due: `alaya checkpoint`."


def _tally(counts: Json) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def _text(one: Json, most: int = 100) -> str:
    return start_of(one["text"] or "(forgotten)", most)


def _named(one: Json) -> str:
    text = _text(one, min(terminal.width() - 20, 200))
    return f"{styled(short(one['object_id']), 'cyan')}  {text}"


def passed(reply: Json) -> None:
    for action, total in reply["counts"].items():
        steps = [one for one in reply["steps"] if one["action"] == action][:_SHOWN]
        title = f"would {action}" if reply["dry_run"] else action
        print(styled(f"{steps[0]['role'].capitalize()}: {title} ({total:,})", "bold"))
        for step in steps:
            named = " ".join(map(short, step["object_ids"][:_IDS]))
            print(safe(f"  {named}{' …' * (len(step['object_ids']) > _IDS)}  {step['why']}"))
        if total > len(steps):
            print(styled(f"  And {total - len(steps):,} more.", "dim"))
    if not reply["counts"] and not reply["failures"]:
        print(f"There {'is' if reply['dry_run'] else 'was'} nothing to do.")
    elif reply["dry_run"]:
        print("Nothing was changed.")
    elif any(action.startswith("propose") for action in reply["counts"]):
        print("`alaya review` has the proposals that governance let through.")
    if not reply["dry_run"] and "raise finding" in reply["counts"]:
        print("`alaya health` has the findings.")


def _status(reply: Json) -> None:
    last = reply["last_checkpoint"]
    facts = [
        ("Presence", _tally(reply["presence"])),
        ("Retention", _tally(reply["retention"])),
        ("Findings", f"{reply['findings']:,}, in `alaya health`"),
        ("Proposals", f"{reply['suggestions']:,}, in `alaya review`"),
        ("Clusters", f"{reply['clusters']:,}"),
        (
            "Checkpoint",
            (age(last) if last else "never held") + ", and due" * reply["checkpoint_due"],
        ),
    ]
    terminal.table(("", ""), facts)
    print()
    rows = [
        (
            one["role"],
            one["task"],
            f"{one['period_seconds'] / 60:.0f} min",
            one["state"],
            age(one["last_run"]) if one["last_run"] else "never",
            f"{one['runs']:,}",
            f"{one['examined']:,} in {one['seconds']:.1f} s, {count(one['recorded'], 'event')}",
        )
        for one in reply["tasks"]
    ]
    terminal.table(("Role", "Task", "Every", "State", "Last run", "Runs", "Examined"), rows)
    for one in reply["tasks"]:
        if one["problem"]:
            failed = f"`{one['task']}` has failed {count(one['failures'], 'time')} in a row."
            terminal.say(f"\n{failed * bool(one['failures'])} {one['problem']}", "yellow")
    if not reply["scheduled"]:
        print("\nALAYA_GARDEN_SECONDS is 0, so only `alaya garden run` runs these.")
    print(styled("\n`alaya garden run --dry-run` says what would happen, and why.", "dim"))


def command(action: Json) -> str:
    """The command line that an action is."""
    given = [one for value in action["input"].values() for one in _as_words(value)]
    if action["operation"] == "remember":
        return f"alaya remember TEXT --evidence {given[0]}"
    return " ".join(
        ["alaya", *action["operation"].split("."), *given, *map(str.upper, action["needs"])]
    )


def _as_words(value: str | list[str]) -> list[str]:
    return [short(one) for one in ([value] if isinstance(value, str) else value)]


def _listed(one: Json) -> None:
    print(f"  {_named(one)}")
    print(terminal.wrapped(one["why"], " " * 12))
    print(styled(" " * 12 + " | ".join(map(command, one["actions"])), "dim"))


def _inbox(reply: Json) -> None:
    for group in reply["groups"]:
        print(styled(f"{group['summary']} ({group['count']:,}; {group['kind']})", "bold"))
        for one in group["findings"]:
            _listed(one)
        if more := group["count"] - len(group["findings"]):
            print(styled(f"  And {more:,} more.", "dim"))
        print()
    if not reply["groups"]:
        print("The Auditor has found nothing to look at.")
    if reply["checkpoint_due"]:
        print(_CHECKPOINT)


def _stale(reply: Json) -> None:
    if not (memories := reply["memories"]):
        print("No active memory is that old and that idle.")
        terminal.note("For those whose code has moved, run `alaya health --kind stale_code`.")
        return
    rows = [
        (
            short(one["object_id"]),
            one["dimension"],
            one["presence"],
            age(one["idle_since"]).removesuffix(" ago"),
            f"{one['uses']:,}",
            f"{one['retention_score']:.2f}",
            _text(one),
        )
        for one in memories
    ]
    terminal.table(("ID", "Kind", "Presence", "Idle", "Uses", "Retention", "Text"), rows)
    if more := reply["total_count"] - len(rows):
        print(f"And {more:,} more.")
    print(styled("`alaya keep ID`, `alaya retract ID` or `alaya lock ID` settles one.", "dim"))


def agenda(reply: Json) -> None:
    for one in reply["memories"]:
        _listed(one)
    if not reply["memories"]:
        print("Nothing needs keeping, removing or locking.")
    elif reply["due"]:
        print("\nOnce you have been through these, run `alaya checkpoint finish`.")


def _kept(reply: Json) -> None:
    woken = " It is hot again." * reply["woken"]
    cleared = f" {count(len(reply['cleared']), 'finding')} cleared." * bool(reply["cleared"])
    print(f"Kept {short(reply['object_id'])}.{woken}{cleared}")


def _paths(reply: Json) -> None:
    for one in reply["paths"]:
        classes = f"{one['stability']}, {one['governance_class'].replace('_', ' ')}"
        facts = f"weight {one['weight']:.2f}, {count(one['supports'], 'support')}, {classes}"
        print(f"{styled(short(one['path_id']), 'bold')}  {facts}; last used {age(one['used_at'])}")
        leads = ("used", "with") if one["kind"] == "together" else ("found", "used")
        for lead, end in zip(leads, (one["source"], one["target"]), strict=True):
            print(f"  {lead:<6}{_named(end)}")
    if more := reply["total_count"] - len(reply["paths"]):
        print(f"And {more:,} more.")
    if not reply["paths"]:
        print("There is no such path. They are learned from receipts that name what was used.")
    if reply["overlaps"]:
        print()
        _overlaps(reply)


def _overlaps(reply: Json) -> None:
    rows = [(*o["agents"], f"{o['shared']:,}", f"{o['jaccard']:.2f}") for o in reply["overlaps"]]
    if rows:
        terminal.table(("Agent", "Agent", "Both used", "Jaccard, over 30 days"), rows)
    else:
        print("No two agents have used a shared memory in the last 30 days.")


def _path_set(reply: Json) -> None:
    state = "retired" if reply["retired"] else f"live, with the weight {reply['weight']:.2f}"
    print(f"Path {short(reply['path_id'])} is {state}.")


def _clusters(reply: Json) -> None:
    for one in reply["clusters"]:
        facts = f"{one['size']:,} memories, mean weight {one['weight']:.2f}"
        print(f"{styled(short(one['cluster_id']), 'bold')}  {facts}")
        for member in one["members"]:
            mark = " (bridge)" * (member["object_id"] in one["bridges"])
            print(f"  {_named(member)}{mark}")
    if more := reply["total_count"] - len(reply["clusters"]):
        print(f"And {more:,} more.")
    if not reply["clusters"]:
        print("No three shared memories are linked, or used together.")
    if reply["snapshots"]:
        print(styled(f"The last snapshot was {age(reply['snapshots'][0]['time'])}.", "dim"))


FORMATS: dict[str, Callable[[Json], None]] = {
    "garden.expire": passed,
    "garden.status": _status,
    "garden.paths": _paths,
    "garden.overlaps": _overlaps,
    "garden.path": _path_set,
    "garden.clusters": _clusters,
    "health": _inbox,
    "stale": _stale,
    "keep": _kept,
    "checkpoint.list": agenda,
    "checkpoint.finish": lambda reply: print(
        f"The next is due {terminal.ahead(reply['next_due'])}."
    ),
}
