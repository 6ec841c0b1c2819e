"""Writing for people. Rich draws tables and progress, and is imported only for those."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TextIO

from alaya import times
from alaya.controls import safe as safe
from alaya.sizes import cut

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


def styled(text: object, style: str, stream: TextIO | None = None) -> str:
    if (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m"
    return safe(text)


def can_ask(as_json: bool) -> bool:
    return not as_json and bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def one_line(text: object) -> str:
    return " ".join(safe(text).split())


def start_of(text: object, most: int) -> str:
    return cut(one_line(text), most)


def width() -> int:
    import shutil

    return min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else 10**6


def folded(text: str, columns: int) -> list[str]:
    """By the cells that characters take, and without blank lines, which could hide the rest."""
    from rich.console import Console
    from rich.text import Text

    whole = Text("\n".join(line for line in safe(text).splitlines() if line.strip()))
    lines = whole.wrap(Console(), max(columns, 8), overflow="fold", tab_size=4)
    return [line.plain.rstrip() for line in lines]


def say(text: str, style: str) -> None:
    """Wrapped between words. A line break at its start is kept."""
    print("\n" * text.startswith("\n") + styled("\n".join(folded(text, width())), style))


def wrapped(text: str, indent: str = "") -> str:
    import textwrap
    from unicodedata import east_asian_width

    if sys.stdout.isatty() and any(east_asian_width(one) in "WF" for one in text):
        return "\n".join(indent + line for line in folded(text, width() - len(indent)))
    return "\n".join(  # Without Rich, whose import would slow `alaya recall` by half.
        textwrap.fill(line, width(), initial_indent=indent, subsequent_indent=indent)
        for line in safe(text).splitlines()
        if line.strip()
    )


def age(time: str, now: datetime | None = None) -> str:
    return times.age(datetime.fromisoformat(time), now or datetime.now(UTC))


def clock(time: str, *, zoned: bool = False) -> str:
    """In this machine's zone, as the command line reads times too."""
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M:%S" + " %Z" * zoned)


def ahead(time: str) -> str:
    """An age is rounded down, and three days from a moment ago must not read as two."""
    return age(time, datetime.now(UTC) - timedelta(minutes=1))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def note(message: str, style: str = "dim") -> None:
    print(styled(message, style, sys.stderr), file=sys.stderr)


def complain(message: str, hint: str) -> None:
    note(message, "red")
    print(safe(hint), file=sys.stderr)


def table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The last column wraps, and the others are never cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=None, pad_edge=False, header_style="bold", show_header=any(columns))
    for number, name in enumerate(columns, 1):
        drawn.add_column(name, no_wrap=number < len(columns), overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(safe(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 160)
    with console.capture() as captured:
        console.print(drawn)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


@contextmanager
def progress(doing: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a function to call with how much is done, and of what. A pipe gets a few lines."""
    import threading

    # A terminal has room for one bar.
    if not sys.stderr.isatty() or threading.current_thread() is not threading.main_thread():
        from time import monotonic

        last, tenths = monotonic(), 0

        def report(done: float, total: float) -> None:
            nonlocal last, tenths
            if total and monotonic() - last > 2 and int(10 * done / total) > tenths:
                last, tenths = monotonic(), int(10 * done / total)
                note(f"{doing}: {10 * tenths}%")

        yield report
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(safe(doing)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def standing(name: str) -> str:
    colours = {"locked": "magenta", "active": "green", "draft": "yellow", "retired": "red"}
    return styled(name, colours.get(name, "cyan"))


def facts(named: Mapping[str, object]) -> None:
    """A line for each that has a value."""
    for name, value in named.items():
        if value:
            print(f"{styled(name.ljust(10), 'dim')}{safe(value)}")
