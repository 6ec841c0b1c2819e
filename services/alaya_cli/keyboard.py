"""Single keys from a terminal, where a key may be a decision that cannot be taken back."""

import os
import re
import select
import signal
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Seconds. A key counts only if nothing follows it this soon. Pasted text is far quicker, and a key
# that is held down repeats every 30 to 40 ms.
_QUIET = 0.06
_UNFINISHED = 0.5  # The wait for the rest of an arrow key or of a paste, over a slow link.
_MARK_PASTES, _UNMARK_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_PASTE, _PASTED = b"\x1b[200~", b"\x1b[201~"
_HALF_A_KEY = re.compile(rb"\x1b(\[[0-?]*|O)?\Z")
_ENDINGS = (signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP)
_FLAGS, _CHARACTERS = 3, 6  # Places in the list that `tcgetattr` gives.


class Keyboard:
    def __init__(self) -> None:
        self._fd = sys.stdin.fileno()
        self._saved = termios.tcgetattr(self._fd)
        self._echoes = False

    @contextmanager
    def held(self) -> Iterator[None]:
        """The terminal is put back however the program ends, short of being killed."""
        handlers: dict[int, Any] = {
            **dict.fromkeys(_ENDINGS, lambda number, _: sys.exit(128 + number)),
            signal.SIGCONT: lambda *_: self._set(echoes=self._echoes),  # After Ctrl-Z.
        }
        earlier = {number: signal.signal(number, one) for number, one in handlers.items()}
        try:
            self._set(echoes=False)
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
            with suppress(termios.error):  # Flushed, or the shell would run what was left unread.
                termios.tcsetattr(self._fd, termios.TCSAFLUSH, self._saved)

    def key(self, prompt: str) -> str | None:
        """None for anything but one key. What was typed before the prompt was about another."""
        termios.tcflush(self._fd, termios.TCIFLUSH)
        print(_MARK_PASTES + prompt, end="", flush=True)
        try:
            typed = self._rest(self._read())
        finally:
            print(_UNMARK_PASTES, end="", flush=True)
        if typed == b"\x04":
            raise EOFError
        key = typed.decode(errors="replace")
        print(key if len(key) == 1 and key.isprintable() else "")
        return key if len(key) == 1 else None

    def line(self, prompt: str, text: str = "") -> str:
        """Starts from `text`. Ctrl-C and Ctrl-D give it up, as an empty line does."""
        import readline  # `input` edits with it.

        try:
            while True:
                readline.set_startup_hook(lambda text=text: readline.insert_text(text))  # type: ignore[misc]
                self._set(echoes=True)
                text = input(prompt)
                self._set(echoes=False)
                if not (more := self._rest(b"")):
                    return text.strip()
                # A pasted line break is not the user's Enter.
                pasted = f"{text} {more.decode(errors='replace')}"
                text = " ".join("".join(filter(str.isprintable, one)) for one in pasted.split())
        except (EOFError, KeyboardInterrupt):
            print()
            return ""
        finally:
            readline.set_startup_hook(None)
            self._set(echoes=False)

    def _set(self, *, echoes: bool) -> None:
        self._echoes = echoes
        mode: list[Any] = [*self._saved[:_CHARACTERS], list(self._saved[_CHARACTERS])]
        mode[_FLAGS] &= ~(termios.ICANON | (0 if echoes else termios.ECHO))
        mode[_CHARACTERS][termios.VMIN], mode[_CHARACTERS][termios.VTIME] = 1, 0
        with suppress(termios.error):  # The terminal has gone, which the next read finds.
            termios.tcsetattr(self._fd, termios.TCSANOW, mode)

    def _read(self) -> bytes:
        with suppress(OSError):
            if data := os.read(self._fd, 65_536):
                return data
        raise EOFError

    def _rest(self, typed: bytes) -> bytes:
        while True:
            is_open = typed.rfind(_PASTE) > typed.rfind(_PASTED) or _HALF_A_KEY.search(typed[-32:])
            if not select.select([self._fd], [], [], _UNFINISHED if is_open else _QUIET)[0]:
                return typed
            typed += self._read()
