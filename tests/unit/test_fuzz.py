"""The importers and the hook on damaged input: seeded cases, and what fuzzing has found."""

import json
import os
import shutil
import subprocess
from random import Random
from unittest.mock import Mock, patch

import pytest

from alaya import limits
from alaya.settings import Settings
from alaya_cli import agents
from alaya_cli.hooks import chores, spool
from alaya_cli.readers.selection import Selection, records
from tests import samples
from tests.fuzz import copies, files, hook, mutating
from tests.support import turn, variants

TARGETS = {"files": files, "hook": hook, "copies": copies}


@pytest.mark.parametrize("cases", variants([250, 20_000], usual=[250]))
@pytest.mark.parametrize("name", TARGETS)
def test_seeded_damage_breaks_no_promise(name, cases, tmp_path):
    target, random = TARGETS[name], Random(cases)
    seeds = target.seeds()
    for number in range(cases):
        data = seeds[number % len(seeds)]
        for _ in range(random.choice((1, 1, 2, 4))):
            data = mutating.mutated(data, random, target.WORDS)
        target.check(data, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("name", TARGETS)
def test_any_field_may_hold_anything(name, tmp_path):
    for seed in TARGETS[name].seeds():
        for data in mutating.each_field(seed, mutating.ODD):
            TARGETS[name].check(data, tmp_path)


def test_the_copies_that_are_damaged_are_sound_to_begin_with(tmp_path):
    assert all(copies.check(seed, tmp_path) for seed in copies.seeds())


def test_any_byte_of_a_zip_or_of_a_databases_schema_may_be_wrong(tmp_path):
    for seed in files.seeds():
        start = 2 if seed[2:4] == b"PK" else seed.find(b"CREATE TABLE")
        for at in range(start, start + 100, 3) if start > 0 else ():
            files.check(seed[:at] + b"\xff" + seed[at + 1 :], tmp_path)


@pytest.mark.parametrize(
    "odd", ["a\0", "\udfff", "é" * 5000, " ", float("nan")], ids=lambda odd: ascii(odd)[:9]
)
def test_a_hook_is_not_upset_by_a_name_that_nothing_can_have(odd, tmp_path):
    for event in (
        {"hook_event_name": "PreCompress", "cwd": odd, "transcript_path": "session.jsonl"},
        {"hook_event_name": "SessionEnd", "workspace_roots": [odd], "transcript_path": odd},
        {"hook_event_name": "UserPromptSubmit", "prompt": odd},
        hook.tool("PostToolUse", "Write", file_path=odd),
        hook.tool("BeforeTool", "invoke_agent", prompt="Find the totals", more=odd),
    ):
        for host in (b"\0\0", b"\2\0"):
            hook.check(host + json.dumps({"session_id": "s", **event}).encode(), tmp_path)


def test_a_transcript_that_is_a_pipe_is_not_waited_for(tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "pipe")
    event = {"hook_event_name": "PreCompress", "session_id": "s", "transcript_path": "pipe"}
    monkeypatch.setattr(type(pipe), "read_bytes", _unless_a_pipe)
    monkeypatch.chdir(tmp_path)
    hook.check(b"\2\0" + json.dumps(event).encode(), tmp_path)


def _unless_a_pipe(path):
    assert not path.is_fifo()
    with path.open("rb") as file:
        return file.read()


def test_a_chore_that_meets_a_fault_holds_up_no_other_and_loses_no_turn(tmp_path):
    settings, whose = Settings({"ALAYA_HOME": str(tmp_path)}), {"host": "codex", "workspace": "w"}
    spool.add(settings, "1", {**whose, "do": "catch_up"})
    spool.add(settings, "2", {**whose, "do": "capture", "turn": {"text": None}})
    spool.add(settings, "3", {**whose, "host": "cline", "do": "capture", "turn": turn(1, "Hello")})
    gateway = Mock(**{"call.return_value": {"problems": []}})
    with patch.object(agents, "client", return_value=gateway):
        chores.work(settings)
    gateway.call.assert_called_once_with(
        "hook.capture", {"turns": [turn(1, "Hello")], "memories": []}
    )
    assert [path.stem for path in spool.waiting(settings)] == ["2"]


def test_what_must_be_held_whole_has_a_limit_and_lines_have_none(tmp_path, monkeypatch):
    def problems(path):
        (chosen := Selection()).add(path, None)
        read = [one.problem for file in chosen.files.values() for one in records(*file)]
        return str([*filter(None, read), *(why for _, why in chosen.unread)])

    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20)
    lines, whole = (
        samples.save(tmp_path / n, text)
        for n, text in map(samples.FILES.get, ("codex", "document"))
    )
    assert (problems(lines), "over 20 bytes" in problems(whole)) == ("[]", True)
    if shutil.which("zstd"):
        subprocess.run(["zstd", "-q", lines], check=True)
        assert "over 20 bytes" in problems(lines.with_suffix(".jsonl.zst"))
