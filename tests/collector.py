"""An OTLP receiver on loopback, which keeps what it is sent."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def _plain(value):
    inner = getattr(value, value.WhichOneof("value"))
    return [_plain(one) for one in inner.values] if value.HasField("array_value") else inner


def _attributes(holder):
    return {one.key: _plain(one.value) for one in holder.attributes}


class Collector:
    def __init__(self):
        self.url = ""
        self.status = 200
        self.refused = 0
        self.bodies = []
        self.spans = []
        self.latest = {}  # Each process's points, from its last export.

    def take(self, path, body):
        self.bodies.append(body)
        {"/v1/traces": self._take_spans, "/v1/metrics": self._take_metrics}[path](body)

    def _take_spans(self, body):
        for source in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.spans += [
                SimpleNamespace(
                    service=_attributes(source.resource)["service.name"],
                    name=span.name,
                    trace=span.trace_id.hex(),
                    id=span.span_id.hex(),
                    parent=span.parent_span_id.hex(),
                    is_error=span.status.code == span.status.STATUS_CODE_ERROR,
                    attributes=_attributes(span),
                )
                for scope in source.scope_spans
                for span in scope.spans
            ]

    def _take_metrics(self, body):
        for source in ExportMetricsServiceRequest.FromString(body).resource_metrics:
            self.latest[_attributes(source.resource)["service.instance.id"]] = [
                (metric.name, _attributes(point), _value(point))
                for scope in source.scope_metrics
                for metric in scope.metrics
                for point in getattr(metric, metric.WhichOneof("data")).data_points
            ]

    def trace(self, id):
        return [span for span in self.spans if span.trace == id]

    def points(self):
        return [point for points in list(self.latest.values()) for point in points]

    def values(self, name, **labels):
        """One for each series. A histogram's is its count."""
        return [
            value
            for own, has, value in self.points()
            if own == name and labels.items() <= has.items()
        ]


def _value(point):
    return point.count if hasattr(point, "count") else getattr(point, point.WhichOneof("value"))


@contextmanager
def collecting():
    collector = Collector()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), collector.status
            if status == 200:
                collector.take(self.path, body)
            else:
                collector.refused += 1
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        collector.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield collector
        finally:
            server.shutdown()
