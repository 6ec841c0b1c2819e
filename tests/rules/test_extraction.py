import json
from pathlib import Path

import pytest

from alaya_perception.rules.extraction import extract

CASES = Path(__file__).parents[2] / "bench" / "cases" / "statements"
TUNED = [file for file in CASES.glob("*.jsonl") if file.stem != "held-out"]


def texts(text, before="", role="user"):
    return [candidate.text for candidate in extract(role, text, before)]


@pytest.mark.parametrize("file", sorted(TUNED), ids=lambda file: file.stem)
def test_the_labelled_lines_are_told_apart(file):
    lines = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    found = [(line, got) for line in lines if (got := extract(line["role"], line["text"]))]
    right = [got[0].dimension == line["dimension"] for line, got in found if line["durable"]]

    assert len(right) / len(found) >= 0.85
    assert len(right) / sum(line["durable"] for line in lines) >= 0.85
    assert sum(right) / len(right) >= 0.8
    assert all(0.5 <= one.confidence <= 1 for _, got in found for one in got)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("ok so btw, never commit .env files lol", ["never commit .env files"]),
        ("Never commit .env files, can you check the diff?", ["Never commit .env files"]),
        ("Fix the typo. Also, all dates must be in UTC.", ["all dates must be in UTC."]),
        ("could you please always sort the imports?", ["always sort the imports"]),
        ("对了，提醒一下：日志里禁止打印密码", ["日志里禁止打印密码"]),
        ("Reminder emails must never be resent.", ["Reminder emails must never be resent."]),
        ("Never do these things:\n- push to main", ["Never do these things: push to main"]),
        ("Long day, but in the end we agreed to drop MySQL.", ["we agreed to drop MySQL."]),
        (
            "Never rename a queue. Old workers keep the name in memory.",
            ["Never rename a queue. Old workers keep the name in memory."],
        ),
        (
            "We decided against a CDN; the assets are served by the app.",
            ["We decided against a CDN; the assets are served by the app."],
        ),
        ("The pool size is 3", ["The pool size is 3"]),
        ("No mocks in the API tests.", ["No mocks in the API tests."]),
        (
            "Never retry `POST /pay`. It charges twice.",
            ["Never retry `POST /pay`. It charges twice."],
        ),
        (
            "Never force-push to main; every migration must have a rollback",
            ["Never force-push to main", "every migration must have a rollback"],
        ),
        (
            "In prod, never run the seed script; always use the job runner",
            ["In prod, never run the seed script; always use the job runner"],
        ),
        (
            "House rules:\r\n- no default exports\r\n- tests must not sleep",
            ["no default exports", "tests must not sleep"],
        ),
        (
            "To release:\n1. bump VERSION\n2. push the tag",
            ["To release: bump VERSION; push the tag"],
        ),
    ],
)
def test_a_candidate_stands_on_its_own_in_the_speakers_words(said, kept):
    assert texts(said) == kept


@pytest.mark.parametrize(
    "said",
    [
        "Must every migration have a rollback?",
        "every migration must have a rollback, right?",
        "Maybe every migration must have a rollback.",
        "Never run the linter on save. Just for today.",
        'The slide said "every migration must have a rollback".',
        "Translate into French:\nEvery migration must have a rollback.",
        "```\nEvery migration must have a rollback.\n```",
        "```\nEvery migration must have a rollback.",
        "> Every migration must have a rollback.",
        "ERROR every migration must have a rollback",
        "Write a migration. Every column must have a default.",
        "Write a cache that must never block.",
        "The export job runs on two nodes. Find out why.",
        "The save button never closes the dialog.",
        "It must never be deployed on its own.",
        "Your kindness always means so much to my family!",
        "所有迁移都必须能回滚吗",
        "",
    ],
)
def test_what_is_not_the_speakers_lasting_word_yields_nothing(said):
    assert texts(said) == []


@pytest.mark.parametrize("role", ["system", "tool", ""])
def test_only_users_and_assistants_are_heard(role):
    assert texts("Never commit .env files.", role=role) == []


@pytest.mark.parametrize(
    ("before", "said", "restated"),
    [
        ("The retry limit is 3.", "no, it is 5", "The retry limit is 5."),
        ("Retry limit is 3", "No. It's 5, not 3.", "Retry limit is 5."),
        ("I looked. The timeout is 30 seconds.", "nope, 45", "The timeout is 45 seconds."),
        ("Is the retry limit 3?", "no, it's 5", "The retry limit is 5."),
        ("The default branch is `main`.", "actually it's `dev`", "The default branch is `dev`."),
        ("The config lives in app.toml.", "no, it's in env.toml", "The config lives in env.toml."),
        ("The pool is 4. The port is 80.", "no, it's 8080, not 80", "The port is 8080."),
        ("重试上限是 3。", "不对，是 5", "重试上限是 5。"),
    ],
)
def test_a_bare_correction_takes_its_subject_from_the_turn_before(before, said, restated):
    [candidate] = extract("user", said, before)

    assert (candidate.text, candidate.corrects) == (restated, True)


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("", "no, it is 5"),
        ("Done, I pushed it.", "no, it is 5"),
        ("The pool is 4. The port is 80.", "no, it is 5"),
        ("The error is on line 3.", "no, it is 5"),
        ("The retry limit is 3.", "no, it is 5?"),
        ("The retry limit is 3.", "no, it is 5 for this run"),
        ("The build is green.", "no, it's still failing"),
        ("The retry limit is 3.", "no, that's fine"),
    ],
)
def test_a_bare_correction_with_no_sure_subject_or_value_yields_nothing(before, said):
    assert texts(said, before) == []


def test_only_a_correction_is_marked_as_one():
    assert extract("user", "No, that's wrong. The cache lives in Redis.")[0].corrects
    assert not extract("user", "No secrets in the repo, ever.")[0].corrects


def test_an_assistant_that_says_a_rule_back_adds_nothing():
    rule = "In this repo, every migration must have a rollback."

    assert texts(rule, role="assistant") == [rule]
    assert texts(rule, "every migration must have a rollback in this repo", "assistant") == []


def test_an_assistant_that_does_not_speak_of_the_project_is_teaching():
    assert texts("Be careful: `git clean` silently deletes files.", role="assistant") == []


def test_a_long_answer_yields_only_what_it_found_in_the_project():
    lesson = "Passwords must always be hashed with `bcrypt`. Never store them in a log.\n" * 30
    finding = "In this codebase, every query goes through `db/scoped.py`."

    assert texts(lesson + finding, role="assistant") == [finding]


def test_a_turn_yields_a_few_candidates_at_most():
    assert len(texts("\n".join(f"Never deploy service_{n} by hand." for n in range(30)))) == 4


def test_a_rule_after_a_long_paste_is_found():
    paste = "some pasted words without an end " * 30_000

    assert texts(paste + "\nNever commit .env files.") == ["Never commit .env files."]


@pytest.mark.parametrize(
    "unit", ["a", " ", "never ", "'a ", "“", "`", "no, ", "先", "1. ", "\ue000"]
)
def test_a_megabyte_of_repeats_is_read_to_the_end(unit):
    flood = unit * (1_000_000 // len(unit))

    assert texts(flood, flood) == texts("no, it is 5", flood) == texts(flood, "", "assistant") == []
