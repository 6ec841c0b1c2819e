import pytest

from alaya_cli.hosts import marks
from alaya_cli.readers import document
from alaya_cli.readers.files import Source
from tests.samples import save


@pytest.fixture
def read(tmp_path):
    (tmp_path / ".git").mkdir()
    return lambda content: list(document.read(Source.at(save(tmp_path / "docs/a.md", content))))


def chunks(records):
    return [one.turn["text"] for one in records if one.turn]


def test_each_paragraph_is_led_by_its_headings_under_one_anchor(read):
    found = read(
        "Intro\n\nShop\n====\n## Deploys ##\nOn Tuesdays.\nNever Fridays.\n\n---\n\nSteps:\n\n"
        "- tag\n- push\n\n### C#\n## Tests\n\n#1 rule\n"
    )
    assert chunks(found) == [
        "Intro",
        "Shop > Deploys\n\nOn Tuesdays.\nNever Fridays.",
        "Shop > Deploys\n\nSteps:\n\n- tag\n- push",
        "Shop > Deploys > C#",
        "Shop > Tests\n\n#1 rule",
    ]
    named = [found[2].turn[key] for key in ("id", "session", "speaker", "role")]
    assert named == ["docs/a.md#3", "docs/a.md", "a.md", "document"]


def test_fenced_code_stays_whole_and_with_its_paragraph(read):
    code = "````sh\n# not a heading\n\n```\nmake\n````"
    assert chunks(read(f"Build it.\n{code}\nAfter.")) == [f"Build it.\n\n{code}", "After."]


def test_what_is_too_long_is_split_and_nothing_is_lost(read):
    code = [f"x{number} = {number}" for number in range(2000)]
    fenced = chunks(read("```py\n{}\n```".format("\n".join(code))))
    assert all(chunk.startswith("```py\n") and chunk.endswith("\n```") for chunk in fenced)
    assert [line for chunk in fenced for line in chunk.splitlines()[1:-1]] == code
    unbroken = chunks(read("迁" * 20_000))
    assert [len(chunk) for chunk in unbroken] == [8000, 8000, 4000]
    assert len(fenced) > 1


def test_a_key_is_masked_before_a_blank_line_can_divide_it(read):
    kind = "RSA PRIVATE KEY"
    (found,) = read(f"-----BEGIN {kind}-----\nProc-Type: 4\n\n{'Qk9E' * 16}\n-----END {kind}-----")
    assert found.masked and "Qk9E" not in found.turn["text"]


def test_a_paragraph_that_is_not_text_costs_only_itself(read):
    found = read(b"One\n\ncaf\xe9\n\nThree \xe8\xbf")
    assert chunks(found) == ["One", "Three"]
    assert (found[1].line, "UTF-8" in found[1].problem) == (3, True)


def test_the_block_that_attach_wrote_is_no_part_of_a_rules_file(read):
    assert chunks(read(marks.add_block("Use tabs.\n", "Call soul_recall.\n"))) == ["Use tabs."]
