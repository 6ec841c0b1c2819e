"""How privacy terms, a scan, and an erasure's preview and receipt read in a terminal."""

from collections.abc import Callable

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import changes
from alaya_cli.terminal import count, safe, styled

_TIES = {
    "named": "asked for",
    "copy": "same words",
    "drawn": "drawn from it",
    "source": "said it",
    "earlier": "earlier version",
    "duplicate": "duplicate",
}
_STATES = {"cleared": "cleared", "waiting": "waiting", "not_cleared": "NOT CLEARED"}
_QUOTED = 80


def _terms(reply: Json) -> None:
    ours, own = reply["of_workspace"], reply["own"]
    print(f"This workspace's privacy preset is {ours['preset']}.")
    terminal.say(
        "Credentials, cards, bank and identity numbers and a minor's age are always masked.", "dim"
    )
    columns = {"Workspace": ours, **({"Yours": own, "In force": reply} if own else {})}
    rows = [
        (kind.replace("_", " "), *(_treatment(kind, one) for one in columns.values()))
        for kind in reply["treatments"]
    ]
    kept = (f"{days:g} d" if (days := one["turn_days"]) else "for ever" for one in columns.values())
    print()
    terminal.table(("", *columns), [*rows, ("turns kept", *kept)])


def _treatment(kind: str, terms: Json) -> str:
    how: str = terms["treatments"][kind]
    return "mask, as a bracket" if (kind, how) == ("compensation", "mask") else how


def _terms_set(reply: Json) -> None:
    _terms(reply)
    if set(reply["treatments"].values()) != {"allow"}:
        terminal.say(
            "\nOlder text is masked as it is read. `alaya privacy scan` masks it on disk.", "dim"
        )


def _scanned(reply: Json) -> None:
    if not reply["changed"]:
        print("Today's rules change nothing that is stored.")
        return
    print(f"{'Would mask' if reply['dry_run'] else 'Masked'} {count(reply['changed'], 'text')}.")
    terminal.table(("", ""), [(kind, f"{n:,}") for kind, n in sorted(reply["kinds"].items())])
    if reply["erasure_id"]:
        _in_progress("Their earlier forms are leaving the disk", reply["erasure_id"])


def _in_progress(what: str, id: str) -> None:
    print(styled(f"{what}: see `alaya erasure receipt {short(id)}`.", "dim"))


def preview(reply: Json, chosen: Json | None = None) -> None:
    if reply["going"]:
        heading = "Once a reviewer accepts, this goes:" if reply["needs_review"] else "This goes:"
        _affected(heading, reply["going"], reply["total"])
    more = (
        reply["hidden"] and f"{reply['hidden']:,} more that only others can see",
        reply["texts"] and f"{count(reply['texts'], 'stored text')}, such as a reason or a query",
        "whatever holds it that only others can see" * ("everyone" in (chosen or {})),
    )
    if also := ", and ".join(filter(None, more)):
        print(f"{'With it' if reply['going'] else 'This goes'}: {also}.")
    if reply["waiting"]:
        _affected("This is sent to review:", reply["waiting"], reply["total_waiting"])
    if not (reply["going"] or also or reply["waiting"]):
        print("Nothing would be forgotten.")
    if reply["kept"]:
        _affected("This is related, and stays:", reply["kept"], len(reply["kept"]))


def _affected(heading: str, some: list[Json], total: int) -> None:
    print(heading)
    rows = [
        (
            f"  {short(one['object_id'])}",
            one["standing"],
            _TIES.get(one["tie"], ""),
            terminal.start_of(one["text"], _QUOTED),
        )
        for one in some
    ]
    terminal.table(("",) * 4, rows)
    if total > len(some):
        print(f"  and {total - len(some):,} more")


def forgot(reply: Json) -> None:
    total = reply["forgotten"]
    if reply["object_id"]:
        along = f", and {total - 1:,} more with it" * (total > 1)
        print(f"{short(reply['object_id'])} {'is' if total else 'was already'} forgotten{along}.")
    elif total:
        print(f"Forgotten: {count(total, 'item')}.")
    elif not reply["waiting"]:
        print("Nothing that you can see in this workspace matches, so nothing was forgotten.")
    if reply["waiting"]:
        waiting = count(reply["waiting"], "erasure")
        print(f"Under `team`, another person must accept {waiting}, with `alaya review`.")
    if reply["kept"]:
        print(f"Related, and still there: {', '.join(map(short, reply['kept']))}.")
    if reply.get("unsent"):
        print(f"Removed from this machine's spool: {reply['unsent']:,}.")
    if reply["object_id"] and total:
        command = "`alaya forget --phrase - --dry-run`, and type its words"
        print(styled(f"To find other mentions of it, run {command}.", "dim"))
    if reply["reason_kept"]:
        terminal.note("The reason is kept, in the record of this erasure.")
    elif reply["reason_kept"] is False:
        terminal.note("The reason repeats what is forgotten, so it is not kept.", "yellow")
    changes.masked(reply)
    if "receipt" in reply:
        print()
        _receipt(reply["receipt"])
    elif reply["erasure_id"]:
        _in_progress("It is leaving the disk", reply["erasure_id"])


def _who(one: Json) -> str:
    return safe(one["agent"] + f" ({one['person']})" * (one["agent"] != one["person"]))


def _moment(time: str) -> str:
    return f"{time[:19].replace('T', ' ')} UTC"


def _receipt(reply: Json) -> None:
    named = [short(id) for id in reply["object_ids"][:8]]
    more = f" and {reply['objects'] - len(named):,} more" * (reply["objects"] > len(named))
    terminal.facts(
        {
            "Erasure": reply["erasure_id"],
            "By": f"{_who(reply)}, under {', '.join(reply['rules'])}",
            "Of": ", ".join(named) + more,
            "Asked": _moment(reply["requested_at"]),
            "Finished": _moment(reply["finished_at"]) if reply["finished_at"] else "not yet",
        }
    )
    print()
    rows = [(one["name"], _STATES[one["state"]], one["detail"]) for one in reply["stores"]]
    terminal.table(("Store", "State", ""), rows)
    print("\nOut of reach:")
    for line in reply["out_of_reach"]:
        print(terminal.wrapped(line, "  "))


def _erasures(reply: Json) -> None:
    if not reply["erasures"]:
        print("Nothing has been erased here that you may see.")
        return
    rows = [
        (
            *(short(one["erasure_id"]), _moment(one["requested_at"]), _who(one)),
            *(f"{one['objects']:,}", "finished" if one["finished_at"] else "under way"),
        )
        for one in reply["erasures"]
    ]
    terminal.table(("Erasure", "Asked", "By", "Objects", "State"), rows)


FORMATS: dict[str, Callable[[Json], None]] = {
    "privacy.show": _terms,
    "privacy.set": _terms_set,
    "privacy.scan": _scanned,
    "erasure.preview": preview,
    "erasure.receipt": _receipt,
    "erasure.list": _erasures,
}
