"""Sending spans and metrics to a collector. Imported only when one is configured."""

import logging
import os
import threading
import time
from asyncio import CancelledError
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, get_args

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.metrics import Observation
from opentelemetry.sdk.metrics import AlwaysOffExemplarFilter, MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode

from alaya import __version__, operations, otel
from alaya.errors import AlayaError, NotFound
from alaya.events import Entry
from alaya.events.recall import Delivered, ReceiptGiven
from alaya.runtime.jetstream import bus
from alaya.runtime.telemetry import metrics, tracing
from alaya.runtime.telemetry.tracing import Span
from alaya.vocabulary import Usage, Via

logger = logging.getLogger("alaya")

_FLUSHING = 1.0  # The longest that a dead collector may hold up a stop.
_RECENT = timedelta(minutes=5)  # Older entries are being replayed, and their traces are over.
_KINDS = {
    "request": SpanKind.SERVER,
    "answer": SpanKind.SERVER,
    "append": SpanKind.PRODUCER,
    "job": SpanKind.CONSUMER,
    "step": SpanKind.INTERNAL,
}
_OUTCOMES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    409: "refused",
    413: "too_large",
    429: "too_fast",
    503: "unavailable",
}
_ERRORS = ("unavailable", "fault")  # The others are Alaya working as it should.


class Exporter:
    """Its providers are not the global ones: libraries would record their arguments into those."""

    def __init__(self, endpoints: Mapping[otel.Signal, str], parts: Sequence[str]) -> None:
        # The SDK logs every retry and every dropped span. `_watch` says it once.
        logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
        self.failing: set[otel.Signal] = set()
        self._endpoints = endpoints
        self._name = os.environ.get("OTEL_SERVICE_NAME") or "alaya"
        self._first = parts[0]
        self._tracers: dict[str, trace.Tracer] = {}
        self._instruments: dict[metrics.Metric, Any] = {}
        self._providers: list[BatchSpanProcessor | MeterProvider] = []
        if "traces" in endpoints:
            self._start_traces(parts)
        if "metrics" in endpoints:
            self._start_metrics(parts)

    def _resource(self, name: str) -> Resource:
        return Resource.create({"service.name": name, "service.version": __version__})

    def _start_traces(self, parts: Sequence[str]) -> None:
        exporter = OTLPSpanExporter(self._endpoints["traces"])
        self._providers.append(processor := BatchSpanProcessor(self._watch("traces", exporter)))
        for part in parts:
            resource = self._resource(f"{self._name}-{part}")
            provider = TracerProvider(resource=resource, shutdown_on_exit=False)
            provider.add_span_processor(processor)
            self._tracers[part] = provider.get_tracer("alaya", __version__)

    def _start_metrics(self, parts: Sequence[str]) -> None:
        exporter = OTLPMetricExporter(self._endpoints["metrics"])
        provider = MeterProvider(
            [PeriodicExportingMetricReader(self._watch("metrics", exporter))],
            resource=self._resource(self._name),
            exemplar_filter=AlwaysOffExemplarFilter(),
            shutdown_on_exit=False,
        )
        self._providers.append(provider)
        meter = provider.get_meter("alaya", __version__)
        for one in metrics.METRICS:
            about = one.unit, one.description
            if one.kind == "gauge":
                meter.create_observable_gauge(one.name, [partial(_observe, one)], *about)
            elif one.kind == "counter":
                self._instruments[one] = meter.create_counter(one.name, *about).add
            else:
                self._instruments[one] = meter.create_histogram(
                    one.name, *about, explicit_bucket_boundaries_advisory=metrics.BUCKETS
                ).record
        if "recall" in parts:  # A rate misses whatever a series holds when it is first seen.
            self._add(metrics.USED, 0)
            for usage in get_args(Usage):
                self._add(metrics.RECEIPTS, 0, usage)
            for via in get_args(Via):
                self._add(metrics.DELIVERIES, 0, via)
                self._add(metrics.DELIVERED, 0, via)

    def _watch(self, signal: otel.Signal, exporter: Any) -> Any:
        """Logs when the collector stops taking this signal, and when it takes it again."""
        export, server = exporter.export, otel.server_of(self._endpoints[signal])

        def watched(*args: Any, **options: Any) -> Any:
            result = export(*args, **options)
            if result.name != "SUCCESS" and signal not in self.failing:
                self.failing.add(signal)
                logger.warning("%s does not take the %s, which are dropped.", server, signal)
            elif result.name == "SUCCESS" and signal in self.failing:
                self.failing.remove(signal)
                logger.info("%s takes the %s again.", server, signal)
            return result

        exporter.export = watched
        return exporter

    def _add(self, metric: metrics.Metric, amount: float, *labels: str) -> None:
        if add := self._instruments.get(metric):
            add(amount, dict(zip(metric.labels, labels, strict=True)))

    def _start(self, name: str, parent: str | None, **options: Any) -> trace.Span | None:
        tracer = self._tracers.get(tracing.part.get(self._first))
        return tracer.start_span(name, _context(parent), **options) if tracer else None

    def begin(self, span: Span, parent: str | None) -> str | None:
        name = span.name
        if span.kind == "request":
            span.about = _operation(span.about)
            name = f"{span.name} {span.about}"
        elif span.kind == "job":
            name = f"job {name}"
        live = self._start(name, parent, kind=_KINDS[span.kind])
        span.record = live, time.perf_counter()
        if live is None:
            return None
        made = live.get_span_context()
        return f"00-{made.trace_id:032x}-{made.span_id:016x}-{made.trace_flags:02x}"

    def end(self, span: Span) -> None:
        assert isinstance(span.record, tuple)
        live, began = span.record
        seconds, outcome = time.perf_counter() - began, _outcome(span.error)
        attributes: dict[str, Any] = {"alaya.outcome": outcome}
        if span.kind == "request":
            self._add(metrics.OPERATION_DURATION, seconds, str(span.about), outcome, span.name)
            attributes["alaya.operation"] = span.about
        elif span.kind == "job":
            self._add(metrics.JOB_DURATION, seconds, span.name, outcome)
        elif isinstance(entry := span.about, Entry):
            self._add(metrics.APPEND_DURATION, seconds, entry.service, outcome)
            attributes["alaya.events"] = sorted({event.TYPE for event in entry.events})
            if span.error is None:
                self._count(entry)
        if live:
            if error := span.error:  # Never its message, which may quote words.
                kind = error.code if isinstance(error, AlayaError) else type(error).__name__
                attributes["error.type"] = kind
            if outcome in _ERRORS:
                live.set_status(StatusCode.ERROR)
            live.set_attributes(attributes)
            live.end()

    def _count(self, entry: Entry) -> None:
        for event in entry.events:
            if isinstance(event, Delivered):
                handed = {*event.objects, *event.constraints, *event.borrowed}
                self._add(metrics.DELIVERIES, 1, event.via)
                self._add(metrics.DELIVERED, len(handed), event.via)
            elif isinstance(event, ReceiptGiven):
                self._add(metrics.RECEIPTS, 1, event.usage)
                self._add(metrics.USED, len(event.uses))

    def projected(self, entries: Sequence[Entry], began: int) -> None:
        part, since = tracing.part.get(self._first), datetime.now(UTC) - _RECENT
        for entry in entries if self._tracers else ():
            # Nine entries in ten are deliveries, which matter to recall alone.
            matters = entry.kind != "delivery" or part == entry.service
            if entry.trace and matters and entry.time > since:
                about = {"alaya.entry": entry.seq, "alaya.batch": len(entries)}
                options = {"kind": SpanKind.CONSUMER, "start_time": began, "attributes": about}
                if live := self._start(f"{part} project", entry.trace, **options):
                    live.end()

    def close(self) -> None:
        deadline = time.monotonic() + _FLUSHING
        threads = [threading.Thread(target=one.shutdown, daemon=True) for one in self._providers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))


def _context(parent: str | None) -> Context:
    """Never the ambient one, which is a library's."""
    if not parent:
        return Context()
    _, trace_id, span_id, flags = parent.split("-")[:4]
    remote = trace.SpanContext(
        int(trace_id, 16), int(span_id, 16), True, trace.TraceFlags(int(flags, 16))
    )
    return trace.set_span_in_context(trace.NonRecordingSpan(remote), Context())


def _operation(given: object) -> str:
    """A name from the table, whatever the caller wrote."""
    if given is None:
        return "page"
    try:
        return operations.find(str(given)).name if given else "unknown"
    except NotFound:
        return "unknown"


def _outcome(error: BaseException | None) -> str:
    match error:
        case None:
            return "ok"
        case AlayaError():
            return _OUTCOMES.get(error.status, "fault")
        case bus.Conflict():
            return "conflict"
        case CancelledError():
            return "cancelled"
    return "fault"


def _observe(metric: metrics.Metric, _: object) -> Iterable[Observation]:
    return [Observation(value, labels) for one, labels, value in metrics.current() if one is metric]
