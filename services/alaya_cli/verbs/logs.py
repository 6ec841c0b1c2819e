"""`alaya logs`: the lines of all of a home's processes, in the order of time."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable

from alaya.errors import Invalid, NotFound
from alaya_cli import terminal
from alaya_cli.embedded import processes
from alaya_cli.grammar.running import LEVELS, LOGGED
from alaya_cli.invocation import Invocation
from alaya_cli.logfiles import Line, Log

_USUAL = 50
_POLL = 0.25
_COLOURS = {"warning": "yellow", "error": "red", "critical": "red"}
_TRACE = re.compile(r"(?:00-(?=[0-9a-f]{32}-))?([0-9a-f]{4,32})(?:-[0-9a-f]{16}-[0-9a-f]{2})?")


def run(run: Invocation) -> None:
    args = run.args
    is_wanted = _filter(args.parts, args.level, args.trace)
    if args.n is not None and args.n < 0:
        raise Invalid(f"There cannot be {args.n} lines.", hint="Give -n a number from 0 up.")
    _check_place(run)
    logs = {name: Log(processes.log(run.home, name)) for name in (*processes.NAMES, "up")}

    def chosen(read: Callable[[Log], Iterable[Line]]) -> list[Line]:
        lines = (one for name, log in logs.items() for one in read(log) if is_wanted(name, one))
        return sorted(lines, key=lambda line: line["time"])

    lines = chosen(lambda log: [*log.earlier(), *log.more()])
    if args.n is not None or not args.trace:
        lines = lines[max(len(lines) - (_USUAL if args.n is None else args.n), 0) :]
    if not args.follow:
        run.reply({"lines": lines}, lambda _: _show(lines))
        if not lines and not run.as_json and args.n != 0:
            why = " A request logs only what goes wrong." if args.trace else ""
            terminal.note(f"No line matches.{why}")
        return
    while True:
        if run.as_json:
            sys.stdout.writelines(f"{json.dumps(line)}\n" for line in lines)
        else:
            _show(lines)
        sys.stdout.flush()
        time.sleep(_POLL)
        lines = chosen(Log.more)


def _filter(parts: list[str], level: str, trace: str | None) -> Callable[[str, Line], bool]:
    if unknown := [name for name in parts if name not in LOGGED]:
        raise Invalid(f"No part is called {unknown[0]!r}.", hint=f"Use: {', '.join(LOGGED)}.")
    found = _TRACE.fullmatch(trace.strip().lower()) if trace is not None else None
    if trace is not None and not found:
        raise Invalid(
            "That is not the id of a trace.",
            hint="Give 4 to 32 hexadecimal digits, or a reply's `traceparent` header.",
        )
    milder = LEVELS[: LEVELS.index(level)]
    return lambda process, line: (
        (not parts or process in parts or line["part"] in parts)
        and line["level"] not in milder
        and (not found or line.get("trace_id", "").startswith(found[1]))
    )


def _check_place(run: Invocation) -> None:
    """A server's own home may have a URL too, once its admin has logged in there."""
    is_here = any(processes.log(run.home, name).exists() for name in (*processes.NAMES, "up"))
    if run.settings.url and not processes.running(run.home):
        parts = "".join(f" {name}" for name in run.args.parts if name not in ("core", "up"))
        grep = f" | grep {run.args.trace.strip()}" if run.args.trace else ""
        raise NotFound(
            "This home uses a gateway that it does not run, so the logs are on that server.",
            hint=f"There, run `docker compose logs{parts}{grep}`, or `alaya logs` in its home.",
        )
    if not is_here:
        raise NotFound(f"Alaya has never run in {run.home.path}.", hint="Start it with `alaya up`.")
    if run.settings.url:
        terminal.note(f"These are of the Alaya in {run.home.path}, whatever ALAYA_URL names.")


def _show(lines: Iterable[Line]) -> None:
    for line in lines:
        when = terminal.styled(terminal.clock(line["time"]), "dim")
        level = terminal.styled(line["level"].ljust(8), _COLOURS.get(line["level"], "dim"))
        trace = f" (trace {line['trace_id'][:8]})" if "trace_id" in line else ""
        said = terminal.safe(f"{line['part']:<11} {line['message']}")
        print(f"{when} {level} {said}{terminal.styled(trace, 'dim')}")
        if "fault" in line:
            print(terminal.safe(f"{line.get('stack', '')}  {line['fault']}"))
