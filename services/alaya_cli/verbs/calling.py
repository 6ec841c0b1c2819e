"""Verbs that are one call: each operation, and `tools`. Also `completion`."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from alaya import ids, inbound
from alaya.encodings import encoding_of
from alaya.errors import AlayaError, Invalid
from alaya_cli import catalogue, formats, parser, terminal, whereabouts
from alaya_cli.client import TIMEOUT, Json
from alaya_cli.formats import changes, review
from alaya_cli.hooks import lockcopy
from alaya_cli.invocation import Invocation


def request_of(run: Invocation) -> Json:
    return {
        key.removeprefix("in_"): value
        for key, value in vars(run.args).items()
        if key.startswith("in_") and value is not None
    }


def patience(name: str) -> float:
    """Longer than the gateway's own, so that its answer is the one that is heard."""
    found = (one["patience"] for one in catalogue.operations() if one["name"] == name)
    return max(TIMEOUT, next(found, 0) + 5)


def operation(run: Invocation) -> None:
    name, body = run.args.operation["name"], request_of(run)
    # `alaya lock` takes a rule's words or its id.
    text = body.get("text", "")
    if name in ("lock", "unlock") and len(text) >= 6 and ids.is_prefix(text.lower()):
        body.setdefault("object_id", body.pop("text"))
    if body.get("prompt") == "-":
        data = sys.stdin.buffer.read()
        body["prompt"] = data.decode(encoding_of(data), "replace")
    reply = call(run, name, whereabouts.placed(name, body))
    _copy_locks(run, name)
    if name in changes.ASKS:
        run.reply(reply, changes.Change(name, run.client, body).show)
    elif name == "review.pending":
        run.reply(reply, partial(review.queue, wanted=body))
    else:
        run.reply(reply, formats.FORMATS.get(name, formats.as_json))
        if name in formats.FORMATS and not run.as_json:
            changes.masked(reply)
    if name == "policy.set" and not run.as_json:
        _check_quorum(run, reply)
    if name == "soul.recall" and reply["empty_reason"] and not run.as_json:
        terminal.note(f"The workspace is {run.workspace}.")


def call(run: Invocation, name: str, body: Json) -> Json:
    """For a verb that was made from an operation."""
    if run.args.operation["patience"] > TIMEOUT:
        run.client.timeout = patience(name)
    try:
        return run.client.call(name, body)
    except Invalid as error:
        if error.hint.startswith(f"{name} takes"):  # The API's fields, which here are flags.
            error.hint = f"See `alaya {run.args.verb} --help`."
            error.message = _with_flags(error.message, run.args.verb)
        raise


def _with_flags(message: str, words: str) -> str:
    """The server names a request's fields, and the user typed flags."""
    verb = next(one for one in catalogue.verbs() if " ".join(one.words) == words)
    for name, options in verb.arguments:
        if name.startswith("--") and (field := options.get("dest", "").removeprefix("in_")):
            message = message.replace(f"`{field}`:", f"`{name}`:")
    return message


def _check_quorum(run: Invocation, policy: Json) -> None:
    """The policy was set, so a failure to count the people is no failure."""
    if policy["preset"] != "team":
        return
    with suppress(AlayaError):
        people = run.client.anywhere().call("people.list")["people"]
        reviewers = sum(one["role"] in ("reviewer", "admin") for one in people)
        if reviewers <= policy["quorum"]:
            terminal.note(
                f"A change to the locks needs its asker and {policy['quorum']:,} more, and this "
                f"server has {terminal.count(reviewers, 'reviewer')}. "
                "Add one with `alaya invite PERSON`"
                + ", or lower --quorum" * (policy["quorum"] > 1)
                + ".",
                "yellow",
            )


def list_tools(run: Invocation) -> None:
    from alaya.operations import listing  # Too slow for the verbs that are one call.
    from alaya_cli import roles

    role = run.args.role
    if role is None:  # With no token and no URL, the command line is the owner.
        is_owner = not (run.settings.token or run.settings.url)
        role = "admin" if is_owner else roles.of_token(run.settings) or "agent"
    tools = [{**tool, "group": None} for tool in listing.listed(role)]
    for group in listing.groups(role):
        tools += [{**tool, "group": group} for tool in listing.in_group(role, group)]
    rows = [(tool["name"], tool["group"] or "", tool["description"]) for tool in tools]
    run.reply(
        {"role": role, "tools": tools},
        lambda _: terminal.table(("Tool", "Group", "What it does"), rows),
    )


def call_tool(run: Invocation) -> None:
    given = sys.stdin.buffer.read() if run.args.input == "-" else run.args.input
    body = inbound.clean(inbound.parse(given, "The input"))
    run.client.timeout = patience(run.args.name)
    reply = run.client.call(run.args.name, _pinned(run.args.name, body) if run.signs else body)
    _copy_locks(run, run.args.name)
    run.reply(reply, formats.as_json)


def _pinned(name: str, body: Any) -> Any:
    """A signer and the server would each read "in 3 weeks" as another moment."""
    from alaya import times

    named = (
        one
        for one in catalogue.operations()
        if name in (one["name"], one["name"].replace(".", "_"))
    )
    if not (operation := next(named, None)) or not isinstance(body, dict):
        return body
    for field, shape in operation["input"]["properties"].items():
        if isinstance(body.get(field), str) and "date-time" in str(shape):
            with suppress(ValueError):  # The server says what is wrong with it.
                time = times.read(body[field], datetime.now(UTC), end=field in operation["ends"])
                body = {**body, field: time.isoformat()}
    return body


def _copy_locks(run: Invocation, operation: str) -> None:
    if operation.replace("_", ".", 1) in lockcopy.CHANGED_BY or operation in lockcopy.CHANGED_BY:
        lockcopy.after_change(run.settings, run.client)


def completion(run: Invocation) -> None:
    import shtab

    script = shtab.complete(parser.build(catalogue.verbs()), run.args.shell)
    run.reply({"script": script}, lambda _: print(script))
