"""What telemetry costs one recall, with the OTEL_ variables of this environment.

It makes a recall's four spans and its measurements, and nothing else. The time is the process's,
so it includes the exporter's threads.
"""

import time
from datetime import UTC, datetime
from pathlib import Path

from alaya.access import ALAYA
from alaya.events import Entry
from alaya.events.recall import Delivered
from alaya.runtime.telemetry import exporting, tracing

_RECALLS = 3000
_BURST = 100  # With a pause after each, so that the exporter's queue drops nothing.
_ENTRY = Entry(
    id="1",
    workspace="w",
    service="recall",
    kind="delivery",
    key="1",
    time=datetime.now(UTC),
    actor=ALAYA,
    events=(Delivered(delivery_id="1", objects=tuple("0123456789"), ranker=1),),
)


def _recall() -> None:
    with (
        tracing.request("http", "soul.recall"),
        tracing.answer("recall", "soul.recall", tracing.traceparent()),
    ):
        entry = _ENTRY.model_copy(update={"trace": tracing.traceparent()})
        with tracing.appending(entry):
            pass
    tracing.projected([entry], time.time_ns())


def main() -> None:
    began = time.process_time()
    with exporting.running(["recall"], Path()):
        started = time.process_time()
        for _ in range(_RECALLS // _BURST):
            for _ in range(_BURST):
                _recall()
            time.sleep(0.05)
        ran, stopping = time.process_time(), time.monotonic()
    print(f"To start: {1000 * (started - began):.0f} ms")
    print(f"A recall: {1000 * (ran - started) / _RECALLS:.3f} ms")
    print(f"To stop:  {time.monotonic() - stopping:.2f} s")


if __name__ == "__main__":
    main()
