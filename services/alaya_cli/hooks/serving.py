"""From the bytes that `hook.py` sends to the bytes that it prints, in the stack or in the hook."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

from alaya import ids
from alaya.errors import AlayaError
from alaya_cli import hook
from alaya_cli.home import CORE, tombstone
from alaya_cli.hooks import dialects, events, spool, trouble
from alaya_cli.hooks.handlers import HANDLERS
from alaya_cli.hooks.hearing import Hearing


def answer(request: bytes) -> tuple[bytes, Hearing | None]:
    """Raises ValueError for a request of another version, which its sender must answer itself.
    What is heavy is left for the caller to save, once it has answered."""
    length, _, rest = request.partition(b"\n")
    version, *fields = rest[: int(length)].split(b"\0")
    if version != hook.FORMAT:
        raise ValueError
    host, folder, began, until, *variables = map(os.fsdecode, fields)
    payload = rest[int(length) :]
    event = events.read(host, payload)
    if event is None or event.host not in dialects.DIALECTS:
        return b"", None
    environ = dict(variable.partition("=")[::2] for variable in variables)
    environ["ALAYA_HOME"] = os.path.join(folder, _home(environ))  # noqa: PTH118
    heard = Hearing(event, environ, folder, float(began), float(until))
    try:
        # Where one event reaches two hosts' hooks, the first to get it answers.
        is_shared = event.host in events.SHARING
        is_twin = is_shared and not heard.marks.claim(f"twin {ids.derive(payload.hex())}", host)
        if is_twin or tombstone(heard.settings).exists():
            return dialects.answer(event), None
        output = dialects.answer(event, *HANDLERS[event.kind](heard))
        if not heard.is_heavy:
            heard.save()
        return output, heard
    except Exception as error:
        trouble.note(heard.settings, error)
        return dialects.answer(event), None


def _home(environ: dict[str, str]) -> str:
    """As the hook sees it. The stack has another folder, and may have another HOME."""
    home = environ.get("ALAYA_HOME") or "~/.alaya"
    user = environ.get("HOME") or os.path.expanduser("~")  # noqa: PTH111
    return user + home[1:] if home.startswith("~/") else home


def alone(request: bytes, write: Callable[[bytes], None]) -> None:
    output, heard = answer(request)
    write(output)
    if heard and heard.is_heavy:
        if _detach():
            return
        heard.save()
    if heard and (heard.chores or heard.is_down):
        hand_on(heard)


def _detach() -> bool:
    """Whether a copy of this process, with no deadline and no tie to the host, now carries on."""
    if sys.platform == "win32":
        return False
    if os.fork():
        return True
    os.setsid()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return False


def hand_on(heard: Hearing) -> None:
    """To a process that outlives the hook, unless one is at work. It is born holding the spool's
    lock, so there is no moment at which `alaya down` could miss it."""
    with suppress(AlayaError, OSError):
        starts = heard.is_on("autostart") and heard.event.kind != "end"
        if not (starts or heard.settings.url or heard.home.is_running(CORE)):
            return
        if lock := spool.try_lock(heard.home):
            import subprocess

            with lock:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "alaya_cli.hooks", *["--start"] * starts],
                    stdin=lock,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    cwd=os.sep,
                    env=heard.environ,
                    start_new_session=True,
                )
            child.returncode = 0  # Nobody waits for it.
