"""`alaya key`: holding a key, trusting those of others, and checking who wrote what."""

import getpass
import json
import os
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from alaya import ids
from alaya.errors import AlayaError, Invalid, NotFound, Refused, Unavailable
from alaya.events import Entry
from alaya.operations.identity import Entries, HeldKey, StoredText, moment
from alaya.signing import authorship, claims
from alaya_cli import keys, terminal
from alaya_cli.client import Client, Json
from alaya_cli.formats import identity
from alaya_cli.home import read_json, write
from alaya_cli.invocation import Invocation

_LONGEST = 65_536  # A key's file has a few hundred bytes.


class NotVerified(Refused):
    """Carries the report, so that `--json` gives it beside the error."""

    def __init__(self, report: Json, count: int) -> None:
        super().__init__(
            f"The check failed for {count:,} of this workspace's entries.",
            hint="Ask each person whether they did it. `--since TIME` leaves out what is settled.",
            code="NOT_VERIFIED",
        )
        self.details = report


def create(run: Invocation) -> None:
    if not run.home.signing_key.exists():
        return _hold(run, Ed25519PrivateKey.generate())
    try:
        return _hold(run, keys.load(run.home))  # It may be new to this server.
    except Refused as error:
        if error.code != "KEY_REVOKED":
            raise
    return _hold(run, Ed25519PrivateKey.generate())


def import_(run: Invocation) -> None:
    name = run.args.file
    what = "Standard input" if name == "-" else name
    try:
        with sys.stdin.buffer if name == "-" else Path(name).expanduser().open("rb") as file:
            data = file.read(_LONGEST)
    except OSError as error:
        raise Invalid(f"{what} cannot be read: {error.strerror}.", hint="Check the path.") from None
    try:
        key = keys.parse(data, what)
    except keys.NeedsPassphrase:
        key = keys.parse(data, what, _passphrase(run, "Passphrase: "))
    _hold(run, key)


def _hold(run: Invocation, key: Ed25519PrivateKey) -> None:
    """The key is on disk before the server hears of it, so it is never lost in between."""
    home, public = run.home, claims.public(key)
    home.create()
    keys.pins(home, run.server)
    new = home.signing_key.with_name(f"signing.key.{public[-8:]}")
    client = run.client.anywhere()
    write(new, keys.pem(key))
    try:
        held = client.call("key.add", {"key": public})
    except Unavailable as error:
        error.hint += f" Then run `alaya key import {new}`."
        raise
    except AlayaError:
        new.unlink()
        raise
    if home.signing_key.exists() and home.signing_key.read_bytes() != new.read_bytes():
        _set_aside(run)
    new.replace(home.signing_key)
    if run.settings.token_is_given:
        used = {ids.of_token(run.settings.token or ""): held["person"]}
        write(home.signing_tokens, json.dumps(read_json(home.signing_tokens) | used))
    keys.pin(home, run.server, held["person"], public)
    run.reply(held, lambda _: print(public))
    terminal.note(
        f"It signs what {held['person']} writes from here. Keep a copy: `alaya key export FILE`."
    )


def _set_aside(run: Invocation) -> None:
    """Another server may still know it, so a private key is never destroyed."""
    path = run.home.signing_key
    kept = path.replace(path.with_name(f"signing.key.old-{os.urandom(4).hex()}"))
    terminal.note(f"The earlier key is now in {kept}.")


def show(run: Invocation) -> None:
    """Calls no server, whose word on a key is worth nothing."""
    pinned = keys.pins(run.home, run.server)
    own = None if pinned and not run.home.signing_key.exists() else keys.load(run.home)
    reply = {
        "key": own and claims.public(own),
        "pinned": {person: list(theirs) for person, theirs in pinned.items()},
    }
    run.reply(reply, identity.keys)


def export(run: Invocation) -> None:
    key, path = keys.load(run.home), Path(run.args.file).expanduser()
    if path.exists() or not path.parent.is_dir():
        why = "exists already" if path.exists() else "is in no folder"
        raise Invalid(f"{path} {why}.", hint="Name a new file.")
    passphrase = _passphrase(run, "Passphrase, or nothing: ", twice=True)
    write(path, keys.pem(key, passphrase))
    reply = {"key": claims.public(key), "file": str(path), "encrypted": bool(passphrase)}
    run.reply(reply, lambda _: print(terminal.safe(f"The key is in {path}.")))
    if not passphrase:
        terminal.note("It has no passphrase: whoever reads it can sign as you.", "yellow")


def _passphrase(run: Invocation, prompt: str, *, twice: bool = False) -> str | None:
    if (given := os.environ.get("ALAYA_KEY_PASSPHRASE")) or run.as_json or not os.isatty(0):
        return given
    with suppress(EOFError):
        typed = getpass.getpass(prompt)
        if not (typed and twice) or getpass.getpass("Again: ") == typed:
            return typed
    raise Invalid("The passphrase was not typed, or not twice alike.", hint="Run it again.")


def revoke(run: Invocation) -> None:
    ended = run.client.anywhere().call("key.revoke", {"person": run.args.person})
    with suppress(Invalid, NotFound):
        if claims.public(keys.load(run.home)) == ended["key"]:
            _set_aside(run)
    said = f"The key of {ended['person']} signs nothing more."
    run.reply(ended, lambda _: print(terminal.safe(said)))


def _public(text: str) -> str:
    if not re.fullmatch("ed25519:[0-9a-f]{64}", text := text.strip().lower()):
        raise Invalid(
            "A public key is `ed25519:` and 64 hexadecimal digits.",
            hint="Ask its holder for what `alaya key show` prints.",
        )
    return text


def pin(run: Invocation) -> None:
    person, key = run.args.person.strip(), _public(run.args.key)
    keys.pin(run.home, run.server, person, key, remove=run.args.remove)
    said = f"That key is {'not ' * run.args.remove}trusted as {person}'s."
    reply = {"person": person, "key": key, "pinned": not run.args.remove}
    run.reply(reply, lambda _: print(terminal.safe(said)))


def verify(run: Invocation) -> None:
    now, pins = datetime.now(UTC), keys.pins(run.home, run.server)
    for pair in run.args.key or ():
        person, _, key = pair.rpartition("=")
        if not person:
            raise Invalid("--key takes PERSON=KEY.", hint="`alaya key show` prints a key.")
        pins.setdefault(person, {}).setdefault(_public(key), now)
    if not pins:
        raise Invalid(
            "No key is pinned for this server, so there is nothing to check against.",
            hint="Run `alaya key pin PERSON KEY`, or give `--key PERSON=KEY`.",
        )
    since = _since(run.args.since, now)
    entries, texts, held = read_log(run.client)
    found = authorship.check(ids.of_workspace(run.workspace.strip()), entries, texts, pins, held)
    findings = [one for one in found.findings if not since or one.time >= since]
    failed = {one.seq for one in findings if run.args.strict or one.level != "unproven"}
    report = {
        "ok": not failed,
        **vars(found),
        "findings": [{**one._asdict(), "time": one.time.isoformat()} for one in findings],
        "server": run.server,
    }
    if not (failed and run.as_json):
        run.reply(report, identity.authorship)
    if failed:
        raise NotVerified(report, len(failed))


def _since(given: str | None, now: datetime) -> datetime | None:
    try:
        time = moment(given, now) if given else None
    except ValueError as error:
        raise Invalid(f"--since: {error}.", hint="A duration counts back from now.") from None
    is_duration = given and given.strip()[-1] in "smhdw"
    return now - (time - now) if time and is_duration else time


def read_log(client: Client) -> tuple[list[Entry], dict[str, StoredText], list[HeldKey]]:
    entries, texts, held = list[Entry](), dict[str, StoredText](), list[HeldKey]()
    after: int | None = 0
    try:
        while after is not None:
            page = Entries.model_validate(client.call("key.entries", {"after": after}))
            entries += [Entry.decode(data.encode(), seq) for seq, data in page.entries.items()]
            texts |= page.texts
            held += page.keys
            if page.next is not None and page.next <= after:
                raise ValueError
            after = page.next
    except (ValueError, KeyError, TypeError):
        raise Unavailable(
            "The server gave something that is not a log.", hint="Do not trust it until it does."
        ) from None
    return entries, texts, held
