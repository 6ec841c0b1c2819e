"""Running `alaya` on a pseudo-terminal, as a person at a keyboard does."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import contextmanager, suppress

from tests.support import COMMAND

_OWN_ESCAPES = re.compile(r"\x1b\[(\d*(;\d+)*m|\?2004[hl]|\?1034h)")
PROMPT = "\n> "


class Terminal:
    def __init__(self, args, env, columns):
        self._near, self._far = pty.openpty()
        termios.tcsetwinsize(self._far, (40, columns))
        self._mode = termios.tcgetattr(self._far)
        self._bytes, self._seen = b"", 0
        env = {key: value for key, value in env.items() if key not in ("COLUMNS", "NO_COLOR")}
        self.process = subprocess.Popen(
            [COMMAND, *args],
            env=env | {"TERM": "xterm", "INPUTRC": os.devnull},
            stdin=self._far,
            stdout=self._far,
            stderr=self._far,
            process_group=0,
        )

    @property
    def raw(self):
        return self._bytes.decode(errors="replace")

    @property
    def text(self):
        """Less the colours and modes that Alaya itself sets."""
        return _OWN_ESCAPES.sub("", self.raw).replace("\r", "")

    @property
    def is_restored(self):
        marks_pastes = self.raw.rfind("\x1b[?2004h") > self.raw.rfind("\x1b[?2004l")
        return termios.tcgetattr(self._far) == self._mode and not marks_pastes

    def _drain(self, wait):
        while select.select([self._near], [], [], wait)[0]:
            self._bytes += os.read(self._near, 65_536)
            wait = 0

    def read(self, until=PROMPT):
        """What is new, up to those words."""
        deadline = time.monotonic() + 30
        while (at := self.text.find(until, self._seen)) < 0:
            assert time.monotonic() < deadline, f"No {until!r} in:\n{self.text[self._seen :]}"
            self._drain(0.1)
        start, self._seen = self._seen, at + len(until)
        return self.text[start : self._seen]

    def type(self, keys):
        os.write(self._near, keys.encode())

    def press(self, keys, until=PROMPT):
        self.type(keys)
        return self.read(until)

    def end(self, keys="", status=0):
        """The rest of the output. However it ended, the terminal must be as it was."""
        self.type(keys)
        deadline = time.monotonic() + 30
        while self.process.poll() is None:
            assert time.monotonic() < deadline, f"It still runs:\n{self.text[self._seen :]}"
            self._drain(0.05)
        self._drain(0.05)
        assert (self.process.returncode, self.is_restored) == (status, True), self.text
        assert "Traceback" not in self.text
        return self.text[self._seen :]

    def hang_up(self):
        os.close(self._near)

    def close(self):
        self.process.kill()
        self.process.wait()
        for fd in (self._near, self._far):
            with suppress(OSError):
                os.close(fd)


def settings_of(caller):
    return {"ALAYA_URL": caller.url, "ALAYA_TOKEN": caller.token}


@contextmanager
def at_terminal(alaya, caller, *args, columns=100):
    words = (*args, "--workspace", caller.workspace)
    terminal = Terminal(words, alaya.env | settings_of(caller), columns)
    try:
        yield terminal
    finally:
        terminal.close()
