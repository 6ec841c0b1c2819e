"""One stack that exports to a receiver on loopback."""

import asyncio
import json
import secrets
import signal
import subprocess
from contextlib import contextmanager

import psutil
import psycopg
import pytest

from alaya.runtime.telemetry.metrics import METRICS
from alaya.settings import Settings
from alaya_cli.embedded import last_up, nats, processes
from tests.collector import collecting
from tests.mcp_support import over_http
from tests.support import Alaya, Caller, InProcess, free_port, refusal, unique, until, variants


@pytest.fixture(scope="module")
def collector():
    with collecting() as running:
        yield running


@pytest.fixture(scope="module")
def alaya(collector, tmp_path_factory):
    running = InProcess(
        Alaya(
            tmp_path_factory.mktemp("home"),
            ALAYA_EMBEDDINGS="off",
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
            OTEL_METRIC_EXPORT_INTERVAL="500",
            OTEL_BSP_SCHEDULE_DELAY="100",
            OTEL_TRACES_SAMPLER="",  # As compose passes one that is not set.
        )
    )
    try:
        running.run("up")
        yield running
    finally:
        running.shell("down")


@pytest.fixture(scope="module")
def stores(alaya):
    return alaya.stores()


def traced(caller, operation, **body):
    trace = secrets.token_hex(16)
    headers = {
        "Authorization": f"Bearer {caller.token}",
        "Alaya-Workspace": caller.workspace,
        "traceparent": f"00-{trace}-{'cd' * 8}-01",
    }
    caller.request("POST", f"/v1/{operation}", json.dumps(body).encode(), headers)
    return trace


def check(alaya, name, *options):
    checks = json.loads(alaya.shell("doctor", "--json", *options).stdout)["checks"]
    return next((one for one in checks if one["name"] == name), {"state": None})


@contextmanager
def no_job_claimed(stores):
    stores.sql(
        "CREATE FUNCTION skip() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql;"
        "CREATE TRIGGER held BEFORE UPDATE ON alaya_garden.queue FOR EACH ROW "
        "WHEN (NEW.state = 'consumed') EXECUTE FUNCTION skip()"
    )
    try:
        yield
    finally:
        stores.sql("DROP FUNCTION skip CASCADE")


def test_one_trace_goes_through_gateway_service_log_and_dramatiq_job(alaya, collector):
    owner = alaya.owner()
    trace = traced(owner, "forget", object_id=owner.remember("Traced"))

    def ancestry(event):
        """Up to the caller's span, from the one that appended it."""
        spans = {span.id: span for span in collector.trace(trace)}
        found = [one for one in spans.values() if event in one.attributes.get("alaya.events", ())]
        while found and found[0].parent in spans:
            found.insert(0, spans[found[0].parent])
        is_whole = found and found[0].parent == "cd" * 8
        return is_whole and [(span.service, span.name) for span in found]

    assert until(lambda: ancestry("object.erased")) == [
        ("alaya-gateway", "http forget"),
        ("alaya-governance", "governance forget"),
        ("alaya-maintenance", "react erase"),
        ("alaya-garden", "job erase"),
        ("alaya-garden", "log append"),
    ]
    projections = {f"{name} project" for name in ("perception", "governance", "recall")}
    until(lambda: projections <= {span.name for span in collector.trace(trace)})
    assert not any(span.is_error for span in collector.trace(trace))


@pytest.mark.long
def test_a_tool_call_continues_the_trace_in_its_meta(alaya, collector):
    trace = secrets.token_hex(16)

    async def call():
        async with over_http(alaya.owner()) as client:
            meta = {"traceparent": f"00-{trace}-{'cd' * 8}-01"}
            await client.call_tool("remember", {"text": "By MCP"}, meta=meta)

    asyncio.run(call())
    wanted = {"mcp remember", "governance remember", "log append"}
    until(lambda: wanted <= {span.name for span in collector.trace(trace)})


def test_latency_is_by_operation_and_outcome_and_nothing_of_a_request_leaves(alaya, collector):
    marker = unique("marker")
    owner = alaya.owner(marker)
    owner.invite("agent", person=marker).recall(marker)
    owner("lock", text=f"The door is called {marker}")
    refusal(owner, "show", object_id=marker)
    refusal(owner, "show", **{marker: marker})
    refusal(Caller(owner.url, f"alaya_{marker}", marker), "show")
    last = traced(owner, marker)

    counted = [("lock", "ok"), ("unknown", "not_found")]
    counted += [("show", outcome) for outcome in ("not_found", "invalid", "unauthenticated")]
    for operation, outcome in counted:
        labels = {"operation": operation, "outcome": outcome, "surface": "http"}
        assert until(lambda: collector.values("alaya.operation.duration", **labels)) == [1]  # noqa: B023
    (span,) = until(lambda: collector.trace(last))
    assert (span.attributes["error.type"], span.is_error) == ("UNKNOWN_TOOL", False)
    assert not any(marker.encode() in body for body in collector.bodies)
    assert marker not in alaya.shell("logs", "-n", "9999").stdout


@pytest.mark.parametrize("verb", variants(["status", "rebuild"], usual=["status"]))
def test_what_is_delivered_and_used_is_counted_once(alaya, collector, verb):
    def totals():
        names = ("deliveries", "delivered", "receipts", "used")
        return [sum(collector.values(f"alaya.{name}")) for name in names]

    def marks():
        return collector.values("alaya.operation.duration", operation="retract")

    def exported():
        """Whatever was counted before this call has then arrived too."""
        seen = marks()
        refusal(owner, "retract")
        until(lambda: marks() != seen)

    owner = alaya.owner()
    exported()
    before = totals()
    first, _ = map(owner.remember, ("Deploys need a ticket", "Deploys go out on Tuesdays"))
    receipt = {"delivery_id": owner.recall("deploys")["delivery_id"], "usage_state": "used"}
    for _ in range(2):
        owner("soul.report_context_usage", used_object_ids=[first], **receipt)
    alaya.run(verb)
    exported()

    assert [now - then for now, then in zip(totals(), before, strict=True)] == [1, 2, 2, 1]


def test_a_blocked_projection_shows_as_lag_until_it_moves(alaya, collector, stores):
    def gauge(name):
        return collector.values(f"alaya.projection.{name}", service="perception")

    with psycopg.connect(stores.database_url) as db:
        db.execute("SELECT FROM alaya_perception.checkpoint FOR UPDATE")
        alaya.owner().remember("Perception cannot commit this")
        until(lambda: gauge("behind") >= [1] and gauge("lag") > [0])
    until(lambda: gauge("behind") == gauge("lag") == [0])


def test_to_dos_jobs_and_review_items_show_their_age(alaya, collector, stores):
    def waits(service, queue):
        labels = {"service": service, "queue": queue}
        return all(collector.values(f"alaya.queue.{x}", **labels) > [0] for x in ("depth", "age"))

    owner = alaya.owner()
    owner.invite("agent").remember("This waits for review")
    id = owner.remember("This is to be forgotten")
    with no_job_claimed(stores):
        owner("forget", object_id=id)
        until(lambda: waits("maintenance", "jobs") and waits("maintenance", "todos"))
    until(lambda: not waits("maintenance", "jobs") and not waits("maintenance", "todos"))

    assert waits("governance", "review")
    until(lambda: {name for name, _, _ in collector.points()} == {one.name for one in METRICS})
    declared = {one.name: set(one.labels) for one in METRICS}
    assert all(set(labels) == declared[name] for name, labels, _ in collector.points())


@pytest.mark.long
def test_a_fault_names_the_command_that_shows_it(alaya, collector, stores):
    owner, marker = alaya.owner(), unique("marker")
    id = owner.remember(marker)
    stores.sql("REVOKE SELECT ON alaya_recall.objects FROM alaya_recall")
    try:
        error = refusal(owner, "show", object_id=id)
    finally:
        stores.sql("GRANT SELECT ON alaya_recall.objects TO alaya_recall")

    _, *command = error.hint.split("`")[1].split()
    (line,) = alaya.run(*command)["lines"]
    assert (line["level"], line["part"]) == ("error", "recall")
    assert line["fault"] in alaya.shell(*command).stdout
    until(lambda: [span.is_error for span in collector.trace(command[-1])] == [True, True])


@pytest.mark.long
def test_a_collector_that_refuses_is_logged_once_and_doctor_says_so(alaya, collector):
    def said():
        lines = alaya.run("logs", "core")["lines"]
        return [one["level"] for one in lines if " the metrics" in one["message"]]

    assert check(alaya, "telemetry")["detail"] == f"sent to {collector.url}"
    collector.status = 500
    until(lambda: collector.refused > 8)
    assert alaya.owner().remember("It goes on")
    assert collector.url in check(alaya, "telemetry")["detail"]
    assert check(alaya, "telemetry")["state"] == "warn"
    collector.status = 200

    assert until(lambda: "info" in said() and said()) == ["warning", "info"]
    assert "opentelemetry" not in alaya.shell("logs").stdout


def test_doctor_sees_the_running_servers_sync_setting_and_a_paused_process(alaya):
    assert check(alaya, "sync")["state"] == "ok"
    agent = alaya.owner().invite("agent")
    report = agent("status", warnings=True)
    assert report["nats"] is report["services"]["recall"]["checkup"] is None

    server = psutil.Process(processes.running(alaya.home)["nats"])
    server.suspend()
    try:
        until(lambda: server.status() == psutil.STATUS_STOPPED)
        assert alaya.fails("doctor")["hint"] == f"Run `kill -CONT {server.pid}`."
    finally:
        server.send_signal(signal.SIGCONT)


def test_a_hook_starts_the_stack_with_the_last_ups_collector_and_not_its_hosts(
    alaya, collector, monkeypatch
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "key=the-hosts")

    environ = last_up.environ(alaya.home)

    assert environ["OTEL_EXPORTER_OTLP_ENDPOINT"] == collector.url
    assert "OTEL_EXPORTER_OTLP_HEADERS" not in environ


@pytest.mark.long
def test_up_applies_a_change_of_the_variables_and_a_mistake_stops_nothing(fresh):
    with collecting() as collector:
        alaya = fresh(ALAYA_EMBEDDINGS="off", OTEL_METRIC_EXPORT_INTERVAL="250")
        alaya.run("up")
        assert check(alaya, "telemetry")["detail"] == "off"

        alaya.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url
        alaya.run("up", OTEL_EXPORTER_OTLP_PROTOCOL="grpc")
        assert "http/protobuf" in check(alaya, "telemetry")["fix"]
        alaya.run("up", OTEL_METRIC_EXPORT_INTERVAL="-1")
        assert "OTEL_" in check(alaya, "telemetry")["fix"]
        assert collector.bodies == []

        alaya.run("up")
        until(collector.points)


@pytest.mark.long
def test_doctor_reads_the_monitoring_port_of_a_nats_that_tells_its_users_nothing(fresh, tmp_path):
    port, monitor, file = free_port(), free_port(), tmp_path / "nats.conf"
    alaya = fresh(ALAYA_EMBEDDINGS="off", ALAYA_NATS_URL=f"nats://127.0.0.1:{port}")
    place = ["--addr", "127.0.0.1", "--port", str(port), "--http_port", str(monitor)]
    command = [nats.binary(Settings(alaya.env)), *place, "--store_dir", tmp_path, "--config", file]
    for setting, state in (("", "fail"), ("sync_interval: always", "ok")):
        file.write_text(f"jetstream {{ {setting} }}")
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        try:
            until(lambda: alaya.shell("up").returncode == 0)
            assert "--nats-monitor" in check(alaya, "sync")["fix"]
            seen = check(alaya, "sync", "--nats-monitor", f"http://127.0.0.1:{monitor}")
            assert seen["state"] == state
        finally:
            server.terminate()
            server.wait()
    assert "ALAYA_NATS_URL" in check(alaya, "servers")["detail"]
