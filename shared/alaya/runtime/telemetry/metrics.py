"""Every metric, and the latest readings of the gauges.

Each label takes its values from the code. None names a workspace, a person or an object.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple


class Metric(NamedTuple):
    name: str
    kind: Literal["histogram", "counter", "gauge"]
    unit: str
    labels: tuple[str, ...]
    description: str


OPERATION_DURATION = Metric(
    "alaya.operation.duration",
    "histogram",
    "s",
    ("operation", "outcome", "surface"),
    "How long the gateway took to answer.",
)
APPEND_DURATION = Metric(
    "alaya.append.duration",
    "histogram",
    "s",
    ("service", "outcome"),
    "How long NATS took to store and sync an entry.",
)
JOB_DURATION = Metric(
    "alaya.job.duration", "histogram", "s", ("kind", "outcome"), "How long a Dramatiq job ran."
)
DELIVERIES = Metric("alaya.deliveries", "counter", "{delivery}", ("via",), "Deliveries recorded.")
DELIVERED = Metric("alaya.delivered", "counter", "{object}", ("via",), "Objects handed out.")
RECEIPTS = Metric("alaya.receipts", "counter", "{receipt}", ("usage",), "Reports on deliveries.")
USED = Metric("alaya.used", "counter", "{object}", (), "Objects used, once for each delivery.")
BEHIND = Metric(
    "alaya.projection.behind", "gauge", "{entry}", ("service",), "Entries still to be projected."
)
LAG = Metric("alaya.projection.lag", "gauge", "s", ("service",), "The age of the oldest of them.")
QUEUE_DEPTH = Metric(
    "alaya.queue.depth", "gauge", "{item}", ("service", "queue"), "How many wait in a queue."
)
QUEUE_AGE = Metric(
    "alaya.queue.age", "gauge", "s", ("service", "queue"), "How long the oldest has waited."
)
METRICS = tuple(one for one in list(globals().values()) if isinstance(one, Metric))

# From a cached read to a wait for a rebuild. Each is at most 2.5 times the one before.
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 60)

Reading = tuple[Metric, Mapping[str, str], float]

# By service. The loop replaces an item whole, and the exporter's thread reads it.
_readings: dict[str, tuple[float, Sequence[Reading]]] = {}


def note(service: str, readings: Sequence[Reading], seconds: float) -> None:
    """They hold for that long. A loop that hangs must not go on reporting that all is well."""
    _readings[service] = time.monotonic() + seconds, readings


def current() -> list[Reading]:
    now = time.monotonic()
    return [one for until, some in list(_readings.values()) if until > now for one in some]
