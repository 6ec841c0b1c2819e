"""Trace context, carried from the gateway through calls, log entries and reactions."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

# Not the global provider: libraries would record their arguments into it, and those hold words.
provider = TracerProvider(resource=Resource.create({"service.name": "alaya"}))
_tracer = provider.get_tracer("alaya")
_propagator = TraceContextTextMapPropagator()


@contextmanager
def span(name: str, parent: str | None = None) -> Iterator[None]:
    """Run within a span, continuing the W3C `traceparent` if one is given."""
    context = _propagator.extract({"traceparent": parent}) if parent else None
    with _tracer.start_as_current_span(
        name, context, record_exception=False, set_status_on_exception=False
    ):
        yield


def traceparent() -> str | None:
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier.get("traceparent")


def trace_id() -> str:
    return trace.format_trace_id(trace.get_current_span().get_span_context().trace_id)
