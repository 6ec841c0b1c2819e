"""One item of the review queue, with all that a reviewer needs beside it."""

from collections.abc import Iterator

from alaya.ids import short
from alaya.rulefiles import FROM_FILE
from alaya.vocabulary import who
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.terminal import age, ahead, one_line, styled

_LABEL = 11
_WARNINGS = ("Conflicts", "The other", "Replaces", "Note", "Waits")
_NARROW = 50  # Columns, under which a label takes a line of its own.


def rival(item: Json) -> Json | None:
    """The memory that "the other" means: a dispute's second side, or a draft's first conflict."""
    if item["kind"] == "dispute":
        return next((one for one in item["conflicts"] if one["review_id"] == item["id"]), None)
    return next(iter(item["conflicts"]), None) if item["kind"] in ("draft", "lock") else None


def asker(item: Json) -> str:
    if item["suggested_as"]:
        return "the garden"
    by = who(item["author"], item["person"])
    return by if item["trust"] is None else f"{by}, trust {item['trust']:.2f}"


def marks(item: Json) -> Iterator[str]:
    """Whose it is to decide, and by when."""
    if item["assignee"]:
        yield f"assigned to {item['assignee']}"
    if item["deadline"]:
        yield f"{'OVERDUE: it was due' if item['is_overdue'] else 'due'} {age(item['deadline'])}"
    if item["deferred_until"]:
        yield f"deferred, and back {ahead(item['deferred_until'])}"
    if item["approvers"]:
        yield f"approved by {', '.join(item['approvers'])}, and short of the quorum"
    if item["is_yours"] and item["kind"] != "dispute":
        barred = "reject" if item["kind"] == "evidence_refresh" else "accept"
        yield f"yours, so another reviewer must {barred} it"


def show(item: Json, place: str = "") -> None:
    title = "Which of these holds?" if item["kind"] == "dispute" else item["summary"]
    if item["kind"] != "dispute" and rival(item):
        title += " (it conflicts with the other)"
    terminal.say(f"{place}{short(item['id'])}  {one_line(title)}", "bold")
    # Every line of the statement is marked, so that none can pass for a line of the card.
    for line in terminal.folded(item["text"], terminal.width() - 2):
        print(styled("│ ", "cyan") + line)
    is_narrow, last = terminal.width() < _NARROW, None
    indent = 2 if is_narrow else _LABEL
    for label, value in _facts(item):
        style = "yellow" if label in _WARNINGS else "dim"
        lead = styled(label.ljust(0 if is_narrow else indent), style) if label != last else ""
        if is_narrow and lead:
            print(lead)
        for number, line in enumerate(terminal.folded(one_line(value), terminal.width() - indent)):
            print((lead if lead and not (number or is_narrow) else " " * indent) + line)
        last = label


def _facts(item: Json) -> Iterator[tuple[str, str]]:
    other = rival(item)
    if other:
        yield "The other", _beside(other)
    yield from (("Conflicts", _beside(one)) for one in item["conflicts"] if one is not other)
    if item["replaces"]:
        yield "Replaces", _beside(item["replaces"])
    if item["kind"] == "evidence_refresh":
        yield "Note", "rejecting this retracts the memory"
    yield "From", f"{asker(item)}, {age(item['created_at'])}"
    if item["reason"]:
        yield "Reason", item["reason"]
    about = (
        short(item["object_id"]) if item["object_id"] != item["id"] else None,
        *(item[key] for key in ("standing", "dimension", "scope", "domain")),
        item["path"] and f"only in {item['path']}",
        item["valid_from"] and f"from {terminal.clock(item['valid_from'])}",
        item["valid_until"] and f"until {terminal.clock(item['valid_until'])}",
        item["origin"] and f"origin {item['origin'].replace('_', ' ')}",
    )
    yield "Memory", ", ".join(filter(None, about))
    yield "Rank", ", ".join(item["why"]) or "by its kind, its age and its author's trust"
    if waits := [*marks(item), *[f"lapses {ahead(at)}" for at in [item["expires_at"]] if at]]:
        yield "Waits", "; ".join(waits)
    yield from (("Evidence", _cited(one)) for one in item["evidence"])
    if not item["evidence"] and item["standing"] == "draft":
        yield "Evidence", "none that you can see"
    for label, key in (
        ("Repeats", "duplicates"),
        ("Overrides", "overrides"),
        ("Near", "neighbours"),
    ):
        yield from ((label, _beside(one)) for one in item[key])


def _beside(memory: Json) -> str:
    about = f"{memory['standing']}, by {memory['author']}"
    return f"{short(memory['object_id'])} ({about}) {memory['text']}"


def _cited(one: Json) -> str:
    if one["ref"].startswith(FROM_FILE):  # The digest before the name is for `rules import`.
        name = one["ref"].partition(" ")[2]
        return f"the rule file {name}" if name else "a rule file"
    return f"{short(one['ref'])} “{one['text']}”" if one["text"] else str(one["ref"])
