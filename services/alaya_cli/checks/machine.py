"""What can be seen on this machine with no gateway: the disk, processes, hosts and hooks."""

import shutil
from collections.abc import Iterator

import psutil

from alaya.errors import AlayaError
from alaya.settings import Settings
from alaya_cli.checks import Check, size
from alaya_cli.embedded import existing, last_up, processes, stack
from alaya_cli.home import Home
from alaya_cli.hooks import health
from alaya_cli.hosts import ledger, survey

_LITTLE_DISK = 500_000_000  # An erasure writes a table anew, beside the old one.
_NO_DISK = 32_000_000  # Two segments of Postgres's write-ahead log.
_UP = "Run `alaya up`."


def embedded(home: Home) -> Iterator[Check]:
    if not home.run.is_dir():
        yield Check("home", "fail", f"Alaya has never run in {home.path}.", _UP)
        return
    yield Check("home", "ok", str(home.path))
    yield _disk(home)
    running, own = processes.running(home), stack.processes_of(home)
    yield from (_process(name, running.get(name)) for name in own)
    try:
        existing.check(Settings(last_up.environ(home)))
    except AlayaError as error:
        yield Check("servers", "fail", error.message, error.hint)


def _disk(home: Home) -> Check:
    """Either store may be a mount or a link of its own."""
    folders = [
        one for one in (home.path, home.path / "nats", home.path / "postgres") if one.exists()
    ]
    free = {folder: shutil.disk_usage(folder).free for folder in folders}
    folder = min(free, key=free.__getitem__)
    if free[folder] >= _LITTLE_DISK:
        return Check("disk", "ok", f"{size(free[folder])} free")
    said = f"Only {size(free[folder])} is free under {folder}."
    if free[folder] >= _NO_DISK:
        return Check("disk", "warn", said, "Free some space there.")
    return Check(
        "disk", "fail", said, "Free some space there, then run `alaya down` and `alaya up`."
    )


def _process(name: str, pid: int | None) -> Check:
    try:
        if pid and psutil.Process(pid).status() == psutil.STATUS_STOPPED:
            return Check(name, "fail", f"Paused, as pid {pid}.", f"Run `kill -CONT {pid}`.")
    except psutil.NoSuchProcess:
        pid = None
    if pid:
        return Check(name, "ok", f"running as pid {pid}")
    return Check(name, "fail", f"Not running. `alaya logs {name}` may say why.", _UP)


def hosts(home: Home) -> list[Check]:
    try:
        attached = survey.attached(home)
        known = {one.key for one in ledger.read(home).attachments}
    except AlayaError as error:
        return [Check("hosts", "warn", error.message, error.hint)]
    checks = [check for one in attached for check in _host(one, one.attachment.key in known)]
    unwell = {check.name for check in checks}
    well = ", ".join(dict.fromkeys(one.host for one in attached if one.host not in unwell))
    if well or not checks:
        checks.append(Check("hosts", "ok", well or "none is attached; `alaya hosts` lists them"))
    return checks


def _host(one: survey.Attached, is_known: bool) -> Iterator[Check]:
    """Only of what this home attached is it known which parts there should be."""
    files = tuple(f"{part.path}: " for part in one.attachment.parts)
    for said in one.problems:
        fix = f"Repair that file. {one.fix}" if said.startswith(files) else one.fix
        yield Check(one.host, "warn", said, fix)
    for part in one.attachment.parts if is_known and not one.problems else ():
        if part.kind == "hooks" and not one.hooks:
            yield Check(one.host, "warn", f"Alaya's hooks have gone from {part.path}.", one.fix)
        elif part.kind == "server" and not one.server:
            yield Check(one.host, "warn", f"Alaya's server has gone from {part.path}.", one.fix)


def hooks(settings: Settings) -> list[Check]:
    troubles = [Check("hooks", "warn", *one) for one in health.troubles(settings)]
    return troubles or [Check("hooks", "ok", health.state(settings))]
