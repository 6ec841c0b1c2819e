"""The settings, the trace context, the log's lines, and the dashboard."""

import json
import logging
import re
import subprocess
import sys

import pytest
import yaml

from alaya import otel
from alaya.runtime.telemetry import logs, tracing
from alaya.runtime.telemetry.metrics import METRICS
from alaya_cli import logfiles
from tests.support import ROOT, Alaya, InProcess, clean_env, refusal

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
PROFILE = ROOT / "deploy/telemetry"


@pytest.mark.parametrize(
    ("environ", "sent"),
    [
        ({"OTEL_TRACES_EXPORTER": "otlp"}, {}),
        ({ENDPOINT: ""}, {}),
        ({ENDPOINT: "http://c", "OTEL_SDK_DISABLED": "TRUE"}, {}),
        (
            {ENDPOINT: "http://c/", "OTEL_METRICS_EXPORTER": "none"},
            {"traces": "http://c/v1/traces"},
        ),
        ({"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": "https://c/in"}, {"metrics": "https://c/in"}),
    ],
)
def test_a_signal_is_sent_only_where_an_endpoint_is_named(environ, sent):
    assert otel.endpoints(environ) == sent


@pytest.mark.parametrize("url", ["c:4318", "http://", "http://key@c:port"])
def test_a_bad_endpoint_is_named_and_not_quoted(url):
    assert refusal(otel.endpoints, {ENDPOINT: url}).message.startswith(f"{ENDPOINT} is not")


def test_with_no_endpoint_opentelemetry_is_not_even_imported(tmp_path):
    script = """if True:
        import pathlib, sys
        from alaya.runtime.telemetry import exporting, tracing
        with exporting.running(["recall"], pathlib.Path()), tracing.span("any"):
            assert tracing.trace_id() and "opentelemetry" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], env=clean_env(**{ENDPOINT: ""}), check=True)


@pytest.mark.parametrize(
    "given", ["words", f"00-{'0' * 32}-{'cd' * 8}-01", f"00-{'ab' * 16}-{'cd' * 8}-01 words"]
)
def test_a_traceparent_that_is_not_one_starts_a_new_trace(given):
    with tracing.span("earlier", f"00-{'ef' * 16}-{'cd' * 8}-01"), tracing.request("", "", given):
        assert tracing.trace_id() != "ef" * 16
        assert re.fullmatch("00-[0-9a-f]{32}-[0-9a-f]{16}-01", tracing.traceparent())
        assert tracing.trace_id() not in given
    assert tracing.traceparent() is None


def test_a_line_has_its_trace_and_neither_a_librarys_arguments_nor_an_exceptions_message():
    hidden = "the door code"
    try:
        raise ValueError(hidden)
    except ValueError:
        record = logging.LogRecord("lib", 40, "lib.py", 7, "Got %s", (hidden,), sys.exc_info())

    with tracing.span("any", f"00-{'ab' * 16}-{'cd' * 8}-01"):
        text = logs.Wordless("core").format(record)

    line = logfiles.parse(text, "other")
    assert hidden not in text
    assert [line[key] for key in ("level", "part", "trace_id", "fault")] == [
        *("error", "core", "ab" * 16, "ValueError")
    ]


def line(second, part, level="info", **more):
    time = f"2026-01-01T00:00:{second:02}.000+00:00"
    fields = {"time": time, "level": level, "part": part, "message": f"at {second}", **more}
    return json.dumps(fields) + "\n"


@pytest.fixture
def logged(tmp_path):
    alaya = InProcess(Alaya(tmp_path))
    alaya.home.create()
    files = {
        "core.old": line(1, "recall"),
        "core.log": line(3, "gateway", "error", trace_id="ab" * 16) + line(6, "recall") + '{"half',
        "garden.log": line(4, "garden") + "at 4, \x1b[2Jwhy it stopped\n",
        "postgres.log": "2026-01-01 00:00:02.000 UTC [7] FATAL:  at 2\n",
    }
    for name, text in files.items():
        (alaya.home.logs / name).write_text(text)
    return alaya


@pytest.mark.parametrize(
    ("options", "seconds"),
    [
        ("", "123446"),
        ("-n 2", "46"),
        ("-n 0", ""),
        ("recall postgres", "126"),
        ("core", "136"),
        ("--level error", "23"),
        ("--trace ABAB", "3"),
        (f"--trace 00-{'ab' * 16}-{'cd' * 8}-01", "3"),
    ],
)
def test_logs_merges_the_files_by_time_and_filters_them(logged, options, seconds):
    lines = logged.run("logs", *options.split())["lines"]

    assert "".join(one["message"][3] for one in lines) == seconds


def test_logs_refuses_what_it_cannot_do_and_names_what_can(logged, tmp_path):
    assert "\x1b" not in logged.shell("logs").stdout
    assert "governance" in logged.fails("logs", "governor")["hint"]
    assert "hexadecimal" in logged.fails("logs", "--trace", "")["hint"]
    remote = logged.fails("logs", "recall", ALAYA_URL="http://127.0.0.1:1")
    assert "`docker compose logs recall`" in remote["hint"]
    assert "alaya up" in logged.fails("logs", ALAYA_HOME=str(tmp_path / "new"))["hint"]


def test_a_long_file_is_trimmed_under_its_writer_and_its_follower(logged):
    path = logged.home.logs / "nats.log"
    follower = logged.start("logs", "recall", "--follow", "--json", "-n", "1")
    try:
        assert json.loads(follower.stdout.readline())["message"] == "at 6"
        with path.open("ab", buffering=0) as writer:
            writer.write((line(7, "nats") * 99 + line(8, "recall")).encode())
            assert json.loads(follower.stdout.readline())["message"] == "at 8"
            logs.trim(logged.home.logs, 1000)
            writer.write(line(9, "recall").encode())
        assert json.loads(follower.stdout.readline())["message"] == "at 9"
    finally:
        follower.kill()
        follower.communicate()

    assert path.read_text() == line(9, "recall")
    kept = path.with_suffix(".old").read_text()
    assert len(kept) <= 1000 and kept.startswith("{") and kept.endswith(line(8, "recall"))


def series_of(metric):
    """As Prometheus names what it is sent."""
    name = metric.name.replace(".", "_") + "_seconds" * (metric.unit == "s")
    endings = {"gauge": [""], "counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"]}
    return [name + ending for ending in endings[metric.kind]]


def test_the_dashboard_shows_every_metric_and_no_other_and_never_adds_up_copies():
    made = {name: metric for metric in METRICS for name in series_of(metric)}
    panels = json.loads((PROFILE / "dashboard.json").read_text())["panels"]
    shown = set()
    for target in (target for panel in panels for target in panel["targets"]):
        query, names = target["expr"], re.findall(r"alaya_\w+", target["expr"])
        assert names and set(names) <= set(made), query
        shown |= {made[name] for name in names}
        grouped = " ".join(re.findall(r"by \((.*?)\)", query))
        labels = re.findall(r"\w+", grouped) + re.findall(r'(\w+)[=!~]+"', query)
        assert set(labels) <= {"le", *made[names[0]].labels}, query
        assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= set(labels)
        for name in (name for name in names if made[name].kind == "gauge"):
            assert re.search(rf"max( by \([^)]*\) )?\({name}", query), query
    assert shown == set(METRICS)
    page = (ROOT / "docs/guides/telemetry.md").read_text()
    assert [metric.name for metric in METRICS if f"`{metric.name}`" not in page] == []


def test_the_profile_is_off_until_asked_for_and_on_loopback_and_its_files_exist():
    for service in yaml.safe_load((PROFILE / "compose.yaml").read_text())["services"].values():
        assert service["profiles"] == ["telemetry"]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
        mounted = [mount.partition(":")[0] for mount in service.get("volumes", ())]
        assert all((PROFILE / name).is_file() for name in mounted if name.startswith("."))


def test_onnx_runtime_is_imported_only_where_its_telemetry_is_switched_off():
    sources = (one for top in ("shared", "services") for one in (ROOT / top).rglob("*.py"))
    importing = [one for one in sources if re.search(r"(import|from) onnxruntime", one.read_text())]
    assert importing == [ROOT / "shared/alaya/models/onnx.py"]
    assert "ORT_DISABLE_TELEMETRY" in importing[0].read_text().partition("import onnxruntime")[0]
