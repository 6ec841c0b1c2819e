"""How the past reads in a terminal."""

from collections.abc import Callable, Iterable

from alaya.ids import short
from alaya.vocabulary import Via, who
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import clock, count, one_line, start_of, styled

_INDENT = " " * 21
_USAGE = {
    "used": ", and used it",
    "harmful": ", and said that it did harm",
    "skipped": ", and did not use it",
    "not_applicable": ", and found that it did not apply",
    None: "",
}
_VIA: dict[Via, str] = {
    "recall": "a recall",
    "context": "a prompt",
    "briefing": "the session's start",
    "chat": "a chat",
}


def _line(time: str, sentence: str, aside: str = "") -> None:
    text = terminal.wrapped(one_line(sentence), _INDENT).lstrip()
    print(f"{styled(clock(time), 'dim')}  {text}" + f"  {styled(aside, 'dim')}" * bool(aside))


def _quote(text: str | None, indent: str = "  ") -> None:
    """Each line is marked, so that none can pass for one of Alaya's own."""
    print(terminal.wrapped(text or "(Its words are gone, or are private.)", f"{indent}│ "))


def _heading(memory: Json) -> None:
    held = styled(", in quarantine", "yellow") * memory["quarantined"]
    standing = terminal.standing(memory["standing"])
    print(f"{styled(short(memory['object_id']), 'bold')}  {standing}{held}")
    _quote(memory["text"], "")
    print()


def _event(event: Json) -> None:
    is_revertible = event["kind"] in ("statement", "decision", "correction")
    is_revertible &= event["type"] not in ("signal.emitted", "memory.supported", "object.forgotten")
    _line(
        event["time"],
        event["sentence"],
        f"[{short(event['decision_id'])}]" if is_revertible else "",
    )
    if event["reason"]:
        print(styled(f"{_INDENT}Reason: {start_of(event['reason'], 300)}", "dim"))


def sentences(events: Iterable[Json]) -> None:
    for event in events:
        _event(event)


def _feed(reply: Json) -> None:
    sentences(reply["events"])
    if not reply["events"]:
        print("Nothing that you may see has happened here, or nothing passes the filters.")
        terminal.note("--person and --agent take exact names, as `alaya token list` shows them.")
    elif reply["more"]:
        terminal.note("There is more. Raise --limit, or narrow it with --since and --until.")


def _why(reply: Json) -> None:
    _heading(reply)
    quotes = {one["object_id"]: one["text"] for one in reply["evidence"] if one["speaker"]}
    given = list(reply["deliveries"])
    for event in (*reply["history"], None):
        while given and (event is None or given[0]["time"] < event["time"]):
            one = given.pop(0)
            said = f"{who(one['agent'], one['person'])} was given it with {_VIA[one['via']]}"
            said += f" as of {clock(one['as_of'])}" if one["as_of"] else ""
            _line(
                one["time"],
                f"{said}{_USAGE[one['usage']]}.",
                f"delivery {short(one['delivery_id'])}",
            )
        if event:
            _event(event)
            if event["type"] == "turn.captured" and event["object_id"] in quotes:
                _quote(start_of(quotes[event["object_id"]], 300), _INDENT)
    cites = [
        f"{short(one['object_id'])} ({one['standing']})"
        if one["object_id"]
        else one_line(one["ref"])
        for one in reply["evidence"]
        if not one["speaker"]
    ]
    cites += [f"{reply['hidden_evidence']} that you may not see"] * bool(reply["hidden_evidence"])
    left_out = reply["history_count"] - len(reply["history"])
    ending = [
        f"It cites {', '.join(cites)}." * bool(cites),
        f"{count(left_out, 'event')} in the middle are left out." * bool(left_out),
        "It has not been given to anybody whom you may see." * (not reply["deliveries"]),
        "Earlier deliveries are left out; `alaya impact` sums up all." * reply["more_deliveries"],
    ]
    if remarks := list(filter(None, ending)):
        print("", *remarks, sep="\n")


def _impact(reply: Json) -> None:
    _heading(reply)
    users = [one["agent"] for one in reply["agents"] if one["used"]]
    reached = (
        f"{count(len(reply['agents']), 'agent')}, in {count(reply['session_count'], 'session')}"
    )
    used = f" Used by {', '.join(users)}." if users else " None has said that it used it."
    print(terminal.safe(f"Given to {reached}.{used}") if reply["agents"] else "Given to nobody.")
    rows = [
        (
            short(one["session"]),
            clock(one["first_at"]),
            "yes" if one["used"] else "",
            clock(one["told_at"]) if one["told_at"] else "",
            who(one["agent"], one["person"]) + ", in another workspace" * one["elsewhere"],
        )
        for one in reply["sessions"]
    ]
    if rows:
        terminal.table(("Session", "First given", "Used", "Corrected", "Agent"), rows)
    if reply["session_count"] > len(rows):
        print(styled(f"These are the {len(rows):,} that were active last.", "dim"))
    if reply["derived"]:
        print(f"\n{styled('Derived from it', 'bold')}")
    for one in reply["derived"]:
        state = one["standing"] + ", in quarantine" * one["quarantined"]
        print(f"  {short(one['object_id'])}  {state}  {start_of(one['text'] or '(forgotten)', 80)}")
    if reply["commits"]:
        print(f"\n{styled('Commits that followed', 'bold')}")
    for one in reply["commits"]:
        where = f"session {short(one['session'])}" if one["same_session"] else f"by {one['agent']}"
        subject = start_of(one["text"].partition("\n")[0], 80)
        print(f"  {clock(one['time'])}  {subject}  {styled(where, 'dim')}")
    if len({one["person"] for one in reply["agents"]}) > 1:
        terminal.note("A commit is seen only by its own person. Ask the others to run this too.")


def _delivery(reply: Json) -> None:
    where = f"delivery {short(reply['delivery_id'])}, session {short(reply['session'] or '')}"
    past = f", as of {clock(reply['as_of'])}" if reply["as_of"] else ""
    _line(
        reply["time"],
        f"{who(reply['agent'], reply['person'])}, with {_VIA[reply['via']]}{past}",
        where,
    )
    if reply["afresh"]:
        print(styled("  It had lost what it was given before.", "dim"))
    for one in reply["corrections"]:
        print(styled(f"  Correction: {one['notice']}", "yellow"))
    for one in reply["objects"]:
        has_changed = one["standing_now"] != one["standing"]
        marks = (
            "as a rule" * one["as_rule"],
            (one["usage"] or "").replace("_", " "),
            f"now {one['standing_now']}" * has_changed,
        )
        about = styled(" · ".join(filter(None, marks)), "yellow" if has_changed else "dim")
        print(
            f"  {short(one['object_id'])}  {terminal.standing(one['standing'])}  {about}".rstrip()
        )
        _quote(one["text"], "  ")
    if not reply["objects"] and not reply["corrections"]:
        print("  Nothing was given, that you may see.")


def _session(reply: Json) -> None:
    if reply["more"]:
        terminal.note("Earlier deliveries are left out. Raise --limit, or give --until.")
    for number, delivery in enumerate(reply["deliveries"]):
        print(end="\n" * bool(number))
        _delivery(delivery)
    if not reply["deliveries"]:
        print("It has been given nothing that you may see.")


def _diff(reply: Json) -> None:
    print(styled(f"From {clock(reply['since'])} to {clock(reply['until'], zoned=True)}", "dim"))
    for way, title, mark, colour in (
        ("added", "Came to believe", "+", "green"),
        ("removed", "Stopped believing", "-", "red"),
        ("changed", "Changed", "~", "yellow"),
    ):
        if reply[way]:
            print(f"\n{styled(title, 'bold')}")
        for one in reply[way]:
            how = one["how"] + (f" ({short(one['successor'])})" if one["successor"] else "")
            name = styled(f"{mark} {short(one['object_id'])}", colour)
            print(f"{name}  {one_line(one['text'])}  {styled(f'[{how}]', 'dim')}")
            if one["earlier_text"]:
                print(styled(f"  {'was':<8}  {one_line(one['earlier_text'])}", "dim"))
        if more := reply["counts"][way] - len(reply[way]):
            print(styled(f"And {more:,} more. Raise --limit, or narrow the times.", "dim"))
    if not any(reply["counts"].values()):
        print("The team believed the same at both times.")


FORMATS: dict[str, Callable[[Json], None]] = {
    "why": _why,
    "impact": _impact,
    "delivery": _delivery,
    "session": _session,
    "diff": _diff,
    "feed": _feed,
}
