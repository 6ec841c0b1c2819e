"""Log lines: one JSON object each, without users' words, in files that stay small."""

import json
import logging
import os
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from alaya.runtime.telemetry import tracing

logger = logging.getLogger("alaya")

LONGEST = 10_000_000  # Bytes in a file. As much again is kept in the one before it.
_TRIM_EVERY = 5.0


class Wordless(logging.Formatter):
    """Libraries log requests and exceptions whole, and either may hold users' words."""

    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        if record.name == logger.name:
            said = record.getMessage()
        else:
            said = f"{record.name} at {record.filename}:{record.lineno}"
            said += f": {record.msg}" if record.args and isinstance(record.msg, str) else ""
        kind, _, frames = record.exc_info or (None, None, None)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "part": tracing.part.get(self._process),
            "message": said,
            "trace_id": tracing.trace_id(),
            "fault": kind and kind.__name__,
            "stack": kind and "".join(traceback.format_tb(frames)),
        }
        return json.dumps({name: value for name, value in line.items() if value})


def log_without_words(process: str = "alaya") -> None:
    """Of a library's record, and of any exception, only the place and the kind are written."""
    if any(isinstance(one.formatter, Wordless) for one in logging.root.handlers):
        return
    handler = logging.StreamHandler()
    handler.setFormatter(Wordless(process))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # A line for each malformed message.
    sys.excepthook = lambda *fault: logger.critical("The process has failed.", exc_info=fault)
    threading.excepthook = lambda it: logger.error("A thread has failed.", exc_info=it.exc_value)


def own_file(folder: Path) -> Path | None:
    """The file in that folder to which this process logs, if it does."""
    with suppress(OSError, ValueError):
        own = os.fstat(sys.stderr.fileno())
        return next(
            (one for one in folder.glob("*.log") if os.path.samestat(one.stat(), own)), None
        )
    return None


def keep_trimmed(folder: Path, stop: threading.Event) -> None:
    while not stop.wait(_TRIM_EVERY):
        with suppress(OSError):
            trim(folder)


def trim(folder: Path, longest: int = LONGEST) -> None:
    """By copying and truncating, since NATS and Postgres hold theirs open too. They all append."""
    import fcntl

    for path in folder.glob("*.log"):
        if path.stat().st_size > longest:
            with path.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)  # Each of Alaya's processes does this.
                if (size := os.fstat(file.fileno()).st_size) <= longest:
                    continue
                file.seek(size - longest)
                file.readline()
                # On a full disk there is no room for the copy, and all the more need to truncate.
                with suppress(OSError), path.with_suffix(".old").open("wb") as old:
                    shutil.copyfileobj(file, old)
                file.truncate(0)
