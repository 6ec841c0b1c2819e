"""`alaya review`: walking the queue, and deciding several items at once."""

import sys
from collections.abc import Iterator
from functools import partial

from alaya.errors import Invalid, Refused
from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.formats import review
from alaya_cli.hooks import lockcopy
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling

BATCH = 200  # The most that `review.decide` takes. Importing that would double a command's time.
_ONE_BY_ONE = ("dispute", "erasure")  # They retire or destroy what was accepted.


class PartlyRefused(Refused):
    """With `--json`, what was decided is printed beside the error."""

    details: Json


def walk(run: Invocation) -> None:
    """For bare `alaya review`, which takes the flags of `review pending`."""
    if not (terminal.can_ask(run.as_json) and sys.platform != "win32"):
        calling.operation(run)
        return
    from alaya_cli.verbs.walking import Walk

    wanted = calling.request_of(run)
    if not (items := list(_queued(run.client, wanted))):
        review.queue(run.client.call("review.pending", wanted), wanted)
        return
    changed = partial(lockcopy.after_change, run.settings, run.client)
    Walk(run.client, list(dict.fromkeys(item["id"] for item in items)), changed).run()


def accept(run: Invocation) -> None:
    _decide(run, "accept")


def reject(run: Invocation) -> None:
    _decide(run, "reject")


def _decide(run: Invocation, verdict: str) -> None:
    args = run.args
    if bool(args.ids) == args.all or (args.ids and (args.kind or args.author)):
        raise Invalid(
            f"`alaya review {verdict}` takes either an ID or more, or --all with its filters.",
            hint="`alaya review pending` lists the ids.",
        )
    if len(args.ids) == 1:
        reply = run.client.call(f"review.{verdict}", {"id": args.ids[0], "reason": args.reason})
        lockcopy.after_change(run.settings, run.client)
        run.reply(reply, review.decided)
        return
    ids, left_out = _all(run, verdict) if args.all else (args.ids, [])
    done: Json = {"decided": [], "refused": [], "closed": [], "left_out": left_out}
    try:
        for start in range(0, len(ids), BATCH):
            body = {"verdict": verdict, "ids": ids[start : start + BATCH], "reason": args.reason}
            reply = run.client.call("review.decide", body)
            done["decided"] += reply["decided"]
            for one in reply["refused"]:
                index = start + one["index"]
                # Accepting a draft closes its twins, and nobody named those.
                if args.all and one["code"] == "ALREADY_DECIDED":
                    done["closed"].append(ids[index])
                else:
                    done["refused"].append({**one, "index": index, "id": ids[index]})
    finally:
        lockcopy.after_change(run.settings, run.client)
    if not (done["refused"] and run.as_json):
        run.reply(done, review.many_decided)
    if done["refused"]:
        error = PartlyRefused(
            f"{len(done['refused']):,} of {len(ids):,} could not be {verdict}ed.",
            hint="The others were decided. " * bool(done["decided"]) + "Each refusal says why.",
            code="PARTLY_REFUSED",
        )
        error.details = done
        raise error


def _all(run: Invocation, verdict: str) -> tuple[list[str], list[str]]:
    """The ids to decide, and those left out. What arrives after the question is in neither."""
    found = _queued(run.client, {"kind": run.args.kind, "author": run.args.author})
    items = {item["id"]: item for item in found}
    left_out = [id for id, one in items.items() if one["kind"] in _ONE_BY_ONE and not run.args.kind]
    for id in left_out:
        del items[id]
    if items and terminal.can_ask(run.as_json) and not run.args.yes:
        review.listed(list(items.values()))
        print(f"{verdict.capitalize()} {terminal.count(len(items), 'item')}? [y/N] ", end="")
        sys.stdout.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refused(
                "Nothing was decided.",
                hint="`alaya review` takes them one by one.",
                code="DECLINED",
            )
    return list(items), left_out


def _queued(client: Client, wanted: Json) -> Iterator[Json]:
    """Every page, unless a limit is given."""
    offset = wanted.get("offset", 0)
    while True:
        page = client.call("review.pending", {**wanted, "offset": offset})
        yield from page["items"]
        offset += len(page["items"])
        if "limit" in wanted or not page["items"] or offset >= page["total_count"]:
            return
