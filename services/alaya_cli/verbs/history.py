"""`alaya feed`, which can follow, and `alaya revert`, with a look first."""

import sys
import time
from datetime import UTC, datetime

from alaya.errors import Invalid, Refused, Unavailable
from alaya_cli import terminal
from alaya_cli.formats import history, repair
from alaya_cli.hooks import lockcopy
from alaya_cli.hosts import dialogue
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling

_POLL = 1.0
_PAGE = 1000


def feed(run: Invocation) -> None:
    if not run.args.follow:
        return calling.operation(run)
    if run.as_json:
        raise Invalid(
            "--follow never ends, and --json prints one value.",
            hint="Run `alaya feed --json` again and again, giving each reply's `next` to --after.",
        )
    request, is_down = calling.request_of(run), False
    page = calling.call(run, "feed", request)
    while True:
        history.sentences(page["events"])
        sys.stdout.flush()
        is_over = "until" in request and datetime.fromisoformat(request["until"]) < datetime.now(
            UTC
        )
        if not (page["more"] and "after" in request):
            if is_over:
                return None
            time.sleep(_POLL)
        request |= {"after": page["next"], "limit": _PAGE}
        try:
            page, is_down = run.client.call("feed", request), False
        except Unavailable as error:
            if not is_down:
                terminal.note(f"{error.message} Waiting for it.", "yellow")
            page, is_down = {**page, "events": [], "more": False}, True


def revert(run: Invocation) -> None:
    request = calling.request_of(run)
    if ("id" in request) == ("agent" in request) or ("agent" in request) != ("since" in request):
        raise Invalid(
            "`alaya revert` takes an ID, or --agent NAME with --since TIME.",
            hint="`alaya why ID` and `alaya feed` show decisions, and who made them.",
        )
    span = {name: value for name, value in request.items() if name != "reason"}
    if run.args.dry_run:
        return run.reply(calling.call(run, "revert.preview", span), repair.preview)
    if not run.args.yes:
        if "agent" in span:  # So that what is reverted is what was shown.
            request["until"] = span.setdefault("until", datetime.now(UTC).isoformat())
        preview = calling.call(run, "revert.preview", span)
        if not run.as_json:
            repair.preview(preview)
            if not repair.would_change(preview):
                return None
        if not dialogue.is_at_terminal(run):
            raise dialogue.Unconfirmed("Nothing was reverted.", preview)
        if not dialogue.agrees("Revert this?", default=False):
            raise Refused("Nothing was reverted.", hint="Run it again to see it.", code="DECLINED")
    reply = calling.call(run, "revert", request)
    lockcopy.after_change(run.settings, run.client)
    return run.reply(reply, repair.reverted)
