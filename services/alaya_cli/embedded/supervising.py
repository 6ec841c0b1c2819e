"""Staying beside a home's stack, and starting again whatever dies."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from alaya.errors import Refused
from alaya_cli import terminal
from alaya_cli.embedded import processes, stack
from alaya_cli.home import Home

_LOOK = 0.25
_AFTER_FAILURE = 2.0


def run(home: Home, up: Callable[[], None], before_down: Callable[[], None]) -> None:
    """Until a signal, or `alaya down`."""
    home.create()
    stopping = threading.Event()
    with processes.held(home, processes.SUPERVISOR) as is_mine:
        if not is_mine:
            raise Refused(
                "Another `alaya up --foreground` is watching this home.",
                hint="End it with `alaya down`.",
            )
        up()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        sys.stdout.flush()
        _tell_systemd("READY=1")
        while not stopping.wait(_LOOK):
            _bury()
            if dead := sorted(set(stack.processes_of(home)) - set(processes.running(home))):
                terminal.note(f"Starting again: {', '.join(dead)}.", "yellow")
                if not _revive(home, stopping):
                    stopping.wait(_AFTER_FAILURE)
        _tell_systemd("STOPPING=1")
        before_down()
        stack.stop(home)


def _revive(home: Home, stopping: threading.Event) -> bool:
    """By an `alaya up` of its own, so with the settings and the code that are there now."""
    try:
        child = stack.up_in_background(home)
    except OSError as error:  # Such as a full disk.
        terminal.note(f"It cannot be started: {error.strerror}.", "red")
        return False
    with child:
        while child.poll() is None:
            if stopping.wait(0.05):
                child.terminate()
        if child.returncode and child.stdout and not stopping.is_set():
            terminal.note(child.stdout.read().decode(errors="replace").strip(), "red")
    return not child.returncode


def _bury() -> None:
    """What the first start began are this process's children."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _tell_systemd(state: str) -> None:
    if place := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(state.encode(), "\0" + place[1:] if place[0] == "@" else place)
