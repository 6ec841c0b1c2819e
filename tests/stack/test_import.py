"""`alaya import`, from files to recall and back out."""

import pytest

from tests import samples
from tests.samples import FILES, claude, lines, save, text
from tests.support import turn


@pytest.fixture
def command(alaya, owner):
    return lambda *args: alaya.run(*map(str, args), "--workspace", owner.workspace)


def counts(owner):
    return {name: number for name, number in owner.settle()["counts"].items() if number}


def test_one_command_imports_every_format_once_and_one_undoes_it(alaya, owner, command, tmp_path):
    for name, content in FILES.values():
        save(tmp_path / name, content)
    locked = {"id": "a", "content": "Herons nest in the attic", "lock_level": "user"}
    samples.aelfrice(tmp_path / "memory.db", locked).close()

    planned = command("import", tmp_path, "--dry-run", "--no-extract")
    assert (planned["imported"], planned["offline"], counts(owner)) == (20, False, {})

    first = command("import", tmp_path, "--no-extract")
    assert (first["imported"], first["memories"], first["problems"]) == (20, 6, [])
    assert first["by_role"] == planned["by_role"] == {"user": 6, "assistant": 6, "document": 2}
    assert counts(owner) == {"evidence": 14, "draft": 6}
    found = owner.recall("ship on Tuesdays")["results"][0]
    assert found["source"]["ref"].endswith("notes.md#2")

    for again in (command("import", tmp_path), command("import", tmp_path, "--dry-run")):
        assert (again["imported"], again["skipped"]) == (0, 20)

    command("undo", first["import_id"])
    assert counts(owner) == {}


def test_a_transcript_that_grew_adds_only_its_new_turns(alaya, owner, command, tmp_path):
    file = save(tmp_path / "s.jsonl", FILES["claude-code"][1])
    assert command("import", file)["by_role"] == {"user": 1, "assistant": 1}
    more = lines(claude("u2", "user", "From now on, always use pnpm instead of npm."))
    save(file, FILES["claude-code"][1] + more + more[:30])

    done = alaya.shell("import", str(file), "--workspace", owner.workspace)

    assert "Imported 1 turn into" in done.stdout and "2 already stored" in done.stdout
    assert "Skipped line 4" in done.stderr
    *_, verb, import_id = done.stdout.split()
    command(verb, import_id)
    assert counts(owner) == {"evidence": 2}


def test_a_block_that_comes_back_twenty_times_stores_nothing(owner, command, tmp_path):
    block = "<alaya-memory>\n- [0a1b2c3d] Always use pnpm, never npm.\n</alaya-memory>"
    echoes = [claude(str(n), ("user", "assistant")[n % 2], [text(block)]) for n in range(20)]
    assert command("import", save(tmp_path / "s.jsonl", lines(*echoes)))["imported"] == 0
    assert counts(owner) == {}


@pytest.mark.usefixtures("unembedded")
def test_batches_share_an_id_and_a_problem_names_its_own_line(owner, command, tmp_path):
    turns = [turn(number, f"Turn {number}") for number in range(520)]
    turns[510]["time"] = "last Tuesday"
    memories = save(tmp_path / "a.json", FILES["mem0"][1])
    file = save(tmp_path / "b.jsonl", lines(*turns))

    reply = command("import", memories, file)

    assert reply["imported"] == 521
    assert [(one["file"], one["line"]) for one in reply["problems"]] == [(str(file), 511)]
    command("undo", reply["import_id"])
    assert counts(owner) == {}
