"""`alaya doctor`: check each part, and name the fix."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from alaya.errors import START_HINT, AlayaError, Unavailable
from alaya_cli import terminal
from alaya_cli.checks import Check, machine, nats, services
from alaya_cli.client import Json
from alaya_cli.invocation import Invocation
from alaya_cli.verbs import joining

_PATIENCE = 10.0
_SOON = timedelta(days=7)
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}
_RESTART_THERE = "Run `docker compose up -d` or `alaya up`, after stopping any part that hangs."
_REACH = "Check ALAYA_URL and the network. On the server, run `docker compose up -d` or `alaya up`."


class Unwell(Unavailable):
    """Carries the checks, so that `--json` gives them beside the error."""

    def __init__(self, checks: list[Check]) -> None:
        failed = [check for check in checks if check.state == "fail"]
        names = ", ".join(dict.fromkeys(check.name for check in failed))
        super().__init__(f"Not well: {names}.", hint=failed[0].fix)
        self.details = {"ok": False, "checks": [check._asdict() for check in checks]}


def run(invocation: Invocation) -> None:
    url = invocation.args.nats_monitor
    monitored = nats.monitored(url) if url else None
    is_remote = bool(invocation.settings.url)
    checks = [] if is_remote else list(machine.embedded(invocation.home))
    # Without these the gateway could only time out, or say the same again.
    if not any(one.state == "fail" and one.name in ("home", "core", "nats") for one in checks):
        causes = [one for one in checks if one.state == "fail"]
        found = _through_gateway(invocation, monitored)
        checks += (_fitted(one, causes, is_remote=is_remote) for one in found)
    checks += [*machine.hosts(invocation.home), *machine.hooks(invocation.settings)]
    if not invocation.as_json:
        for check in checks:
            state = terminal.styled(check.state.ljust(4), _COLOURS[check.state])
            print(f"{state}  {check.name:<11} {terminal.safe(check.detail)}")
            if check.fix:
                print(f"{'':<18}{terminal.safe(check.fix)}")
    if any(check.state == "fail" for check in checks):
        raise Unwell(checks)
    invocation.reply({"ok": True, "checks": [check._asdict() for check in checks]}, lambda _: None)


def _fitted(check: Check, causes: list[Check], *, is_remote: bool) -> Check:
    """The usual hints send people to `doctor`, and here they are. And `alaya up` on a teammate's
    machine would start another Alaya, and mend nothing."""
    fix = check.fix
    if fix == START_HINT or fix.startswith("Run `alaya doctor`."):
        restart = _RESTART_THERE if is_remote else "Run `alaya down`, then `alaya up`."
        fix = causes[0].fix if causes else restart
    is_the_servers = any(f"`alaya {verb}" in fix for verb in ("up", "down", "serve", "logs"))
    if is_remote and is_the_servers and "ALAYA_URL" not in fix:
        fix = f"On the server: {fix}"
    return check._replace(fix=fix)


def _through_gateway(run: Invocation, monitored: Json | None) -> Iterator[Check]:
    try:
        run.client.timeout = _PATIENCE
        report = run.client.call("status", {"warnings": True})
    except AlayaError as error:
        is_silent = run.settings.url and error.message.startswith("The gateway at")
        yield Check("gateway", "fail", error.message, _REACH if is_silent else error.hint)
        return
    yield Check("gateway", "ok", f"{run.client.url} accepts the token")
    yield from _identity(run)
    yield from nats.of(report.get("nats"), monitored)
    yield from services.of(report)


def _identity(run: Invocation) -> Iterator[Check]:
    with suppress(AlayaError):  # Governance has a check of its own.
        me = run.client.call("whoami")
        if me["expires"] and datetime.fromisoformat(me["expires"]) - datetime.now(UTC) < _SOON:
            ends = f"It expires {terminal.ahead(me['expires'])}."
            yield Check("token", "warn", ends, "Ask an admin for `alaya invite PERSON --again`.")
        if advice := joining.key_advice(run.home, me, signs=run.signs):
            yield Check("key", "warn", *advice)
