"""Turning any exception into an error that is safe to show and to log."""

import logging
from contextlib import nullcontext

import nats.errors
import psycopg
import sqlalchemy.exc

from alaya.errors import START_HINT, AlayaError, Unavailable
from alaya.runtime.telemetry import tracing

logger = logging.getLogger("alaya")


def explain(error: Exception, doing: str) -> AlayaError:
    """An exception's own message may quote remembered text, so only its kind and place are kept."""
    problem = _explained(error, doing)
    tracing.failed(problem)
    return problem


def _explained(error: Exception, doing: str) -> AlayaError:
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
    kind = type(cause).__name__
    # Outside any request it gets a trace of its own, by which its log line can be found.
    with nullcontext() if tracing.trace_id() else tracing.span("fault"):
        logger.error("Alaya hit a fault (%s) while %s.", kind, doing, exc_info=error)
        fault = AlayaError(
            f"Alaya hit a fault of its own ({kind}) while {doing}.",
            hint=f"`alaya logs --trace {tracing.trace_id()}` has the details. Please report it.",
        )
        tracing.failed(fault)
    return fault
