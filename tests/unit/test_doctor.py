"""What `doctor` makes of a report."""

import json

import pytest

from alaya.errors import START_HINT
from alaya.operations.admin import Report
from alaya.vocabulary import SERVICES
from alaya_cli.client import Client
from tests.support import Alaya, InProcess

QUIET = {"servers": {}, "failing": [], "mistake": None}
DOWN = {"state": "down", "problem": "It is not running.", "hint": START_HINT}


def service(*, behind=0, lag=0, **queues):
    waiting = [{"name": name, "depth": 2, "seconds": age} for name, age in queues.items()]
    checkup = {"lag": {"entries": behind, "seconds": lag}, "queues": waiting, "telemetry": QUIET}
    return {"state": "ready", "position": 100 - behind, "checkup": checkup}


def cluster(names="abc", lax="", stored=1, **stream):
    servers = [{"name": n, "syncs": n not in lax, "stored": stored, "most": 100} for n in names]
    usual = {"name": "ALAYA_LOG", "replicas": 3, "leader": "a", "peers": ["b", "c"], "syncs": True}
    streams = [{**usual, "offline": [], "behind": [], **stream}]
    return {"version": "2.15.1", "cluster": "c", "size": 3, "servers": servers, "streams": streams}


@pytest.mark.parametrize(
    ("given", "name", "state", "words"),
    [
        ({"recall": service(behind=3, lag=0.1, todos=1)}, None, None, None),
        ({"recall": service(behind=3, lag=400)}, "recall", "warn", "by 6 min"),
        ({"recall": service(todos=90)}, "recall", "warn", "2 reactions waiting"),
        ({"maintenance": service(jobs=90)}, "jobs", "warn", "On the server: Start one"),
        ({"recall": DOWN}, "recall", "fail", "docker compose up"),
        ({"nats": cluster(lax="b")}, "sync", "fail", "each write on b"),
        ({"nats": cluster(syncs=False)}, "sync", "fail", "persist_mode"),
        ({"nats": cluster(names="")}, "sync", "warn", "--nats-monitor"),
        ({"nats": None}, "sync", "warn", "a person's token"),
        ({"nats": cluster(stored=95)}, "store", "warn", "max_file_store"),
        ({"nats": cluster(names="ab")}, "replicas", "warn", "No answer from c"),
        ({"nats": cluster(behind=["b"])}, "replicas", "warn", "b is behind"),
        ({"nats": cluster(leader=None)}, "replicas", "fail", "majority"),
        ({"nats": cluster(replicas=1, peers=[])}, "replicas", "warn", "alaya replicate"),
    ],
)  # fmt: skip
def test_a_remote_gateways_trouble_is_named_with_its_fix(
    given, name, state, words, tmp_path, monkeypatch
):
    services = {one: given.get(one, service()) for one in SERVICES}
    nats = given.get("nats", cluster())
    report = Report(services=services, counts=None, head=100, caught_up=False, nats=nats)
    replies = {"status": report.model_dump(mode="json")}
    monkeypatch.setattr(Client, "call", lambda _, operation, *body: replies[operation])
    monkeypatch.setattr("alaya_cli.verbs.doctor._identity", lambda _: ())
    alaya = InProcess(Alaya(tmp_path, ALAYA_URL="http://127.0.0.1:1", HOME=str(tmp_path)))

    done = alaya.shell("doctor", cwd=tmp_path)

    lines = [line for line in done.stdout.splitlines() if not line.startswith("ok")]
    assert done.returncode == (state == "fail")
    assert [line.split()[:2] for line in lines[::2]] == [[state, name]] * bool(name)
    assert (words or "") in " ".join(lines)


def test_hooks_that_have_gone_from_a_host_are_missed_unless_they_were_declined(tmp_path):
    places = {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path / ".claude")}
    alaya = InProcess(Alaya(tmp_path / "home", **places))

    def run(*args):
        done = alaya.shell(*args, "--json", cwd=tmp_path)
        checks = json.loads(done.stdout).get("checks", ())
        return [one["fix"] for one in checks if one["name"] == "claude-code"]

    run("attach", "claude-code", "--user", "--yes")
    assert run("doctor") == []
    (tmp_path / ".claude/settings.json").write_text("{}")
    assert run("doctor") == ["Run `alaya attach claude-code`."]
    run("attach", "claude-code", "--yes")
    assert run("doctor") == []
    run("attach", "claude-code", "--user", "--yes", "--no-hooks")
    assert run("doctor") == []
