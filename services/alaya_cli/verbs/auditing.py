"""`alaya audit`: checking the log, wherever it can be read, and exporting it."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from alaya.errors import AlayaError, Invalid, Refused, Unavailable
from alaya.operations import audit as ops
from alaya.operations.shapes import validated
from alaya.settings import Settings
from alaya_cli import newfiles, terminal
from alaya_cli.client import Client, Json
from alaya_cli.embedded import last_up
from alaya_cli.home import locked
from alaya_cli.invocation import Invocation
from alaya_cli.verbs.calling import patience

_SHOWN = 10


class Failed(Refused):
    """Carries the verdict, so that `--json` gives it beside the error."""

    def __init__(self, verdict: Json, *, of_file: bool) -> None:
        first = verdict["findings"][0]
        place = f" at entry {first['seq']:,}" if first["seq"] else ""
        if of_file:
            hint = "Export it again, or run `alaya audit verify` on the server, and compare."
        else:
            hint = "Copy NATS's store as evidence, then restore it from a backup."
        if first["kind"] == "unknown_head":
            hint = f"See that the hash is this installation's. {hint}"
        super().__init__(f"The audit failed{place}. {first['why']}", hint=hint, code="NOT_VERIFIED")
        self.details = verdict


def verify(run: Invocation) -> None:
    args = run.args
    try:
        against = validated(ops.Verify, {"against": args.against}, "Give the whole head.").against
    except Invalid as error:
        error.message = error.message.replace("`against`", "`--against`")
        raise
    if args.file is not None and args.direct:
        raise Invalid("--file and --direct name two different logs.", hint="Give one of them.")
    if args.file is not None:
        verdict = _of_file(args.file, against)
    else:
        verdict = _of_store(run, against) if args.direct else _of_server(run, against)
    if verdict["ok"] or not run.as_json:
        run.reply(verdict, _describe)
    if not verdict["ok"]:
        sys.stdout.flush()
        raise Failed(verdict, of_file=args.file is not None)


def _client(run: Invocation, operation: str) -> Client:
    client = run.connect(run.settings.token, "-").anywhere()
    client.timeout = patience(operation)
    return client


def _of_server(run: Invocation, against: str | None) -> Json:
    try:
        return _client(run, ops.VERIFY.name).call(ops.VERIFY.name, {"against": against})
    except AlayaError as error:
        # The damage may be in the very entry that the gateway reads to know the token.
        is_owner = not (run.settings.url or run.settings.token)
        if error.status not in (401, 500, 503):
            raise
        if not (is_owner and (run.settings.nats_url or run.home.is_running("nats"))):
            if error.status != 401:
                error.hint += " On the server, `alaya audit verify --direct` needs only NATS."
            raise
        terminal.note(f"{error.message} Reading NATS directly.", "yellow")
        return _of_store(run, against)


def _of_store(run: Invocation, against: str | None) -> Json:
    from alaya_maintenance import app

    with _nats(run) as url:
        return app.verify_store(url, against).model_dump(mode="json")


@contextmanager
def _nats(run: Invocation) -> Iterator[str]:
    """The home's own is started alone if need be, since the garden would sweep a damaged store."""
    if run.settings.nats_url:
        yield run.settings.nats_url
        return
    from alaya_cli.embedded import processes, stack

    home, settings = run.home, Settings(last_up.environ(run.home))
    if not (settings.nats_url or (home.path / "nats").is_dir()):
        raise Unavailable(
            f"{home.path} holds no log.", hint="Set ALAYA_HOME, or ALAYA_NATS_URL for a server."
        )
    home.create()
    with ExitStack() as held:
        held.enter_context(locked(home.run))
        if not (was_running := home.is_running("nats")):
            held.callback(processes.stop, home, "nats")
        url = stack.Stack(settings).ensure_nats()
        if was_running:
            held.close()  # `alaya up` need not wait for the check.
        yield url


def _of_file(name: str, against: str | None) -> Json:
    from alaya_maintenance import app

    what = "Standard input" if name == "-" else name
    try:
        file = os.fdopen(os.dup(0), "rb") if name == "-" else Path(name).expanduser().open("rb")
    except OSError as error:
        raise Invalid(f"{what} cannot be read: {error.strerror}.", hint="Check the path.") from None
    with file:
        return app.verify_export(file, what, against).model_dump(mode="json")


def _describe(verdict: Json) -> None:
    findings, stored = verdict["findings"], verdict["texts"]
    texts = "Not checked: an export holds none"
    if stored is not None:
        texts = f"{stored:,} as written, {verdict['erased']:,} rightly erased"
        texts += f", {verdict['orphans']:,} that no entry names" * bool(verdict["orphans"])
    entries = f"{verdict['entries']:,}, with {terminal.count(verdict['events'], 'event')}"
    if verdict["unsealed"]:
        entries += f". The last {verdict['unsealed']:,} had no seal yet"
    against = verdict["against_seq"]
    terminal.facts(
        {
            "Entries": entries,
            "Signed": f"{verdict['signatures']:,}",
            "Texts": texts,
            "Against": against and f"Unchanged up to entry {against:,}, where that was the head",
            "Head": verdict["head"],
        }
    )
    if not findings:
        terminal.say("\nNothing is wrong. Keep the head elsewhere, for --against.", "green")
        return
    print()
    rows = [
        (one["seq"] or "", one["kind"], one["why"] + f" ({one['text_id']})" * bool(one["text_id"]))
        for one in findings[:_SHOWN]
    ]
    terminal.table(("Entry", "Finding", "Why"), rows)
    if len(findings) > _SHOWN:
        terminal.note("--json lists more.")


def export(run: Invocation) -> None:
    if run.args.file in (None, "-"):
        if run.as_json:
            raise Invalid("With --json, the export needs a file.", hint="Add one: audit.jsonl.")
        sys.stdout.buffer.writelines(_pieces(run, {}))
        return
    path, last = Path(run.args.file).expanduser(), Json()
    newfiles.write(path, _pieces(run, last))
    entries = last["entries"]
    said = f"{path} has the log up to entry {entries:,}."
    run.reply({"file": str(path), "entries": entries}, lambda _: print(terminal.safe(said)))
    if not run.as_json:
        terminal.note(f"Check it anywhere with `alaya audit verify --file {path}`.")


def _pieces(run: Invocation, last: Json) -> Iterator[bytes]:
    client = _client(run, ops.EXPORT.name)
    with terminal.progress("Exporting") as progress:
        while not last or last["next"]:
            last |= client.call(ops.EXPORT.name, {"cursor": last.get("next")})
            yield last["text"].encode()
            progress(last["through"], last["entries"])
