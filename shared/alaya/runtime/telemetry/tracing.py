"""Trace context, carried from the gateway through calls, log entries, reactions and jobs.

The context is always carried, because entries and log lines name their trace. It is one string, so
OpenTelemetry's SDK is neither imported nor run unless `otlp` has been given somewhere to send to.

A span's name and attributes come from the code, or are numbers. Nothing of a request goes in.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from random import getrandbits
from typing import TYPE_CHECKING, Literal, Protocol

from alaya.errors import AlayaError

if TYPE_CHECKING:
    from alaya.events import Entry

Kind = Literal["request", "answer", "append", "job", "step"]

_VALID = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}").fullmatch
_NOTHING = nullcontext()

# Parts may share a process, so each names itself in its own task.
part: ContextVar[str] = ContextVar("part")
_current: ContextVar["Span | None"] = ContextVar("span", default=None)


class Recorder(Protocol):
    def begin(self, span: "Span", parent: str | None) -> str | None:
        """Returns its `traceparent`, if the span is recorded."""

    def end(self, span: "Span") -> None: ...

    def projected(self, entries: Sequence["Entry"], began: int) -> None: ...


recorder: Recorder | None = None


class Span:
    __slots__ = ("_parent", "_token", "about", "error", "kind", "name", "record", "traceparent")

    def __init__(self, kind: Kind, name: str, parent: str | None, about: object = None) -> None:
        self.kind, self.name, self._parent, self.about = kind, name, parent, about
        self.error: BaseException | None = None
        self.record: object = None  # The recorder's own.

    def __enter__(self) -> None:
        parent = self._parent if self._parent and _VALID(self._parent) else None
        # A connection's next request may run in a copy of the context of its last.
        parent = parent or (None if self.kind == "request" else traceparent())
        if recorded := recorder and recorder.begin(self, parent):
            self.traceparent: str = recorded
        elif parent:
            self.traceparent = f"{parent[:36]}{getrandbits(64) or 1:016x}{parent[52:]}"
        else:
            self.traceparent = _new("01")
        self._token = _current.set(self)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        _current.reset(self._token)
        if recorder:
            self.error = error or self.error
            recorder.end(self)


def _new(flags: str) -> str:
    return f"00-{getrandbits(128) or 1:032x}-{getrandbits(64) or 1:016x}-{flags}"


def span(name: str, parent: str | None = None) -> Span:
    """Continues the W3C `traceparent` if one is given, and otherwise the current span."""
    return Span("step", name, parent)


def request(surface: str, operation: str | None, parent: str | None = None) -> Span:
    """All that the gateway does for one request. `operation` is as the caller wrote it."""
    return Span("request", surface, parent, operation)


def turned_away(error: AlayaError) -> None:
    """Counts a request that was refused unread. It gets no trace, since these come in floods."""
    with Span("request", "door", _new("00"), ""):
        failed(error)


def answer(service: str, operation: str, parent: str | None) -> Span:
    """Only a readiness probe comes with no trace, and those would crowd out the rest."""
    return Span("answer", f"{service} {operation}", parent or _new("00"))


def job(name: str, parent: str | None) -> Span:
    return Span("job", name, parent)


def appending(entry: "Entry") -> AbstractContextManager[None]:
    """Only its writer sees an entry here, and once, so this is also where events are counted."""
    return Span("append", "log append", None, entry) if recorder else _NOTHING


def projected(entries: Sequence["Entry"], began: int) -> None:
    """These have just been committed. `began` is from `time.time_ns`."""
    if recorder:
        recorder.projected(entries, began)


def failed(error: AlayaError) -> None:
    if current := _current.get():
        current.error = error


def traceparent() -> str | None:
    return current.traceparent if (current := _current.get()) else None


def trace_id() -> str | None:
    return current.traceparent[3:35] if (current := _current.get()) else None
