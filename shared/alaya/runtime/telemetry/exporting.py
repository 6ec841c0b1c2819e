"""A process's logs, and its export of traces and metrics if that is configured."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from alaya import __version__, otel
from alaya.errors import Invalid
from alaya.operations.checkup import Telemetry
from alaya.runtime.telemetry import logs, tracing

if TYPE_CHECKING:
    from alaya.runtime.telemetry.otlp import Exporter

logger = logging.getLogger("alaya")

_SLOWEST_READING = 10.0

_endpoints: dict[otel.Signal, str] = {}
_exporter: "Exporter | None" = None
_mistake: Invalid | None = None


@contextmanager
def running(parts: Sequence[str], log_folder: Path) -> Iterator[None]:
    file, stop = logs.own_file(log_folder), threading.Event()
    logs.log_without_words(file.stem if file else "+".join(parts))
    if file:
        threading.Thread(target=logs.keep_trimmed, args=(log_folder, stop), daemon=True).start()
    logger.info("Alaya %s is starting %s, as pid %d.", __version__, ", ".join(parts), os.getpid())
    _start_export(parts)
    try:
        yield
        logger.info("Stopped.")
    finally:
        stop.set()
        if _exporter:
            _exporter.close()


def _start_export(parts: Sequence[str]) -> None:
    """A mistake here stops nothing: the variables may have been set for another program."""
    global _endpoints, _exporter, _mistake
    try:
        if endpoints := otel.endpoints(os.environ):
            # Compose passes one that is not set as empty, which the SDK would take for a value.
            for name in [one for one in os.environ if one[:5] == "OTEL_" and not os.environ[one]]:
                del os.environ[name]
            from alaya.runtime.telemetry.otlp import Exporter

            tracing.recorder = _exporter = Exporter(endpoints, parts)
            _endpoints = endpoints
    except Invalid as error:
        _mistake = error
    except Exception as error:  # Its message could quote a header.
        _mistake = Invalid(
            f"OpenTelemetry refuses its settings ({type(error).__name__}), so nothing is sent.",
            hint="Check the numbers and files that the OTEL_ variables name.",
        )
    if _mistake:
        logger.warning("%s %s", _mistake.message, _mistake.hint)
    for signal, url in _endpoints.items():
        logger.info("Sending %s to %s.", signal, otel.server_of(url))


def seconds_between_readings() -> float | None:
    """Of the gauges. None if nobody would see them."""
    if "metrics" not in _endpoints:
        return None
    try:
        return min(float(os.environ["OTEL_METRIC_EXPORT_INTERVAL"]) / 1000, _SLOWEST_READING)
    except (KeyError, ValueError):
        return _SLOWEST_READING


def state() -> Telemetry:
    return Telemetry(
        servers={signal: otel.server_of(url) or "" for signal, url in _endpoints.items()},
        failing=sorted(_exporter.failing) if _exporter else [],
        mistake=(_mistake.message, _mistake.hint) if _mistake else None,
    )
