"""`alaya install`, `uninstall` and `update`."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from alaya import __version__
from alaya.errors import AlayaError, Invalid, Refused
from alaya.settings import SECRET_KEYS, Settings
from alaya_cli import passphrases, terminal
from alaya_cli.client import Json
from alaya_cli.home import locked, tombstone
from alaya_cli.hosts import answers, archive, dialogue, files, survey, upgrading
from alaya_cli.hosts.answers import Answers
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.plans import Plan
from alaya_cli.hosts.table import HOSTS
from alaya_cli.invocation import Invocation
from alaya_cli.verbs.attaching import set_up


def install(run: Invocation) -> None:
    asked = answers.given(run.args)
    if dialogue.may_ask(run) and not run.args.answers:
        _interview(run, asked)
    url = os.environ.get("ALAYA_URL") or (answers.saved(run.home.path) | asked.settings).get("url")
    reply: Json = set_up(run, asked)
    reply |= {"home": str(run.home.path), "url": url, "started": False}
    reply["notes"] += _on_settings(asked)
    if not reply["hosts"]:
        reply["notes"].append("No host was attached. `alaya hosts` lists those that are here.")
    starts = asked.start and not url
    if starts and not run.args.dry_run:
        from alaya_cli.embedded import stack

        try:
            reply |= {"url": stack.up(Settings()), "started": True}
        except AlayaError as error:
            error.message += " The settings and hosts are in place."
            raise
        done = f"Alaya is ready at {reply['url']}."
    elif url:
        done = "Alaya will use your gateway. `alaya doctor` checks it."
    else:
        done = "Alaya is set up. Start it with `alaya up`."
    run.reply(reply, lambda _: dialogue.describe(run, reply, done, done))
    if starts and run.args.dry_run and not run.as_json:
        terminal.note("Alaya would then be started.")


def _interview(run: Invocation, asked: Answers) -> None:
    """Only what neither a flag, the environment nor an earlier install has answered."""
    known = {key.removeprefix("ALAYA_").lower() for key in os.environ if key[:6] == "ALAYA_"}
    saved = answers.saved(run.home.path)

    def put(key: str, question: str, default: str = "") -> None:
        while key not in {*known, *saved, *asked.settings}:
            if not (answer := dialogue.ask(question) or default):
                return
            try:
                asked.settings[key] = answers.setting(key, answer)
            except Invalid as error:
                terminal.complain(error.message, error.hint)

    if not saved and not asked.settings:
        put("url", "Your team's gateway URL, or nothing to run Alaya on this machine:")
    if "url" in {*known, *saved, *asked.settings}:
        put("token", "Where is your token? (env:NAME, file:PATH or keychain:NAME)")
    else:
        put("policy", "Who accepts a memory: you alone, or a second reviewer? [solo/team]", "solo")
    if asked.hosts is None:
        found = filter(Machine().has, HOSTS.values())
        found = filter(lambda host: host.project or asked.scope == "user", found)
        asked.hosts = [
            host.name for host in found if dialogue.agrees(f"Attach {host.title}?", default=True)
        ]


def _on_settings(asked: Answers) -> Iterator[str]:
    for key, value in asked.settings.items():
        if os.environ.get(variable := f"ALAYA_{key.upper()}"):
            yield f"{variable} is set, and wins over {key} in config.toml."
        if key in SECRET_KEYS:
            try:
                answers.secret(key, value)
            except Invalid:
                yield f"{key} points to a secret that cannot be read from here yet."


def uninstall(run: Invocation) -> None:
    from alaya_cli.embedded import stack

    home, args, machine = run.home, run.args, Machine()
    target = args.archive and files.real(args.archive.expanduser())
    cache = _cache(run)
    passphrase = _check(run, cache, target)

    def make() -> Plan:
        plan = Plan(home, machine)
        # Attached again since, from another home: those entries are that home's now.
        ours = [
            one
            for one in plan.ledger.attachments
            if survey.look(one, machine).home in (None, home.path)
        ]
        plan.detach(ours)
        plan.forget(plan.ledger.attachments)
        return plan

    loss = f"delete {home.path}, with every memory in it{'' if target else ' and no archive'}"
    question = f"Detach every host, stop Alaya and {loss if args.purge else 'keep its data'}?"
    notes = list(_on_what_stays(run, cache))
    # Hosts go first, or a hook could start Alaya again.
    reply = dialogue.carry_out(run, make, question=question)
    reply |= {"home": str(home.path), "stopped": [], "archive": None, "purged": False}
    if not args.dry_run:
        with suppress(OSError, Invalid):
            tombstone(run.settings).parent.mkdir(exist_ok=True)  # With no cache, it never ran here.
            tombstone(run.settings).touch()
        if reply["changes"]:
            notes.insert(0, "Restart any host that is open: its tools could start Alaya again.")
        reply["stopped"] = stack.down(home)
        if target or (args.purge and home.path.exists()):
            home.create()
            with locked(home.run):  # Which `alaya up` needs too.
                if any(home.is_running(file.stem) for file in home.run.glob("*.pid")):
                    raise Refused(
                        "Alaya was started again, so its home was left as it is.",
                        hint="Close the agents that use it, and run this again.",
                    )
                if target:
                    archive.write(home, cache, target, passphrase)
                    reply["archive"] = str(target)
                    notes.insert(
                        0, f"To open the archive: age -d {shlex.quote(str(target))} | tar xz"
                    )
                if args.purge:
                    archive.purge(home)
                    reply["purged"] = True
    reply["notes"] += notes
    fate = "was deleted" if reply["purged"] else "is kept" if home.path.exists() else "is not there"
    done = f"Alaya is detached and stopped. Its home, {home.path}, {fate}."
    run.reply(reply, lambda _: dialogue.describe(run, reply, done, done))
    if args.dry_run and not run.as_json:
        steps = [
            "stopped",
            f"archived in {target}" if target else "",
            "purged" if args.purge else "",
        ]
        terminal.note(f"Alaya would then be {' and '.join(filter(None, steps))}.")


def _cache(run: Invocation) -> Path:
    try:
        return run.settings.cache
    except Invalid:  # A broken config.toml must not keep anyone from leaving.
        return Settings({**os.environ, "ALAYA_HOME": os.devnull}).cache


def _check(run: Invocation, cache: Path, target: Path | None) -> str:
    """Everything that could refuse, before anything is touched. Returns the passphrase."""
    args = run.args
    if args.purge:
        archive.check_purge(run.home, cache)
        if not (args.yes or args.dry_run or dialogue.may_ask(run)):
            raise Refused(
                f"--purge would delete {run.home.path}, with every memory in it.",
                hint="Add --yes to go ahead, and --archive FILE to keep an encrypted copy.",
            )
    if not target:
        if args.passphrase:
            raise Invalid("--passphrase is for an archive.", hint="Add --archive FILE.")
        return ""
    archive.check_target(run.home, target)
    if args.dry_run and not args.passphrase:
        return ""
    return passphrases.get(args.passphrase, "archive", may_ask=dialogue.may_ask(run), is_new=True)


def _on_what_stays(run: Invocation, cache: Path) -> Iterator[str]:
    saved = answers.saved(run.home.path)
    if any(saved.get(key) or os.environ.get(f"ALAYA_{key.upper()}") for key in ("url", "nats_url")):
        yield "What a gateway or an existing server holds is neither archived nor deleted."
    if cache.is_dir() and not (run.args.purge and cache.is_relative_to(run.home.path)):
        yield f"Downloads stay in {cache}, which other homes may share. It holds none of your text."
    yield f"To remove the program: {upgrading.of_this_copy().remove}"


def update(run: Invocation) -> None:
    way = upgrading.of_this_copy()
    commands = list(way.upgrade)
    if way.method != "container":
        commands += ["alaya down && alaya up", "alaya doctor"]

    def describe(_: Json) -> None:
        print(f"This is Alaya {__version__} ({way.method}). To upgrade it:")
        print(terminal.safe("\n".join(f"  {command}" for command in commands)))
        if way.method != "container":
            print("Then attach your hosts again, which brings their hooks and commands up to date.")

    run.reply({"version": __version__, "method": way.method, "commands": commands}, describe)
