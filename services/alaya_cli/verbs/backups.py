"""`alaya backup` and `alaya restore`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader
from pathlib import Path

from alaya.access import OWNER
from alaya.errors import AlayaError, Invalid, Unauthenticated, Unavailable
from alaya.settings import Settings
from alaya_cli import copies, packing, terminal
from alaya_cli.client import Json
from alaya_cli.invocation import Invocation
from alaya_cli.terminal import count
from alaya_maintenance import app


def backup(run: Invocation) -> None:
    ask, report = copies.asker(run, run.connect(run.settings.token, "-").anywhere()), Json()

    def make(progress: copies.Progress) -> Iterator[bytes]:
        return packing.compressed(app.back_up(ask, progress, report))

    def describe(reply: Json) -> None:
        copies.tell(reply, f"{_entries(reply)} and {count(reply['texts'], 'text')}")
        terminal.note(f"Its head is {reply['head']}.")

    saved = copies.save(run, run.args.file, "backup", make)
    run.reply(saved | report, describe)


def _entries(reply: Json) -> str:
    return f"{reply['entries']:,} {'entry' if reply['entries'] == 1 else 'entries'}"


def restore(run: Invocation) -> None:
    args = run.args
    with ExitStack() as held:
        stores = _Given(run.settings) if args.direct or args.dry_run else _of_home(run)
        file = held.enter_context(copies.opened(run, args.file))
        audit = (held.enter_context(_audit(args.audit)), args.audit) if args.audit else None
        with terminal.progress("Restoring") as progress:
            report = app.restore(app.Restore(file, audit, args.dry_run, progress, stores))
    stores.resume()
    if not (args.direct or args.dry_run):
        _wait(run, report["entries"])
    run.reply({"file": args.file, **report}, lambda reply: _describe(run, reply))


def _of_home(run: Invocation) -> app.Stores:
    from alaya_cli.embedded.restoring import HomeStores

    if url := run.settings.url:
        own = None
        with suppress(Unavailable):
            own = run.home.gateway_url()
        if url.rstrip("/") != own:
            raise Invalid(
                "A restore runs on the server, and this home uses a gateway elsewhere.",
                hint="Run it there, or unset ALAYA_URL. Under compose, see docs/guides/backup.md.",
            )
    return HomeStores(run.settings)


class _Given:
    """Servers whose parts somebody else stops and starts."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @contextmanager
    def opened(self) -> Iterator[Settings]:
        if not (self._settings.nats_url and self._settings.database_url):
            raise Invalid(
                "--direct needs ALAYA_NATS_URL and ALAYA_DATABASE_URL.",
                hint="Set both to the operator's, or leave it out to fill this home.",
            )
        yield self._settings

    def was_begun(self, what: str) -> bool:
        return False

    def pause(self, what: str) -> None:
        pass

    def resume(self) -> None:
        pass


def _audit(name: str) -> BufferedReader:
    try:
        return Path(name).expanduser().open("rb")
    except OSError as error:
        raise Invalid(f"{name} cannot be read: {error.strerror}.", hint="Check the path.") from None


def _wait(run: Invocation, entries: int) -> None:
    from alaya_cli.verbs import stack

    def has_all(report: Json) -> bool:
        return all(one["position"] >= entries for one in report["services"].values())

    run.client = run.connect(None)
    try:
        stack.wait_until(run, has_all)
    except Unauthenticated as error:
        terminal.note(f"{error.message} Use an admin's token from the backup.", "yellow")
    except AlayaError as error:
        error.message = f"The backup is restored, but cannot be served yet. {error.message}"
        raise


def _describe(run: Invocation, reply: Json) -> None:
    done = "is whole, and would restore" if reply["dry_run"] else "is restored, with"
    name = "The backup" if reply["file"] == "-" else reply["file"]
    print(terminal.safe(f"{name} {done} {_entries(reply)} from {terminal.clock(reply['time'])}."))
    if run.args.audit:
        print(
            f"Since then, by the audit: {reply['forgotten']:,} forgotten, "
            f"{count(reply['masked'], 'text')} masked and "
            f"{count(reply['revocations'], 'revocation')}, all of which hold. "
            f"{reply['lost']:,} other entries are not in the backup."
        )
    else:
        sys.stdout.flush()
        terminal.note(
            "If anything was forgotten or revoked after this backup was made, it is back. --audit, "
            "with a newer `alaya audit export`, prevents that.",
            "yellow",
        )
    if others := [name for name in reply.get("replaced_tokens", ()) if name != OWNER]:
        terminal.note(f"This home's own tokens are gone: {', '.join(others)}. Restart any host.")
    if not reply["dry_run"]:
        start = "Start the other parts. Then check" if run.args.direct else "Check"
        terminal.note(f"{start} it with `alaya audit verify --against {reply['head']}`.")
