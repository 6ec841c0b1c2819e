"""`alaya forget`: a look at what will go, the request, and this machine's own copies."""

import sys
import time
from contextlib import suppress
from functools import partial

from alaya import ids, limits
from alaya.encodings import encoding_of
from alaya.errors import AlayaError, Forbidden, Invalid, NotFound, Refused
from alaya.signing.words import strings
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.formats import privacy
from alaya_cli.formats.changes import Change
from alaya_cli.hooks import chores, forgetting, lockcopy
from alaya_cli.hosts import dialogue
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import calling, stack

_SELECTORS = ("object_id", "phrase", "session", "person", "everything")
_QUESTION = "Forget this for good?"
_SENDING = 10.0  # Seconds that the spool is given.


def forget(run: Invocation) -> None:
    try:
        _forget(run)
    except Invalid as error:
        if " takes: " in error.hint:  # The API's fields, which here are flags.
            error.hint = "See `alaya forget --help`."
        raise


def _forget(run: Invocation) -> None:
    request = _request(run)
    chosen = {name: value for name, value in request.items() if name != "reason"}
    run.client.timeout = calling.patience("forget")
    with suppress(AlayaError):  # So that the server finds what hooks have only just heard.
        chores.drain(run.settings, _SENDING, time.time() + _SENDING)
    show = partial(privacy.preview, chosen=chosen)
    if run.args.dry_run:
        run.reply(run.client.call("erasure.preview", chosen), show)
        return
    preview = _preview(run, chosen)
    if preview and not run.args.yes and dialogue.is_at_terminal(run):
        show(preview)
        if _would_change(preview, chosen) and not dialogue.agrees(_QUESTION, default=False):
            raise Refused(
                "Nothing was forgotten.", hint="`alaya retract` keeps the words.", code="DECLINED"
            )
    elif not (run.args.yes or "object_id" in chosen):
        if not run.as_json:
            show(preview)
        raise dialogue.Unconfirmed("Nothing was forgotten.", preview)

    reply = run.client.call("forget", request)
    if not reply["review_id"]:
        reply["unsent"] = _drop_unsent(run, chosen, preview)
        forgetting.clear_copies(run.home, ())
        lockcopy.after_change(run.settings, run.client)
    if (
        run.args.wait
        and not reply["review_id"]
        and (id := reply["erasure_id"] or reply["object_id"])
    ):
        reply["receipt"] = _receipt(run, id)
    waits = Change("forget", run.client, request).show
    run.reply(reply, waits if reply["review_id"] else privacy.forgot)


def _request(run: Invocation) -> Json:
    request = calling.request_of(run)
    if sum(name in request for name in _SELECTORS) != 1:
        raise Invalid(
            "`alaya forget` takes one of: an ID, --phrase, --session, --person, --everything.",
            hint="See `alaya forget --help`.",
        )
    if not ids.is_prefix(request.get("object_id", "0" * ids.LENGTH).strip().lower()):
        raise NotFound("That is not an id.", hint="To forget words, give them to --phrase.")
    if request.get("phrase") == "-":  # An argument would stay in the shell's history.
        if sys.stdin.isatty():
            from getpass import getpass

            request["phrase"] = getpass("Phrase: ")
        else:
            data = sys.stdin.buffer.read()
            request["phrase"] = data.decode(encoding_of(data), "replace").strip()
    return request


def _preview(run: Invocation, chosen: Json) -> Json:
    """Only if something will read it. An agent's token gets none, and its request only asks."""
    if "object_id" not in chosen:
        return {} if run.args.yes else run.client.call("erasure.preview", chosen)
    asks = dialogue.is_at_terminal(run) and not run.args.yes
    with suppress(Forbidden):
        if asks or not forgetting.is_spool_empty(run.home):
            return run.client.call("erasure.preview", chosen)
    return {}


def _would_change(preview: Json, chosen: Json) -> bool:
    counts = (preview[name] for name in ("total", "hidden", "texts", "total_waiting"))
    return any(counts) or "everyone" in chosen


def _drop_unsent(run: Invocation, chosen: Json, preview: Json) -> int:
    named = (one["text"] for one in preview.get("going", ()) if one["tie"] == "named")
    copies = (one for one in named if len(one.encode()) >= limits.SHORTEST_COPY)
    phrases = [_plain(one).rstrip(".。") for one in (chosen.get("phrase", ""), *copies)]
    is_all = "everything" in chosen
    if "person" in chosen and not forgetting.is_spool_empty(run.home):
        is_all = run.client.call("whoami")["person"] == chosen["person"]

    def is_forgotten(chore: Json) -> bool:
        fields = strings([chore.get("turn"), chore.get("memory")])
        said = _plain("\0".join(value for _, value in fields))
        session = chore.get("turn", chore).get("session")
        is_its = "session" in chosen and session == chosen["session"]
        return is_all or is_its or any(phrase and phrase in said for phrase in phrases)

    return forgetting.drop_chores(run.home, run.workspace, is_forgotten)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _receipt(run: Invocation, id: str) -> Json:
    terminal.note("It is gone from every read. Clearing the disk.")

    def is_finished(_: Json) -> bool:
        return bool(run.client.call("erasure.receipt", {"id": id})["finished_at"])

    stack.wait_until(run, is_finished)
    return run.client.call("erasure.receipt", {"id": id})
