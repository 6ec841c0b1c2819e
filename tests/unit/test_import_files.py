"""Which files `alaya import` reads. These are dry runs, with Alaya down."""

import hashlib
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from alaya.settings import Settings
from alaya_cli.home import Home
from alaya_cli.hooks.marks import UNCAPTURED, Marks
from alaya_cli.main import main
from tests.samples import FILES, claude, codex, codex_item, gemini, gemini_header, lines, save


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "ALAYA_URL", "ALAYA_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ALAYA_HOME", str(tmp_path / "alaya"))
    monkeypatch.chdir(tmp_path)

    def run(*args):
        status = main(["import", *map(str, args), "--dry-run", "--json"])
        reply = json.loads(capsys.readouterr().out)
        assert status == ("error" in reply)
        return reply

    return run


def names(reply):
    return sorted(Path(file["path"]).name for file in reply["files"])


def git(folder, *args):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", "-C", folder, *identity, *args], check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", str(folder))
    return folder


def test_a_folder_and_its_zip_give_what_is_recognised_in_them(run, tmp_path):
    others = [
        ("users.json", '[{"uuid": "u"}]'),
        ("chat.html", "<p>"),
        ("a.txt", b"\0\1\2\0\0\0\0\0"),
    ]
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (*FILES.values(), *others):
            archive.write(save(tmp_path / "export" / name, content), f"export/{name}")
        archive.writestr("__MACOSX/export/._notes.md", "Finder's")
    for path in ("export", "export.zip"):
        reply = run(path)
        assert {file["format"] for file in reply["files"]} == set(FILES)
        assert (reply["imported"], reply["memories"], reply["passed_over"]) == (19, 5, 2)
        assert reply["by_role"] == {"user": 6, "assistant": 6, "document": 2}
        assert (reply["offline"], reply["import_id"], reply["problems"]) == (True, None, [])
    assert names(run("export", "--format", "mem0")) == ["mem0.json"]
    assert run("export/mem0.json", "--format", "document")["by_role"]["document"] == 1
    assert not (tmp_path / "alaya").exists()


def test_a_repositorys_fixtures_dependencies_and_ignored_files_are_not_its_knowledge(run, tmp_path):
    shop = repository(tmp_path / "shop")
    save(shop / "tests/fixtures/orders.txt", "An invented order.\n\n" * 2500)
    save(shop / "testdata/chat.jsonl", FILES["turns"][1])
    save(shop / ".gitignore", "scratch/\nprivate.md\n")
    for name in ("node_modules/a/README.md", "scratch/a.md", "private.md", "requirements.txt"):
        save(shop / name, "Not ours.")
    save(shop / "docs/deploy.md", "We ship on Tuesdays.")
    (shop / "link.md").symlink_to(save(tmp_path / "outside.md", "Elsewhere."))
    assert names(run(shop, "shop/docs/deploy.md")) == ["deploy.md"]
    assert names(run(shop / "tests/fixtures")) == ["orders.txt"]
    assert names(run(shop / "scratch")) == ["a.md"]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\r", "no known format"),
        ("a.csv", "a,b\n1,2\n", "--format document"),
        ("a.toml", "[project]\n", "no known format"),
        ("a.jsonl", "", "It is empty"),
        ("a.json", "[]", "It is empty"),
        ("a.jsonl", '{"id": "1", "text": "x"}', "Line 1: `session` is missing"),
        ("a.zip", b"PK\3\4 and no more", "Download it again"),
        ("a.db", b"SQLite format 3\0" + b"x" * 200, "not an aelfrice database"),
    ],
)
def test_a_file_with_nothing_to_import_is_refused_with_the_reason(
    run, tmp_path, name, content, says
):
    error = run(save(tmp_path / name, content))["error"]
    assert says in error["message"] + error["hint"]


def test_a_path_that_is_missing_stops_it_and_a_file_that_is_unknown_does_not(run, tmp_path):
    good, unknown = save(tmp_path / "a.md", "Text."), save(tmp_path / "b.csv", "a,b")
    assert "Cannot read gone" in run(good, "gone")["error"]["message"]
    assert "--history" in run()["error"]["hint"]
    reply = run(good, unknown)
    assert (reply["imported"], reply["problems"][0]["file"]) == (1, str(unknown))


def test_history_is_this_projects_and_never_anothers(run, tmp_path, monkeypatch):
    shop = repository(tmp_path / "code/shop")
    (shop / "api").mkdir()
    git(shop, "worktree", "add", tmp_path / "branch")
    ours = {"root": shop, "sub": shop / "api", "tree": tmp_path / "branch"}
    others = ("code/shop-api", "other/shop", "code/shop/nested")
    theirs = {f"other{n}": repository(tmp_path / name) for n, name in enumerate(others)}
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.chdir(shop / "api")
    assert run("--history")["imported"] == 0
    for name, folder in {**ours, **theirs, "parent": shop.parent, "relative": "."}.items():
        cwd, chats = str(folder), tmp_path / "home/.gemini/tmp"
        context = codex_item("user", f"<environment_context><cwd>{cwd}</cwd></environment_context>")
        files = {
            f"claude/projects/slug/{name}.jsonl": [claude("1", "user", name, cwd=cwd)],
            f"codex/sessions/2026/03/02/rollout-{name}.jsonl": [codex("session_meta", cwd=cwd)],
            f"codex/archived_sessions/rollout-early-{name}.jsonl": [{"id": name}, context],
            f"{chats}/hash{name}/chats/session-old-{name}.json": [
                gemini_header(projectHash=hashlib.sha256(cwd.encode()).hexdigest(), messages=[])
            ],
            f"{chats}/{name}/chats/session-{name}.jsonl": [
                gemini_header(),
                gemini("1", "user", name),
            ],
        }
        save(chats / name / ".project_root", cwd)
        for path, records in files.items():
            save(tmp_path / path, lines(*records))

    reply = run("--history")

    assert sorted(Path(name).stem.split("-")[-1] for name in names(reply)) == sorted([*ours] * 5)
    assert reply["by_role"] == {"user": 6, "assistant": 0}
    assert len(run("--history", "--format", "codex")["files"]) == 6


@pytest.mark.skipif(not shutil.which("zstd"), reason="It needs the zstd command.")
def test_a_transcript_that_codex_compressed_is_read(run, tmp_path):
    subprocess.run(
        ["zstd", "-q", "--rm", save(tmp_path / "a.jsonl", FILES["codex"][1])], check=True
    )
    assert run("a.jsonl.zst")["by_role"] == {"user": 1, "assistant": 1}


def test_history_leaves_out_a_session_that_had_capture_off(run, tmp_path, monkeypatch):
    shop = repository(tmp_path / "shop")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.chdir(shop)
    for name in ("open", "private"):
        said = {**claude("1", "user", f"something {name}", cwd=str(shop)), "sessionId": name}
        save(tmp_path / f"claude/projects/slug/{name}.jsonl", lines(said))
    Marks(Home(Settings().home), "private").put(UNCAPTURED)
    assert [Path(one["path"]).stem for one in run("--history")["files"]] == ["open"]
