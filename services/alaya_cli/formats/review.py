"""How the review queue, and decisions on it, read in a terminal."""

from collections import Counter
from collections.abc import Callable, Iterator

from alaya.ids import short
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import card
from alaya_cli.terminal import age, count, one_line, safe, styled

_WIDE = 80  # Columns that the whole table needs.
_FILTERS = ("mine", "kind", "author", "deferred")


def queue(reply: Json, wanted: Json | None = None) -> None:
    items = reply["items"]
    if items:
        listed(items)
    elif not reply["total_count"] and any((wanted or {}).get(key) for key in _FILTERS):
        print("Nothing like that waits for review. `alaya review pending` lists the whole queue.")
    elif not reply["total_count"]:
        print("Nothing waits for review.")
    if reply["total_count"] > len(items):
        print(f"These are {len(items):,} of {reply['total_count']:,}. `--offset` shows others.")
    if reply["deferred_count"] and not any(item["deferred_until"] for item in items):
        print(f"{reply['deferred_count']:,} deferred: `alaya review pending --deferred`.")
    if items:
        how = "Decide with `alaya review`, or `alaya review accept ID` or `reject`."
        if any(item["conflicts"] for item in items):
            how += " Settle a conflict with `alaya review settle ID --keep ID`."
        terminal.say(how, "dim")


def listed(items: list[Json]) -> None:
    rows = [
        (
            short(item["id"]) + " !" * item["is_overdue"],
            *(item["kind"], item["author"], age(item["created_at"]), "\n".join(_lines(item))),
        )
        for item in items
    ]
    if terminal.width() >= _WIDE:
        terminal.table(("ID", "Kind", "From", "Asked", "Text"), rows)
    else:
        terminal.table(
            ("ID", "Item"), [(id, "{} from {}, {}\n{}".format(*row)) for id, *row in rows]
        )


def _lines(item: Json) -> Iterator[str]:
    if item["other_id"] or item["kind"] != "draft" or item["suggested_as"]:
        yield f"{one_line(item['summary'])}:"
    yield one_line(item["text"])
    if item["reason"]:
        yield f"> reason: {one_line(item['reason'])}"
    for one in item["conflicts"]:
        yield f"> conflicts with {short(one['object_id'])} ({one['standing']}): " + one_line(
            one["text"]
        )
    if item["duplicates"]:
        yield f"> repeats {_ids([one['object_id'] for one in item['duplicates']])}"
    yield from (f"> {mark}" for mark in card.marks(item))


def _ids(some: list[str]) -> str:
    return ", ".join(map(short, some))


def _item(item: Json) -> None:
    card.show(item)
    if other := card.rival(item):
        settle = f"alaya review settle {short(other['review_id'])} --keep"
        command = f"`{settle} {short(item['object_id'])}` (or {short(other['object_id'])}, or both)"
    else:
        command = f"`alaya review accept {short(item['id'])}`, or `reject`"
    print(styled(f"\nDecide with {command}.", "dim"))


def outcome(reply: Json) -> str:
    """In one line, with no command."""
    name = short(reply["object_id"])
    if reply["verdict"] == "pending" and not reply["approvals_needed"]:
        return f"{name} opposes a lock, so it waits until that dispute is settled."
    if reply["verdict"] == "pending":
        more = count(reply["approvals_needed"], "more reviewer")
        return f"Your approval is recorded. It changes a lock, so it waits for {more}."
    retired = [id for id in reply["retired"] if id != reply["object_id"]]
    if reply["kind"] == "dispute":
        said = f"Settled. {name} is {_now(reply)}." if retired else "Settled. Both stand."
    else:
        said = f"{reply['verdict'].capitalize()}. {name} is {_now(reply)}."
    if retired:
        is_successor = reply["verdict"] == "accepted" and reply["kind"] in ("draft", "lock")
        why = " in its favour" * is_successor
        said += f" {_ids(retired)} {'is' if len(retired) == 1 else 'are'} retired{why}."
    if reply["conflicts_with"]:
        said += f" It is still in dispute with {_ids(reply['conflicts_with'])}."
    return said


def _now(reply: Json) -> str:
    if (reply["kind"], reply["verdict"]) == ("erasure", "accepted"):
        return "forgotten"
    return "a draft" if reply["standing"] == "draft" else str(reply["standing"])


def decided(reply: Json) -> None:
    print(outcome(reply))
    if erasure := reply.get("erasure_id"):
        print(styled(f"`alaya erasure receipt {short(erasure)}` says what went with it.", "dim"))
    if reply["conflicts_with"] and not reply["approvals_needed"]:
        command = f"alaya review settle {short(reply['object_id'])} --keep ID"
        print(styled(f"Settle that with `{command}`, or `--keep both`.", "dim"))


def many_decided(reply: Json) -> None:
    for one in reply["decided"]:
        is_named = one["id"] == one["object_id"]
        print(outcome(one) if is_named else f"{short(one['id'])}  {outcome(one)}")
    for one in reply["refused"]:
        name = short(one["id"]) if "id" in one else f"Number {one['index'] + 1}"
        print(
            f"{safe(name)}  {styled('Refused.', 'red')} {safe(one['message'])} {safe(one['hint'])}"
        )
    counts = Counter(one["verdict"] for one in reply["decided"])
    counts["short of a quorum"] = counts.pop("pending", 0)
    counts["closed meanwhile"] = len(reply.get("closed", ()))
    counts["refused"] = len(reply["refused"])
    print(tally(counts) or "Nothing like that waits for review.")
    if left := reply.get("left_out"):
        print(f"Left out: {count(len(left), 'item')}. --kind names disputes or erasures.")


def tally(counts: Counter[str]) -> str:
    said = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    return said and f"{said}."


def assignment(reply: Json) -> str:
    due = f", and is due {age(reply['deadline'])}" if reply["deadline"] else ""
    return safe(f"{short(reply['id'])} is assigned to {reply['assignee'] or 'nobody'}{due}.")


def deferral(reply: Json) -> str:
    return f"{short(reply['id'])} is out of the queue until {reply['until'][:10]}."


FORMATS: dict[str, Callable[[Json], None]] = {
    "review.pending": queue,
    "review.show": _item,
    "review.accept": decided,
    "review.reject": decided,
    "review.settle": decided,
    "review.decide": many_decided,
    "review.assign": lambda reply: print(assignment(reply)),
    "review.defer": lambda reply: print(deferral(reply)),
    "review.undo": lambda reply: print(f"{short(reply['id'])} waits in the queue."),
}
