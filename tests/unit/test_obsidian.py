import json
import re
from datetime import UTC, datetime
from html import escape

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from alaya.operations.exporting import Note
from alaya_cli import terminal
from alaya_cli.hosts import files
from alaya_cli.main import main
from alaya_cli.obsidian import notes, vault
from tests.support import refusal

SYNTAX = [
    *("---", "===", "[[a]]", "![[a]]", "![a](https://a.test/a.png)", "[a]: b", "<img src=x>"),
    *("```dataviewjs", "~~~", "`$= x`", "<% x %>", "%%", "a:: b", "#a", "$a$", "> ", "1. ", "- "),
    *("\n", "\r", "    ", "\t", "\\", "&lt;", "_a_", "*", "|", '"', "1e5", "\x85", "\u2028", "\0"),
]
WORDS = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=4), max_size=8).map("".join)


def note(digit, text, *links, **fields):
    usual = {"standing": "active", "dimension": "fact", "scope": "project", "author": "ada"}
    usual |= {"sensitivity": "public", "created_at": datetime(2026, 1, 31, tzinfo=UTC)}
    linked = [{"type": type, "target_id": other * 32} for type, other in links]
    return Note(**{"object_id": digit * 32, "text": text, "links": linked, **usual, **fields})


def parts(written):
    _, front, body = re.split(r"^---\n", written, flags=re.M)
    return yaml.safe_load(front), body


TABS, MAKE = note("a", "Use tabs", ("supports", "b")), note("b", "Make needs tabs")
TABS_FILE, MAKE_FILE = "use-tabs-aaaaaaaa.md", "make-needs-tabs-bbbbbbbb.md"


@pytest.fixture
def folder(tmp_path):
    return vault.folder_in(tmp_path, "shop")


def export(folder, *chosen):
    plan = vault.plan(folder, chosen)
    vault.carry_out(plan)
    return {one.path.name: one.action for one in plan.changes} | plan.kept


def test_a_note_has_its_structure_and_links_only_to_notes_that_exist():
    structure = {"predicate": "uses", "participants": [["subject", "tool", "make"]]}
    links = ("supports", "b"), ("disputes", "c")
    one = note("1", "Use tabs", *links, standing="draft", structure=structure)
    front, body = parts(notes.write(one, notes.names([one, MAKE])))
    assert (front["id"], front["participants"]) == ("1" * 32, ["subject: make (tool)"])
    assert front["supports"] == ["[[make-needs-tabs-bbbbbbbb]]"] and "disputes" not in front
    assert "[!warning] Draft" in body and "- Supports [[make-needs-tabs-bbbbbbbb]]" in body


@given(WORDS)
@example("\n".join(SYNTAX))
def test_words_forge_nothing(words):
    structure = {"predicate": words, "participants": [[words] * 3]}
    written = notes.write(note("a", f"{words}\nx", tags=[words], structure=structure), {})
    front, body = parts(written)
    assert set(front) - {"predicate"} == {
        *("id", "standing", "dimension", "scope", "author", "created", "tags"),
        *("topics", "participants"),
    }
    assert not re.search(r"\[\[|<[%\w]|!\[[^\]\\]*\]\(", written)
    assert not re.search(r"%%|::|==|(?<!\\)[#$`]", body)
    shown = re.sub("</?p>", "", MarkdownIt().enable("table").render(body))
    said = escape(terminal.safe(f"{words}\nx"), quote=False).replace('"', "&quot;")
    assert shown.split() == said.split()


def test_names_are_safe_and_apart_on_any_file_system():
    texts = ("CON", "con", "../a:b*?", "…", "Straße", "支付" * 200)
    some = [note(str(digit), text) for digit, text in enumerate(texts)]
    some.append(note("0", "Con", object_id="0" * 31 + "1"))
    named = notes.names(some).values()
    assert len({name.casefold() for name in named}) == len(some)
    assert all(re.fullmatch(r"[\w-]+-\w+\.md", name) and len(name.encode()) < 240 for name in named)
    folders = [notes.folder_name(one) for one in ("shop", "Shop", "a/b", "a-b", "..", "nul")]
    assert len(set(folders)) == 6 and folders[0] == "shop" and "nul" not in folders


def test_a_rerun_rewrites_nothing_and_what_is_gone_is_removed(folder):
    assert export(folder, TABS, MAKE) == {TABS_FILE: "create", MAKE_FILE: "create"}
    (folder / MAKE_FILE).write_bytes((folder / MAKE_FILE).read_bytes().replace(b"\n", b"\r\n"))
    (folder / "mine.md").write_text("Mine")
    before = {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}
    assert export(folder, TABS, MAKE) == {}
    assert before == {path: path.stat().st_mtime_ns for path in before}
    assert export(folder, TABS) == {TABS_FILE: "change", MAKE_FILE: "remove"}
    assert export(folder) == {TABS_FILE: "remove"}
    assert [path.name for path in folder.iterdir()] == ["mine.md"]


@pytest.mark.parametrize("edit", ["Mine", ""])
def test_an_edited_note_is_kept_and_reported_each_time(folder, edit):
    export(folder, TABS, MAKE)
    (folder / MAKE_FILE).write_text(edit)
    assert export(folder, TABS, MAKE) == {MAKE_FILE: "edited"}
    assert export(folder, TABS) == {TABS_FILE: "change", MAKE_FILE: "orphaned"}
    assert export(folder, TABS) == {MAKE_FILE: "orphaned"}
    assert (folder / MAKE_FILE).read_text() == edit


@pytest.mark.parametrize("is_link", [False, True])
def test_a_users_file_with_a_notes_name_is_left_and_not_linked_to(folder, tmp_path, is_link):
    folder.mkdir(parents=True)
    (mine := tmp_path / "mine.md" if is_link else folder / MAKE_FILE).write_text("Mine")
    if is_link:
        (folder / MAKE_FILE).symlink_to(mine)
    assert export(folder, TABS, MAKE) == {TABS_FILE: "create", MAKE_FILE: "foreign"}
    assert "[[" not in (folder / TABS_FILE).read_text()
    export(folder)
    assert mine.read_text() == "Mine"


@pytest.mark.parametrize("link", ["Alaya", "Alaya/shop", f"Alaya/shop/{vault.MANIFEST}"])
def test_no_link_is_followed_out_of_the_folder(tmp_path, link):
    (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path)
    assert "is a link" in refusal(vault.folder_in, tmp_path, "shop").message


@pytest.mark.parametrize("held", ["{", "[]", '{"notes": {"../a.md": []}}', '{"format": 2}'])
def test_a_bad_manifest_stops_it_and_a_lost_one_is_made_again(folder, held):
    export(folder, MAKE)
    (folder / vault.MANIFEST).write_text(held)
    assert vault.MANIFEST in refusal(export, folder).message
    (folder / vault.MANIFEST).unlink()
    assert export(folder, MAKE) == {}
    assert export(folder) == {MAKE_FILE: "remove"}


def test_a_run_that_was_killed_leaves_nothing_behind_the_next(folder):
    plan = vault.plan(folder, [TABS, MAKE])
    folder.mkdir(parents=True)
    (folder / vault.MANIFEST).write_text(json.dumps({"format": 1, "notes": plan.after}))
    files.commit(plan.changes[:1])
    (folder / f".{TABS_FILE}.123").write_text("Use tabs")
    export(folder)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("", "--format"),
        ("--format obsidian --recent --around x", "Give one"),
        ("--format obsidian --since soon", "2 days ago"),
        ("--format obsidian --limit 0", "--limit"),
        ("--format obsidian --around=", "--around"),
        ("--format obsidian no/such", "There is no folder"),
    ],
)
def test_bad_input_is_refused_before_any_call(line, says, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ALAYA_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert main(["export", *line.split()]) == 1
    assert says in capsys.readouterr().err
