"""Reading a home's logs: Alaya's JSON lines, and the servers' own, as lines of one shape."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

Line = dict[str, str]  # `time`, `level`, `part` and `message`; maybe `trace_id`, `fault`, `stack`.

_NATS = re.compile(r"\[\d+\] (\d{4}/\d\d/\d\d [\d:.]+) \[(\w{3})\] (.*)")
_POSTGRES = re.compile(r"(\d{4}-\d\d-\d\d [\d:.]+) (\S+) \[\d+\] ([A-Z]+): +(.*)")
# As Alaya wrote them before its lines were JSON.
_PLAIN = re.compile(r"(\d{4}-\d\d-\d\d [\d:,]+) ([A-Z]+) (?:alaya: )?(.*)")
_LEVELS = {
    **dict.fromkeys(("WRN", "WARNING"), "warning"),
    # To Postgres, FATAL is the end of one connection.
    **dict.fromkeys(("ERR", "ERROR", "FATAL"), "error"),
    **dict.fromkeys(("FTL", "PANIC", "CRITICAL"), "critical"),
}
_REQUIRED = ("time", "level", "part", "message")


def parse(text: str, process: str) -> Line | None:
    """None for a line with no time of its own."""
    with suppress(ValueError, RecursionError):
        if text.startswith("{"):
            line = json.loads(text)
            is_ours = all(name in line for name in _REQUIRED)
            datetime.fromisoformat(str(line.get("time")))
            return {name: str(value) for name, value in line.items()} if is_ours else None
        if found := _NATS.fullmatch(text) or _PLAIN.fullmatch(text):
            when, level, message = found.groups()
            return _line(datetime.fromisoformat(when.replace("/", "-")), level, process, message)
        if found := _POSTGRES.fullmatch(text):
            when, zone, level, message = found.groups()
            time = datetime.fromisoformat(when + "Z" * (zone in ("UTC", "GMT")))
            return _line(time, level, process, message)
    return None


def _line(time: datetime, level: str, part: str, message: str) -> Line:
    when = time.astimezone(UTC).isoformat(timespec="milliseconds")
    return {"time": when, "level": _LEVELS.get(level, "info"), "part": part, "message": message}


class Log:
    """One process's file, read from where the last reading ended."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0
        self._start = b""  # By which it is known to be the same file, and not one that was trimmed.

    def earlier(self) -> list[Line]:
        return Log(self._path.with_suffix(".old")).more()

    def more(self) -> list[Line]:
        try:
            with self._path.open("rb") as file:
                start, status = file.read(200), os.fstat(file.fileno())
                if not start.startswith(self._start) or status.st_size < self._offset:
                    self._offset = 0
                file.seek(self._offset)
                data = file.read()
        except FileNotFoundError:
            return []
        data = data[: data.rfind(b"\n") + 1]  # The rest is still being written.
        self._start, self._offset = start, self._offset + len(data)
        texts = filter(str.strip, data.decode(errors="replace").splitlines())
        return list(self._lines(texts, datetime.fromtimestamp(status.st_mtime, UTC)))

    def _lines(self, texts: Iterable[str], changed: datetime) -> Iterator[Line]:
        """A line with no time, such as the reason for not starting, takes the one before it."""
        process, time = self._path.stem, changed
        for text in texts:
            if line := parse(text, process):
                time = datetime.fromisoformat(line["time"])
            yield line or _line(time, "" if process == "up" else "WARNING", process, text)


def last_words(path: Path) -> str:
    """Why a process stopped, as far as its log says."""
    with suppress(OSError):
        lines = Log(path).more()[-2:]
        worst = [one for one in lines if one["level"] != "info"] or lines
        return " ".join(f"{one['message']} {one.get('fault', '')}".strip() for one in worst)
    return ""
