"""What the gateway's report says of each service: lag, queues, models and telemetry."""

from collections.abc import Iterator

from alaya_cli import formats, terminal
from alaya_cli.checks import Check
from alaya_cli.client import Json

_LAG = 5.0  # Seconds. By then a decision gives up waiting for the projection.
_WAIT = 60.0  # Seconds. A to-do is sent again after ten, and a worker polls four times in one.


def of(report: Json) -> Iterator[Check]:
    services = report["services"]
    for name, one in services.items():
        yield _service(name, one, formats.behind(report, one))
    if (jobs := _queue(services["maintenance"], "jobs")) and jobs["seconds"] > _WAIT:
        said = f"{_waiting(jobs, 'job')} No worker is taking them, or too few are."
        yield Check("jobs", "warn", said, "Start one with `alaya up`, or `alaya serve garden`.")
    for one in services.values():
        yield from (Check("tasks", "warn", *warning) for warning in one.get("warnings", ()))
    yield from _models(services)
    yield from _telemetry(services)


def _service(name: str, one: Json, behind: int) -> Check:
    if one["problem"]:
        return Check(name, "fail", one["problem"], one["hint"])
    if one.get("erasure") not in (None, "rewriting"):
        return Check(name, "warn", one["erasure"], "It goes on once that transaction ends.")
    wait = f"Run `alaya status --wait`. If nothing moves, `alaya logs {name}` says why."
    lag, todos = (one.get("checkup") or {}).get("lag"), _queue(one, "todos")
    if one["state"] == "ready" and lag and lag["seconds"] > _LAG:
        said = f"{_entries(lag['entries'])} behind the log, by {_span(lag['seconds'])}."
        slow = "Run `alaya status --wait`. If nothing moves, look for a lock in Postgres."
        return Check(name, "warn", said, slow)
    if todos and todos["seconds"] > _WAIT:
        return Check(name, "warn", _waiting(todos, "reaction"), wait)
    if one["state"] == "ready" and not behind and not one["backlog"]:
        return Check(name, "ok", f"at the log's head, entry {one['position']:,}")
    said = f"{one['state']}, {_entries(behind)} behind, {one['backlog']:,} to do"
    # A busy server is always a little behind. Only the age tells that from being stuck.
    is_well = one["state"] == "ready" and lag
    return Check(name, "ok", said) if is_well else Check(name, "warn", said, wait)


def _queue(service: Json, name: str) -> Json | None:
    queues = (service.get("checkup") or {}).get("queues", ())
    return next((one for one in queues if one["name"] == name), None)


def _waiting(queue: Json, noun: str) -> str:
    return f"{terminal.count(queue['depth'], noun)} waiting, for up to {_span(queue['seconds'])}."


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _span(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:,.0f} {unit}"
    return f"{seconds:.0f} s"


def _models(services: Json) -> Iterator[Check]:
    if failure := services["perception"].get("extraction"):
        yield Check("extraction", "warn", failure, "Until then, turns get the heuristics alone.")
    match services["governance"].get("inference"):
        case "ready" | "fetching" | "off" as state:
            yield Check("inference", "ok", state)
        case str(trouble):
            fix = "Check ALAYA_INFERENCE and the network, then run `alaya up`."
            yield Check("inference", "warn", f"{trouble} Comparing is by words alone.", fix)
    match services["recall"]["embeddings"]:
        case "ready" | "loading" | "off" as state:
            yield Check("embeddings", "ok", state)
        case str(trouble):
            fix = "Check the ALAYA_EMBEDDINGS settings and the network, then run `alaya up`."
            if trouble.startswith("The embedding model failed"):  # It is there, and will not load.
                fix = (
                    "Run `alaya down`, remove `models/all-MiniLM-*` from ALAYA_CACHE or mend the "
                    "folder in ALAYA_EMBEDDINGS, and run `alaya up`."
                )
            yield Check("embeddings", "warn", f"{trouble} Recall is lexical.", fix)


def _telemetry(services: Json) -> list[Check]:
    states = [one["checkup"]["telemetry"] for one in services.values() if one.get("checkup")]
    checks = [Check("telemetry", "warn", *one["mistake"]) for one in states if one["mistake"]]
    for one in states:
        for server in dict.fromkeys(one["servers"][signal] for signal in one["failing"]):
            said = f"{server} does not take what is sent to it."
            fix = "Start the collector, or correct OTEL_EXPORTER_OTLP_ENDPOINT and its headers."
            checks.append(Check("telemetry", "warn", said, fix))
    if checks or not states:
        return list(dict.fromkeys(checks))
    servers = ", ".join(dict.fromkeys(url for one in states for url in one["servers"].values()))
    return [Check("telemetry", "ok", f"sent to {servers}" if servers else "off")]
