"""`alaya onboard`, from a repository to the review queue and back."""

import subprocess

FILES = {
    "AGENTS.md": "# Shop\n\n- Never call `time.sleep()` in a handler.\n",
    "api/AGENTS.md": "- Always return amounts in `cents`.\n",
    "Makefile": "test:\n\tpytest\n",
    "docs/design.md": "# Design\n\nInvoices are rendered by the quokka worker.\n",
    ".gitignore": "private/\n",
    "private/AGENTS.md": "- Never mention `wombat` to anyone.\n",
    "tests/fixtures/AGENTS.md": "- Never feed the `wombat` after dark.\n" * 5000,
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_repository_becomes_a_few_drafts_and_evidence_until_it_is_undone(alaya, owner, tmp_path):
    repo = tmp_path / "shop"
    for name, text in FILES.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    (tmp_path / "outside.md").write_text("- Never wake the `wombat` up.\n")
    (repo / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    (repo / "loop").symlink_to(repo)
    git = ["git", "-C", repo, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Round the numbat totals down"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    before, command = contents(repo), ("onboard", str(repo), "--workspace", owner.workspace)

    first = alaya.run(*command)

    items = owner("review.pending")["items"]
    assert {(one["text"], one["evidence"][0]["ref"], one["path"]) for one in items} == {
        ("Never call `time.sleep()` in a handler.", "AGENTS.md:3", None),
        ("In `api/`: Always return amounts in `cents`.", "api/AGENTS.md:1", "api"),
        ("Run the tests with `make test` (which runs `pytest`).", "Makefile:1", None),
    }
    assert (first["drafts"], first["skipped"]) == (3, {"fixtures": 1, "links": 2})
    assert "quokka" in owner.texts("who renders invoices")[0]
    assert "numbat" in owner.texts("numbat totals")[0]
    assert "wombat" not in str(owner.texts("wombat"))
    assert contents(repo) == before

    second = alaya.run(*command)
    assert (second["drafts"], second["evidence"]) == (0, 0)

    owner("undo", import_id=first["import_id"])
    assert not owner("review.pending")["items"]
    assert not owner.texts("who renders invoices")


def test_an_empty_folder_says_so(alaya, tmp_path):
    done = alaya.shell("onboard", cwd=tmp_path)

    assert done.returncode == 0
    assert "Found no rule file" in done.stdout
    assert "not a Git repository" in done.stdout
