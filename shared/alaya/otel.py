"""What OpenTelemetry's standard variables ask for. It imports nothing slow."""

from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from alaya.errors import Invalid

Signal = Literal["traces", "metrics"]
SIGNALS: tuple[Signal, ...] = ("traces", "metrics")
_PROTOCOL = "http/protobuf"


def variables(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: environ[name] for name in sorted(environ) if name[:5] == "OTEL_" if environ[name]}


def endpoints(environ: Mapping[str, str]) -> dict[Signal, str]:
    """Where each signal goes. Unlike the SDK, Alaya has no default: with none, nothing is sent."""
    given = {name: value.strip() for name, value in variables(environ).items()}
    if given.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return {}
    found: dict[Signal, str] = {}
    for signal in SIGNALS:
        name, url = _setting(given, signal, "ENDPOINT")
        exporters = given.get(f"OTEL_{signal.upper()}_EXPORTER", "otlp").lower()
        if not url or "otlp" not in map(str.strip, exporters.split(",")):
            continue
        if not server_of(url):
            raise Invalid(
                f"{name} is not an HTTP URL, so no telemetry is sent.",
                hint="Write it as http://HOST:4318.",
            )
        setting, protocol = _setting(given, signal, "PROTOCOL")
        if protocol not in ("", _PROTOCOL):
            raise Invalid(
                f"{setting} is {protocol!r}, which Alaya does not speak, so no telemetry is sent.",
                hint=f"Set it to {_PROTOCOL}, and use the collector's port for that, often 4318.",
            )
        is_base = name == "OTEL_EXPORTER_OTLP_ENDPOINT"
        found[signal] = f"{url.rstrip('/')}/v1/{signal}" if is_base else url
    return found


def server_of(url: str) -> str | None:
    """Its scheme, host and port. The rest may hold a key."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if is_valid else None


def _setting(given: Mapping[str, str], signal: Signal, what: str) -> tuple[str, str]:
    own = f"OTEL_EXPORTER_OTLP_{signal.upper()}_{what}"
    name = own if given.get(own) else f"OTEL_EXPORTER_OTLP_{what}"
    return name, given.get(name, "")
