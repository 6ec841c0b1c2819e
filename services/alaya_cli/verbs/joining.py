"""`alaya admin create`, `invite`, `login`, `logout` and `whoami`."""

import getpass
import ipaddress
import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

import tomlkit

from alaya.encodings import encoding_of
from alaya.errors import AlayaError, Forbidden, Invalid, Refused, Unauthenticated, Unavailable
from alaya.settings import Settings
from alaya_cli import agents, terminal
from alaya_cli.client import Client, Json
from alaya_cli.formats import identity
from alaya_cli.home import Home, account_of, read_json, write
from alaya_cli.hooks import chores
from alaya_cli.hosts import toml
from alaya_cli.invocation import Invocation

_MARK = "/#invite="  # A browser or a chat's preview never sends what follows `#` to a server.
_TERMS = ("person", "role", "only", "expires", "read_only", "sensitivity", "within", "again")
_PATIENCE = 15.0


def admin(run: Invocation) -> None:
    run.args.role = "admin"
    invite(run)


def invite(run: Invocation) -> None:
    url = _address(run.args.url or run.settings.public_url or run.client.url)
    terms = {name: value for name in _TERMS if (value := vars(run.args).get(name)) is not None}
    try:
        made = run.client.anywhere().call("invite", terms)
    except Invalid as error:
        error.hint = f"See `alaya {run.args.verb} --help`."
        raise
    link = url + _MARK + made.pop("secret")
    run.reply({"url": link, **made}, lambda _: print(f"alaya login {shlex.quote(link)}"))
    terminal.note(
        f"Whoever runs that first becomes {made['person']}, as {made['role']}. It lapses "
        f"{terminal.ahead(made['until'])}; "
        f"`alaya token revoke {shlex.quote(made['name'])}` ends it."
    )
    if _is_loopback(url):
        terminal.note("That address works only on this machine; see `--url` and ALAYA_PUBLIC_URL.")
    _warn_if_plain(url)


def login(run: Invocation) -> None:
    home = run.home
    given, _, fragment = run.args.url.strip().partition("#")
    url, invitation = _address(given), fragment.removeprefix("invite=")
    if fragment and not re.fullmatch("invite=alaya_[0-9a-f]{64}", fragment):
        raise Invalid("That invitation is cut short, or changed.", hint="Copy all of it again.")
    # An invitation is spent once, so whatever could fail here is tried first.
    home.create()
    before = _config(home)
    after = _edited(home, before, {"url": url, "token": f"file:{home.login_token}"})
    _check_not_logged_in(home)
    replaced = read_json(home.login).get("replaced", _account(before))
    _warn_if_plain(url)

    token = _redeem(url, invitation) if invitation else _ask_for_token(run, url)
    client = _client(url, token)
    client.token_hint = "Check the token, or ask an admin for an invitation."
    me = {} if invitation else client.call("whoami")
    write(home.login_token, token + "\n")
    login = {"url": url, "invited": bool(invitation), "replaced": replaced}
    write(home.login, json.dumps(login))
    write(home.config.resolve(), after)
    me = me or client.call("whoami")
    run.reply({**me, "url": url}, identity.identity)
    terminal.note("Commands, attached agents and hooks now use this server.")
    if advice := key_advice(home, me, signs=home.signing_key.exists()):
        terminal.note(" ".join(advice), "yellow")
    for name in filter(os.environ.get, ("ALAYA_URL", "ALAYA_TOKEN")):
        terminal.note(f"{name} is set, and wins over this login. Unset it.", "yellow")


def logout(run: Invocation) -> None:
    home, login = run.home, read_json(run.home.login)
    if not login:
        nothing: Json = {"url": None, "revoked": [], "still_working": []}
        run.reply(nothing, lambda _: print("You were not logged in."))
        return
    # Not the environment's server, which must never be sent this token.
    settings = Settings({"ALAYA_HOME": str(home.path)})
    text = _config(home)
    is_current = _account(text) == {"url": login["url"], "token": f"file:{home.login_token}"}
    revoked, left = list[str](), list[str]()
    if is_current:
        after = _edited(home, text, {"url": None, "token": None, **login["replaced"]})
        if home.login_token.exists():
            if not run.args.local:
                revoked, left = _revoke(settings, own=login["invited"])
            for path in agents.token_files(settings):
                path.unlink()
        for path in home.locks.glob(f"*.{account_of(settings)}.json"):
            path.unlink()
        write(home.config.resolve(), after)
    home.login_token.unlink(missing_ok=True)
    home.login.unlink()
    ended = f", and {terminal.count(len(revoked), 'token')} revoked" * bool(revoked)
    said = f"Logged out of {login['url']}{ended}."
    reply = {"url": login["url"], "revoked": revoked, "still_working": left}
    run.reply(reply, lambda _: print(terminal.safe(said)))
    for name in left:
        fix = f"Ask an admin to run `alaya token revoke {shlex.quote(name)}`."
        terminal.note(f"{name} still works, as this login cannot revoke it. {fix}", "yellow")


def whoami(run: Invocation) -> None:
    me = run.client.anywhere().call("whoami")
    run.reply({**me, "url": run.client.url}, identity.identity)
    if advice := key_advice(run.home, me, signs=run.signs):
        terminal.note(" ".join(advice), "yellow")


def key_advice(home: Home, me: Json, *, signs: bool) -> tuple[str, str] | None:
    """If there is a key, and it signs nothing: the trouble, and its fix."""
    if me["role"] == "agent" or bool(me["key"]) == signs:
        return None
    if home.signing_key.exists():
        return "The key in this home does not sign for you yet.", "Run `alaya key create`."
    return "Your key is not in this home, so writes are unsigned.", "Run `alaya key import FILE`."


def _revoke(settings: Settings, *, own: bool) -> tuple[list[str], list[str]]:
    """The tokens that were revoked, and those that still work. One that was pasted in may be in use
    elsewhere, so only an invitation's is revoked."""
    url, revoked, left = settings.url or "", [], []
    with suppress(AlayaError):
        chores.drain(settings, 0)  # What the hooks still hold needs the agents' tokens.
    held = [path.read_text(errors="replace").strip() for path in agents.token_files(settings)]
    try:
        for token in [*held, *[settings.token or ""] * own]:
            with suppress(Unauthenticated):  # It has ended.
                name = _client(url, token).call("whoami")["name"]
                try:
                    _client(url, settings.token).call("token.revoke", {"name": name})
                    revoked.append(name)
                except (Unauthenticated, Forbidden):  # The login was revoked, or may not revoke.
                    left.append(name)
    except Unavailable as error:
        error.hint = "Try again, or run `alaya logout --local` and have an admin revoke the tokens."
        raise
    return revoked, left


def _client(url: str, token: str | None) -> Client:
    client = Client(url, token, "-").anywhere()
    client.timeout = _PATIENCE
    return client


def _redeem(url: str, invitation: str) -> str:
    client, key = _client(url, invitation), os.urandom(16).hex()
    client.token_hint = "Ask an admin for another. If you never used this one, tell them so."
    with suppress(Unavailable):  # If only the answer was lost, the same key gets it again.
        return str(client.call("invite.redeem", key=key)["token"])
    return str(client.call("invite.redeem", key=key)["token"])


def _ask_for_token(run: Invocation, url: str) -> str:
    token = ""
    if not sys.stdin.isatty():
        data = sys.stdin.buffer.read(4096)
        token = data.decode(encoding_of(data), "replace")
    elif not run.as_json:
        with suppress(EOFError):
            token = getpass.getpass(f"Token for {url}: ")
    if not re.fullmatch("[!-~]+", token.strip()):
        raise Invalid(
            "That address is no invitation, and no token was given.",
            hint="Give the whole link from `alaya invite`, or one token on standard input.",
        )
    return token.strip()


def _check_not_logged_in(home: Home) -> None:
    """A token that still works is not thrown away."""
    if (login := read_json(home.login)) and home.login_token.exists():
        try:
            token = home.login_token.read_text(errors="replace").strip()
            _client(login["url"], token).call("whoami")
        except Unauthenticated:
            return
        except Unavailable:
            pass
        raise Refused(
            f"This home is logged in to {login['url']}.",
            hint="Run `alaya logout` first, or use another ALAYA_HOME.",
            code="LOGGED_IN",
        )


def _address(url: str) -> str:
    """An error never repeats it, as it may hold a secret."""
    url = url.rstrip("/").removesuffix("/mcp")
    with suppress(Invalid):
        Client(url, None, "-")
        if not re.search("[@?#]", url):
            return url
    raise Invalid(
        "That is not a gateway's address.",
        hint="Write it as https://HOST:PORT, with no user, password or query.",
    )


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _warn_if_plain(url: str) -> None:
    if urlsplit(url).scheme == "http" and not _is_loopback(url):
        warning = f"{url} is plain HTTP: the network can read tokens and memories. Use https."
        terminal.note(warning, "yellow")


def _config(home: Home) -> str:
    try:
        data = home.config.read_bytes()
    except FileNotFoundError:
        return ""
    return data.decode(encoding_of(data), "replace")


def _account(config: str) -> Json:
    with suppress(ValueError):
        return {key: value for key, value in toml.load(config).items() if key in ("url", "token")}
    return {}


def _edited(home: Home, config: str, values: Mapping[str, str | None]) -> str:
    """None takes a key out. Comments and the other keys stay."""
    try:
        document = tomlkit.parse(toml.put_keys(config, {k: v for k, v in values.items() if v}))
    except ValueError as error:
        raise Invalid(
            f"{home.config} cannot be edited: {error}.", hint="Fix or remove it."
        ) from None
    for key in (key for key, value in values.items() if not value):
        document.pop(key, None)
    return document.as_string()
