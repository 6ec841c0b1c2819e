"""A hook never costs a turn: with Alaya down, hung, or sent nonsense."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from alaya_cli import hook
from tests.hooking import COMMAND, Host
from tests.support import files_holding, until

TOKEN, PASSWORD = "ghp_" + "a1B2" * 9, "s3cr3tPassw0rd"
EVENTS = (
    "SessionStart UserPromptSubmit SubagentStart PreToolUse PostToolUse Stop PreCompact SessionEnd"
)


def test_with_alaya_down_locks_arrive_and_turns_wait_masked_and_are_stored_once(fresh, tmp_path):
    alaya = fresh(ALAYA_WORKSPACE_ID="w", ALAYA_EMBEDDINGS="off")
    alaya.run("up")
    alaya.run("lock", "Sign every tag")
    alaya.run("forget", alaya.run("lock", "The door code is on the wall")["object_id"])
    alaya.run("down")
    host = Host(alaya, ALAYA_HOOKS_OFF="autostart")

    said = f"why does DB_PASSWORD fail with {TOKEN} and postgres://app:{PASSWORD}@db/app?"
    given = host.prompt(said)
    host.ran(f"curl -H 'Authorization: Bearer {TOKEN}' localhost")

    assert ("Sign every tag" in given, "door code" in given) == (True, False)
    assert "Sign every tag" in host.reads("SessionStart", source="startup")
    (waiting,) = files_holding(alaya.home.spool, "DB_PASSWORD")
    assert files_holding(alaya.home.path, TOKEN) == files_holding(alaya.home.path, PASSWORD) == []
    checks = str(json.loads(alaya.shell("doctor", "--json").stdout)["checks"])
    assert "A hook failed just now: Alaya is not running" in checks
    assert "The spool holds 2 turns" in checks

    chore = waiting.read_bytes()
    Host(alaya).prompt("and now start it for me")
    until(lambda: not files_holding(alaya.home.spool, "DB_PASSWORD"))
    waiting.write_bytes(chore)  # As if the process had died before it could remove it.
    assert alaya.run("status", "--wait")["counts"]["evidence"] == 3
    assert not list(alaya.home.spool.glob("*/*.json"))

    core = alaya.run("status")["processes"]["core"]
    os.kill(core, signal.SIGSTOP)
    try:
        hung = Host(alaya, ALAYA_HOOK_SECONDS="4").prompt("is anybody there at all?")
    finally:
        os.kill(core, signal.SIGCONT)
    assert "Sign every tag" in hung
    assert alaya.run("status", "--wait")["counts"]["evidence"] == 4

    busy = Host(alaya)
    for number in range(200):
        busy.ran(f"echo {number}")
    report = alaya.run("status", "--wait")
    assert report["counts"]["evidence"] == 204
    alaya.run("down")
    until(lambda: not processes_of(alaya))

    alaya.run("uninstall", "--purge", "--yes", HOME=str(tmp_path))
    assert Host(alaya).prompt("a host that was left open") == ""
    assert not alaya.home.path.exists()


def processes_of(alaya):
    homes = ((one, one.info["environ"] or {}) for one in psutil.process_iter(["environ"]))
    return [one for one, env in homes if env.get("ALAYA_HOME") == str(alaya.home.path)]


@pytest.mark.parametrize(
    "data",
    [b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 100_000, b'{"hook_event_name": 3}'],
    ids=range(6),
)
def test_nonsense_gets_nothing(fresh, data):
    assert Host(fresh()).raw(data) == {}


def test_fields_of_the_wrong_kind_and_a_broken_home_get_nothing(fresh, tmp_path):
    odd = {"prompt": 3, "tool_name": ["x"], "tool_input": "no", "tool_response": 7, "cwd": {}}
    broken, unwritable = fresh("broken"), fresh("file")
    broken.home.create()
    (broken.home.path / "config.toml").write_text("capture = ")
    unwritable.home.path.touch()
    for alaya in (fresh(), broken, unwritable):
        host = Host(alaya, ALAYA_HOOKS_OFF="autostart")
        assert [host(event, **odd) for event in EVENTS.split()] == [{}] * 8
        assert host.prompt("half a pair \ud83d and a \0") == ""
    assert Host(fresh(), "no-such-host")("SessionStart") == {}


def test_it_ends_by_itself_when_its_input_never_does(fresh):
    env = fresh().env
    with subprocess.Popen([*COMMAND, "codex"], stdin=subprocess.PIPE, env=env) as process:
        assert process.wait(timeout=60) == 0
    shown = "import _signal; _signal.setitimer = lambda _, seconds: print(seconds, flush=True)"
    probe = f"{shown}; exec(open({hook.__file__!r}).read())"
    assert (
        0
        < float(subprocess.run([*COMMAND[:3], "-c", probe], env=env, capture_output=True).stdout)
        < 1
    )
    assert subprocess.run(COMMAND, env=env, input=b"").returncode == 0


def test_the_hook_imports_nothing_of_alayas_and_nothing_slow():
    probe = (
        f"import sys; exec(open({hook.__file__!r}).read(), {{'__name__': ''}}); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [*COMMAND[:3], "-c", probe], capture_output=True, text=True
    ).stdout.split()
    assert "_socket" in loaded
    assert not {"alaya", "alaya_cli", "json", "re", "enum", "typing"} & set(loaded)
