"""`alaya up`, `down`, `status` and `rebuild`."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from alaya import otel
from alaya.errors import AlayaError, Invalid, Unavailable
from alaya_cli import formats, terminal
from alaya_cli.client import Json
from alaya_cli.embedded import processes, stack, supervising
from alaya_cli.hooks import chores, lockcopy
from alaya_cli.invocation import Invocation

_STALLED = 90.0  # Longer than a restart, or a lost job's second sending.
_STUCK = 5.0
_COPYING = 2.0


def up(run: Invocation) -> None:
    if run.args.foreground:
        supervising.run(run.home, lambda: _up(run), lambda: _copy_locks(run))
    else:
        _up(run)


def _up(run: Invocation) -> None:
    url = stack.up(run.settings, run.args.port)
    _store_spool(run, 0)  # If a hook began this start, it is the one to do that.
    reply = {"url": url, "home": str(run.home.path), "processes": processes.running(run.home)}
    run.reply(reply, lambda _: print(f"Alaya is ready at {url}."))
    if run.settings.url and run.settings.url.rstrip("/") != url:
        terminal.note("ALAYA_URL is set, so other commands will use that gateway.", "yellow")
    _tell_of_telemetry()


def _tell_of_telemetry() -> None:
    """The shell's variables may have been set with another program in mind."""
    try:
        for signal, url in otel.endpoints(os.environ).items():
            terminal.note(f"Its {signal} go to {otel.server_of(url)}.")
    except Invalid as error:
        terminal.note(f"{error.message} {error.hint}", "yellow")


def down(run: Invocation) -> None:
    _copy_locks(run)
    stopped = stack.down(run.home)
    message = "Alaya has stopped." if stopped else "Alaya was not running."
    run.reply({"stopped": stopped}, lambda _: print(message))


def _copy_locks(run: Invocation) -> None:
    """Hooks will give these until it is up again."""
    with suppress(AlayaError, OSError):
        for workspace in () if run.settings.url else lockcopy.workspaces(run.settings):
            client = run.connect(run.settings.token, workspace)
            client.timeout = _COPYING
            lockcopy.refresh(run.settings, client)


def _store_spool(run: Invocation, patience: float) -> None:
    with suppress(AlayaError):  # They go on waiting, and `doctor` says why.
        chores.drain(run.settings, patience)


def status(run: Invocation) -> None:
    try:
        report = _caught_up(run) if run.args.wait else run.client.call("status")
    except Unavailable as error:
        if not run.settings.url and (running := processes.running(run.home)):
            error.message += f" Running: {_listed(running)}."
        raise
    _reply(run, report)


def rebuild(run: Invocation) -> None:
    for report in run.client.call("rebuild")["services"].values():
        if report["state"] == "down":
            raise Unavailable(report["problem"], hint=report["hint"])
    _reply(run, _caught_up(run))


def _caught_up(run: Invocation) -> Json:
    _store_spool(run, _STALLED)
    return wait_until(run, lambda report: bool(report["caught_up"]))


def wait_until(run: Invocation, is_done: Callable[[Json], bool]) -> Json:
    """For as long as the services are getting somewhere. Returns their last report."""
    most, last, moved = 0, None, time.monotonic()
    with terminal.progress("Catching up") as progress:
        while not is_done(report := _report(run)):
            services = report["services"].values()
            left = sum(formats.behind(report, one) + one["backlog"] for one in services)
            most = max(most, left)
            progress(most - left, most)
            erasing = sorted({one.get("erasure") or "" for one in services} - {""})
            if left != last or erasing == ["rewriting"]:  # A large table takes minutes.
                last, moved = left, time.monotonic()
            trouble = next((one for one in services if one["problem"]), None)
            if trouble and time.monotonic() - moved > _STUCK:
                raise Unavailable(trouble["problem"], hint=trouble["hint"])
            if time.monotonic() - moved > _STALLED:
                stalled = f"Nothing has moved for {_STALLED:.0f} s, with {left:,} steps left."
                raise Unavailable(" ".join([stalled, *erasing]), hint="Run `alaya doctor`.")
            time.sleep(0.05 if left < 50 else 0.25)
    return report


def _report(run: Invocation) -> Json:
    """Just after NATS has been started again, the gateway may not have found it yet."""
    deadline = time.monotonic() + _STUCK
    while True:
        try:
            return run.client.call("status")
        except Unavailable as error:
            if not error.message.startswith("NATS") or time.monotonic() > deadline:
                raise
        time.sleep(0.25)


def _reply(run: Invocation, report: Json) -> None:
    running = {} if run.settings.url else processes.running(run.home)
    reply = {"url": run.client.url, "workspace": run.workspace, "processes": running, **report}
    run.reply(reply, _describe)


def _describe(reply: Json) -> None:
    counts = ", ".join(f"{count:,} {name}" for name, count in (reply["counts"] or {}).items())
    rows = [
        ("Gateway", reply["url"]),
        ("Workspace", reply["workspace"]),
        ("Holds", counts or "unknown, while recall is not ready"),
        ("Embeddings", reply["services"]["recall"]["embeddings"] or "unknown"),
    ]
    if reply["processes"]:
        rows.append(("Processes", _listed(reply["processes"])))
    for name, one in reply["services"].items():
        behind = formats.behind(reply, one) if one["state"] == "ready" else 0
        parts = [
            one["state"],
            behind and f"{behind:,} behind",
            one["backlog"] and f"{one['backlog']:,} to do",
        ]
        state = ", ".join(str(part) for part in parts if part)
        rows.append(
            (
                name.capitalize(),
                f"{state}. {one['problem']} {one['hint']}" if one["problem"] else state,
            )
        )
    terminal.table(("", ""), rows)


def _listed(running: dict[str, int]) -> str:
    return ", ".join(f"{name} {pid}" for name, pid in running.items())
