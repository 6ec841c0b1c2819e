"""After `forget`, no file of the home holds the words. These search every byte of it."""

import json
from contextlib import suppress

import psycopg
import pytest

from tests.hooking import Host
from tests.samples import lines, save
from tests.support import Alaya, files_holding, kill, refusal, signal, turn, unique, until


@pytest.fixture(scope="module")
def alaya(tmp_path_factory):
    running = Alaya(tmp_path_factory.mktemp("home"), ALAYA_WORKSPACE_ID="w")
    try:
        running.run("up")
        yield running
    finally:
        running.shell("down")


def new_marker():
    """A word that the index keeps in lower case, and without its ending; and what is left of it."""
    root = unique("zq").translate(str.maketrans("0123456789", "ghjkmnprtv"))
    return f"{root.capitalize()}orking", root


def traces(alaya, root, *more):
    found = []
    for path in alaya.home.path.rglob("*"):
        with suppress(FileNotFoundError):
            data = path.read_bytes() if path.is_file() else b""
            if root.encode() in data.lower() or any(one in data for one in more):
                found.append(str(path.relative_to(alaya.home.path)))
    return found


def places(found):
    return {
        "/".join(path.split("/")[:3]) if "postgres" in path else path.split("/")[0]
        for path in found
    }


def to_the_disk(stores):
    stores.sql("ANALYZE")
    stores.sql("CHECKPOINT")


def vector_of(stores, marker):
    """Some of its bytes, as Postgres's files hold them."""
    ((sent,),) = stores.sql(
        "SELECT halfvec_send(vector) FROM alaya_recall.vectors JOIN alaya_recall.words ON id = text"
        f" WHERE body->>'text' = 'The vault is called {marker}'"
    )
    return b"".join(sent[start : start + 2][::-1] for start in range(4, 68, 2))


def by_every_route(alaya, marker, transcript):
    owner, host = alaya.owner("w"), Host(alaya)
    agent, plain = owner.invite("agent"), owner.remember(unique("Tea is at four in room "))
    owner.remember(f"The vault is called {marker}")
    alaya.run("lock", f"Never mention {marker.upper()} in a commit")
    alaya.run("import", str(transcript))
    host.prompt(f"Could you look into why {marker} fails at night?")
    alaya.run("status", "--wait")
    agent("soul.emit_candidate_signal", **signal(f"Backups skip {marker}", domain_tags=[marker]))
    given = agent.recall(f"what is it that I was told about tea and {marker}?")["delivery_id"]
    agent("soul.report_context_usage", delivery_id=given, usage_state="skipped", reason=marker)
    agent("feedback", object_id=plain, verdict="used", reason=f"Nothing to do with {marker}")
    task = agent("garden.list_pending_tasks")["tasks"][0]["task_id"]
    agent("garden.claim_task", task_id=task)
    result = {"candidate_signals": [signal(f"Night jobs touch {marker}")], "notes": marker}
    agent("garden.complete_task", task_id=task, status="completed", result_envelope=result)
    agent("continuity.catch_up")
    fail(owner, marker)
    alaya.run("status", "--wait")
    delegated = {"prompt": f"Study {marker}", "subagent_type": "general"}
    host("PreToolUse", tool_name="Task", tool_input=delegated)
    return plain


def fail(owner, marker):
    refusal(owner, "remember", text=marker, dimension=marker)
    refusal(owner, "supersede", object_id="ffffffff", text=marker)
    refusal(owner, "show", object_id=marker)
    headers = {"Authorization": f"Bearer {owner.token}", "Accept": "application/json"}
    for path in ("/v1/remember", "/mcp", f"/v1/{marker}?{marker}"):
        for body in (f'{{"text": "{marker}', json.dumps({"jsonrpc": marker, "method": marker})):
            with suppress(Exception):
                owner.request("POST", path, body.encode(), headers | {"Host": marker})
            with suppress(Exception):
                owner.request("POST", path, body.encode(), headers)


def test_a_marker_sent_by_every_route_leaves_every_file_and_nothing_brings_it_back(alaya, tmp_path):
    (marker, root), stores = new_marker(), alaya.stores()
    said = [turn(1, f"Always run {marker} before a release."), turn(2, "Fine.", speaker=marker)]
    transcript = save(tmp_path / "chat.jsonl", lines(*said))
    plain = by_every_route(alaya, marker, transcript)
    to_the_disk(stores)
    vector = vector_of(stores, marker)
    everywhere = {"nats", "postgres/data/base", "postgres/data/pg_wal", "locks", "spool"}
    assert places(traces(alaya, root)) == everywhere  # And never in the logs.
    assert "postgres/data/base" in places(traces(alaya, "no such word", vector))

    forgot = alaya.run("forget", "--phrase", marker.lower(), "--reason", marker, "--yes", "--wait")

    assert {store["state"] for store in forgot["receipt"]["stores"]} == {"cleared"}
    assert traces(alaya, root, vector) == []
    assert alaya.owner("w")("show", object_id=plain)["standing"] == "active"
    alaya.run("rebuild")
    assert alaya.run("import", str(transcript))["imported"] == 0
    alaya.run("status", "--wait")
    to_the_disk(stores)
    assert traces(alaya, root, vector) == []


def test_an_erasure_waits_out_a_snapshot_and_resumes_after_a_kill(alaya):
    (marker, root), stores, owner = new_marker(), alaya.stores(), alaya.owner("w")
    owner("import", turns=[turn(unique("t"), f"Note that the door code is {marker}, please")])
    id, other = owner.remember(f"The door code is {marker}"), owner.remember("Lunch is at one")
    owner.settle()
    to_the_disk(stores)
    pids = alaya.run("status")["processes"]

    with psycopg.connect(stores.database_url, autocommit=True) as backup:
        backup.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM pg_class LIMIT 1")
        erasure = owner("forget", object_id=id)["erasure_id"]
        waits = until(lambda: owner("status")["services"]["recall"]["erasure"])
        assert str(backup.info.backend_pid) in waits
        assert owner("erasure.receipt", id=erasure)["finished_at"] is None

        # With no snapshot, this lets the copy be made, and keeps it from taking the table's place.
        backup.execute("COMMIT; BEGIN; LOCK alaya_recall.words IN ACCESS SHARE MODE")
        until(lambda: stores.sql("SELECT to_regclass('alaya_recall.copy_of_words_0')") != [(None,)])
        until(lambda: owner("status")["services"]["recall"]["erasure"] == waits)
        assert owner.texts("door code lunch", max_results=1) == ["Lunch is at one"]
        assert traces(alaya, root)
        for name in ("core", "garden", "nats"):
            kill(pids[name])
        kill(backup.info.backend_pid)  # Postgres then restarts as after a crash.
        backup.close()

    alaya.run("up")
    alaya.run("status", "--wait")
    assert traces(alaya, root) == []
    assert alaya.run("erasure", "receipt", id[:8])["finished_at"]
    assert alaya.owner("w").standing(other) == "active"


def test_a_scan_takes_the_earlier_form_off_the_disk(alaya):
    (marker, root), owner = new_marker(), alaya.owner()
    owner.remember(f"Invoices go to {marker}@example.org")
    owner.settle()
    to_the_disk(alaya.stores())

    owner("privacy.set", email="mask")
    owner("privacy.scan")
    owner.settle()

    assert traces(alaya, root) == []
    assert owner.texts("invoices") == ["Invoices go to [masked:email]"]


def test_what_a_refused_hook_left_in_the_spool_goes_too(alaya):
    marker, root = new_marker()
    host = Host(alaya, ALAYA_TOKEN="alaya_" + "0" * 64, ALAYA_HOOKS_OFF="autostart")
    host.prompt(f"the code is {marker}")
    host.prompt("and this one stays")

    assert alaya.run("forget", "--phrase", marker, "--yes")["unsent"] == 1
    assert traces(alaya, root) == []
    assert files_holding(alaya.home.spool, "this one stays")
    assert alaya.run("forget", alaya.owner("w").remember("this one"))["unsent"] == 0
