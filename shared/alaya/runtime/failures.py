"""Turning any exception into an error that is safe to show and to log."""

import logging
import sys
import threading
import traceback

import nats.errors
import psycopg
import sqlalchemy.exc

from alaya.errors import START_HINT, AlayaError, Unavailable
from alaya.runtime import tracing

logger = logging.getLogger("alaya")


class _Wordless(logging.Formatter):
    """Libraries log requests and exceptions whole, and either may hold users' words."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name == logger.name:
            said = record.getMessage()
        else:
            said = f"at {record.filename}:{record.lineno}"
            said += f": {record.msg}" if record.args and isinstance(record.msg, str) else ""
        kind, _, frames = record.exc_info or (None, None, None)
        fault = f"\n{''.join(traceback.format_tb(frames))}{kind.__name__}" if kind else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {said}{fault}"


def log_without_words() -> None:
    """Of a library's record, and of any exception, only the place and the kind are written."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Wordless())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # A line for each malformed message.
    sys.excepthook = lambda *fault: logger.critical("The process has failed.", exc_info=fault)
    threading.excepthook = lambda it: logger.error("A thread has failed.", exc_info=it.exc_value)


def explain(error: Exception, doing: str) -> AlayaError:
    """An exception's own message may quote remembered text, so only its kind and place are kept."""
    cause = error.orig if isinstance(error, sqlalchemy.exc.DBAPIError) else error
    match cause:
        case AlayaError():
            return cause
        case psycopg.errors.DiskFull():
            return Unavailable("Postgres has run out of disk.", hint="Free some space.")
        case psycopg.errors.UndefinedTable() | psycopg.errors.InvalidSchemaName():
            return Unavailable("A projection is being built again.", hint="Try again shortly.")
        case psycopg.OperationalError() | psycopg.InterfaceError():
            # With no SQLSTATE it is the client's message about connecting, which quotes no row.
            detail = type(cause).__name__ if cause.sqlstate else str(cause).partition("\n")[0]
            return Unavailable(f"Postgres cannot be used ({detail}).", hint=START_HINT)
        case sqlalchemy.exc.TimeoutError():
            return Unavailable("Postgres is too busy to answer.", hint="Try again shortly.")
        case nats.errors.Error():
            return Unavailable(f"NATS cannot be used ({type(cause).__name__}).", hint=START_HINT)
    trace, kind = tracing.trace_id(), type(cause).__name__
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s (trace %s)\n%s", doing, kind, trace, frames)
    return AlayaError(
        f"Alaya hit a fault of its own ({kind}) while {doing}.",
        hint=f"Its log has the details, under trace {trace}. Please report it.",
    )
