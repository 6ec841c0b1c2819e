"""`alaya doctor`: check each part, and name the fix."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from alaya.errors import AlayaError, Unavailable
from alaya_cli import formats, terminal
from alaya_cli.embedded import processes, stack
from alaya_cli.hooks import health
from alaya_cli.hosts import survey
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import joining

_LITTLE_DISK = 500_000_000
_PATIENCE = 10.0
_SOON = timedelta(days=7)
_UP = "Run `alaya up`."
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


class Check(NamedTuple):
    name: str
    state: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""


class Unwell(Unavailable):
    """Carries the checks, so that `--json` gives them beside the error."""

    def __init__(self, checks: list[Check]) -> None:
        failed = [check for check in checks if check.state == "fail"]
        names = ", ".join(check.name for check in failed)
        super().__init__(f"Not well: {names}.", hint=failed[0].fix)
        self.details = {"ok": False, "checks": [check._asdict() for check in checks]}


def run(invocation: Invocation) -> None:
    checks = [*(() if invocation.settings.url else _embedded(invocation)), *_services(invocation)]
    checks += [*_hosts(invocation), *_hooks(invocation)]
    if not invocation.as_json:
        for check in checks:
            state = terminal.styled(check.state.ljust(4), _COLOURS[check.state])
            print(f"{state}  {check.name:<11} {terminal.safe(check.detail)}")
            if check.fix:
                print(f"{'':<18}{terminal.safe(check.fix)}")
    if any(check.state == "fail" for check in checks):
        raise Unwell(checks)
    invocation.reply({"ok": True, "checks": [check._asdict() for check in checks]}, lambda _: None)


def _embedded(run: Invocation) -> Iterator[Check]:
    home = run.home
    if not home.run.is_dir():
        yield Check("home", "fail", f"Alaya has never run in {home.path}.", _UP)
        return
    free = shutil.disk_usage(home.path).free
    if free < _LITTLE_DISK:
        yield Check("home", "warn", f"Only {free // 10**6} MB is free.", "Free some disk space.")
    else:
        yield Check("home", "ok", f"{home.path}, with {free // 10**9} GB free")
    running = processes.running(home)
    for name in stack.processes_of(home):
        if name in running:
            yield Check(name, "ok", f"running as pid {running[name]}")
        else:
            yield Check(name, "fail", f"Not running. Its log is {processes.log(home, name)}.", _UP)
    if run.settings.nats_url:
        yield Check(
            "sync",
            "warn",
            "NATS does not tell its clients whether it syncs each write.",
            "Make sure that its configuration has `jetstream { sync_interval: always }`.",
        )


def _hosts(run: Invocation) -> Iterator[Check]:
    try:
        attached = survey.attached(run.home)
    except AlayaError as error:
        yield Check("hosts", "warn", error.message, error.hint)
        return
    for one in attached:
        yield from (Check(one.host, "warn", problem, one.fix) for problem in one.problems)
    names = ", ".join(dict.fromkeys(one.host for one in attached))
    yield Check("hosts", "ok", names or "none is attached; `alaya hosts` lists them")


def _hooks(run: Invocation) -> list[Check]:
    troubles = [Check("hooks", "warn", *one) for one in health.troubles(run.settings)]
    return troubles or [Check("hooks", "ok", health.state(run.settings))]


def _identity(run: Invocation) -> Iterator[Check]:
    with suppress(AlayaError):  # Governance has a check of its own.
        me = run.client.call("whoami")
        if me["expires"] and datetime.fromisoformat(me["expires"]) - datetime.now(UTC) < _SOON:
            ends = f"It expires {terminal.ahead(me['expires'])}."
            yield Check("token", "warn", ends, "Ask an admin for `alaya invite PERSON --again`.")
        if advice := joining.key_advice(run.home, me, signs=run.signs):
            yield Check("key", "warn", *advice)


def _services(run: Invocation) -> Iterator[Check]:
    try:
        run.client.timeout = _PATIENCE
        report = run.client.call("status", {"warnings": True})
    except AlayaError as error:
        yield Check("gateway", "fail", error.message, error.hint)
        return
    yield Check("gateway", "ok", f"{run.client.url} accepts the token")
    yield from _identity(run)
    for name, one in report["services"].items():
        behind = formats.behind(report, one)
        if one["problem"]:
            yield Check(name, "fail", one["problem"], one["hint"])
        elif one.get("erasure") not in (None, "rewriting"):
            yield Check(name, "warn", one["erasure"], "It goes on once that transaction ends.")
        elif one["state"] != "ready" or behind or one["backlog"]:
            detail = f"{one['state']}, {behind:,} entries behind, {one['backlog']:,} to do"
            yield Check(name, "warn", detail, "`alaya status --wait` returns when it is done.")
        else:
            yield Check(name, "ok", f"at the log's head, entry {one['position']:,}")
    for one in report["services"].values():
        yield from (Check("tasks", "warn", *warning) for warning in one.get("warnings", ()))
    if failure := report["services"]["perception"].get("extraction"):
        yield Check("extraction", "warn", failure, "Until then, turns get the heuristics alone.")
    match report["services"]["governance"].get("inference"):
        case "ready" | "fetching" | "off" as state:
            yield Check("inference", "ok", state)
        case str(trouble):
            fix = "Check ALAYA_INFERENCE and the network, then run `alaya up`."
            yield Check("inference", "warn", f"{trouble} Comparing is by words alone.", fix)
    match report["services"]["recall"]["embeddings"]:
        case "ready" | "loading" | "off" as state:
            yield Check("embeddings", "ok", state)
        case str(trouble):
            fix = "Check the ALAYA_EMBEDDINGS settings and the network, then run `alaya up`."
            yield Check("embeddings", "warn", f"{trouble} Recall is lexical.", fix)
