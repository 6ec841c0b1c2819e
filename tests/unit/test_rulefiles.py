"""The format of a rule's file, and of the block in AGENTS.md."""

import codecs
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya.operations.rulefiles import Rule
from alaya_cli.hosts import marks
from alaya_cli.readers import document
from alaya_cli.readers.files import Source
from alaya_cli.rulefiles import block, folder, format
from alaya_cli.rulefiles.format import Damaged, RuleFile

ID = "3fa85f64" * 4


def exported(text="Never push to main", **more):
    fields = {"dimension": "constraint", "scope": "project", "path": "", "domain": "", "asked": []}
    fields |= {"locked": True, "author": "ada", "approver": "mei", "origin": "stated"}
    return format.of(Rule(object_id=ID, text=text, **{"evidence": ["ADR-7"], **fields, **more}))


WRITTEN = format.write(exported())


def scanned(root, data):
    (root / folder.FOLDER).mkdir(parents=True)
    (root / folder.FOLDER / "a.md").write_bytes(data)
    return folder.scan(root)


def test_the_name_and_bytes_never_change_since_repositories_hold_them():
    assert format.name_of(exported()) == "never-push-to-main-3fa85f64.md"
    assert (
        f"---\nid: {ID}\ndimension: constraint\nscope: project\nlocked: true\nauthor: ada\n"
        "approver: mei\norigin: stated\nevidence:\n- ADR-7\n"
        "checksum: 816a9946f13874182f893dd4c1c8e8ef93d0ce147a2b67596374a26382789a11\n"
        "---\n\nNever push to main\n"
    ) == WRITTEN


_PIECES = ["---", "\n", "\r", " ", "<<<<<<< a", "id: " + ID, "\ufeff", "\x85", "\u2028", "#", "'"]
_TEXT = st.lists(st.sampled_from(_PIECES) | st.text(st.characters(codec="utf-8"))).map("".join)


@given(_TEXT, st.lists(_TEXT, max_size=3), _TEXT)
def test_any_rule_is_read_back_as_it_was_written(text, evidence, author):
    file = exported(f"{text}x{text}", evidence=evidence, author=author)
    read = format.read(format.write(file))
    assert (read, read.is_untouched) == (file, True)


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("../../etc/passwd", "etc-passwd"),
        ("!!!", "rule"),
        ("不要推送到主分支", "不要推送到主分支"),
        ("Cafe\u0301 \x1b[2J", "café-2j"),
        ("x" * 500, "x" * 48),
    ],
)
def test_a_name_is_plain_whatever_the_rule_says(text, slug):
    assert format.name_of(exported(text)) == f"{slug}-3fa85f64.md"


@pytest.mark.parametrize(
    "data",
    [
        WRITTEN.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + WRITTEN.encode(),
        WRITTEN.encode("utf-16"),
        WRITTEN.replace("\n", "  \n").encode(),
        WRITTEN.replace("- ADR-7", '  - "ADR-7"').replace("true", "Yes").rstrip().encode(),
    ],
)
def test_saving_a_file_another_way_is_no_edit(tmp_path, data):
    assert scanned(tmp_path, data).files == {"a.md": exported()}


@pytest.mark.parametrize(
    "change",
    [{"text": "Push"}, {"path": "web"}, {"locked": False}, {"evidence": ()}, {"scope": "x"}],
)
def test_an_edit_shows_without_asking_the_store(change):
    assert not replace(exported(), **change).is_untouched


def test_an_accent_that_is_saved_apart_is_no_edit():
    assert format.read(format.write(exported("Café")).replace("é", "e\u0301")).is_untouched


def test_plain_markdown_is_a_constraint_of_the_project():
    assert format.read("# Git\n\nRebase.\n\n---\nAlways.\n") == RuleFile(
        "# Git\n\nRebase.\n\n---\nAlways."
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no rule"),
        ("---\npath: web\nUse pnpm", "never ends"),
        ("---\npaht: web\n---\nx", "Line 2, `paht`"),
        ("---\npath: a\npath: b\n---\nx", "Line 3, `path`: it is given twice"),
        ("---\npath: ../up\n---\nx", "under the repository's root"),
        ("---\nscope: personal\n---\nx", "one of project"),
        ("---\nid: 3fa85f64\n---\nx", "not as export wrote it"),
        ("---\nevidence: &a [*a]\n---\nx", "plain text"),
        ("---\npath: a\nauthor: b: c\n---\nx", "not YAML, at line 3"),
        ("---\npath: " + "[" * 5000 + "\n---\nx", "not YAML"),
        ("---\njust words\n---\nx", "no fields"),
        ("# Title\n" + WRITTEN, "outside its front matter"),
        (WRITTEN.replace("locked", "<<<<<<< HEAD\nlocked"), "Line 5 is a merge's conflict"),
        (WRITTEN + ">>>>>>> theirs\n", "conflict marker"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_its_cause(text, said):
    with pytest.raises(Damaged, match=said):
        format.read(text)


@pytest.mark.parametrize(
    "data", ["Café".encode("cp1252"), b"\x89PNG\0\0x", b"x" * 2_000_000], ids=len
)
def test_what_is_not_a_short_text_is_never_guessed_at(tmp_path, data):
    assert list(scanned(tmp_path, data).damaged) == ["a.md"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_block_leaves_the_rest_byte_for_byte(codec, end):
    around = f"Café  {end}{marks.RULES.begin}{end}%s{marks.RULES.end}{end}\tNo last newline"
    body = block.body([exported()]).replace("\n", end)
    after = block.refreshed((around % f"old{end}").encode(codec), [exported()])
    assert after == (around % body).encode(codec)


@pytest.mark.parametrize("line", [marks.RULES.end, marks.END, "=======", "<!-- open", "\x1b[2J"])
def test_no_rule_can_close_the_fence_or_hide_what_follows(line):
    rules = [exported(f"{line}\n{line}\u2028{line}", path=f"a\n{line}")]
    once = block.refreshed(b"Mine\n", rules)
    assert block.refreshed(once, rules) == once
    assert (once.count(b"<!--"), b"\x1b" in once) == (2, False)
    assert marks.remove_block(once.decode(), marks.RULES) == "Mine\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{marks.RULES.begin}\nMine\n",
        f"{marks.RULES.begin}\n<<<<<<< a\n=======\n{marks.RULES.end}\nMine\n>>>>>>> b\n",
    ],
)
def test_a_block_whose_edge_is_unclear_is_not_rewritten(text):
    with pytest.raises(ValueError, match=r"not one pair|across the edge"):
        block.refreshed(text.encode(), [])


def test_importing_agents_md_does_not_bring_the_rules_back_as_a_document(tmp_path):
    (path := tmp_path / "AGENTS.md").write_bytes(block.refreshed(b"Mine\n", [exported()]))
    assert [record[1]["text"] for record in document.read(Source.at(path))] == ["Mine"]
