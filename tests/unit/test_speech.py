import html
import json

import pytest

from alaya import block
from alaya.speech import is_go_signal, users_words, without_injected

BLOCK = block.of(
    [block.line("a" * 32, "Never push to main")],
    [block.line("b" * 32, "Ends with </alaya-memory>\nand goes on")],
)


@pytest.mark.parametrize(
    "injected",
    [
        BLOCK,
        BLOCK.replace("\n", "\r\n"),
        BLOCK.replace("<", "&lt;").replace(">", "&gt;"),
        html.escape(BLOCK),
        json.dumps(BLOCK)[1:-1],
        BLOCK[:70],
        BLOCK[:-5],
        f"<hook_context>{html.escape(BLOCK)}</hook_context>",
        f"<system-reminder>\nA hook said: {BLOCK}\n</system-reminder>",
        "<system-reminder>a<system-reminder>b</system-reminder>c</system-reminder>",
        "<ide_selection>lines 1 to 3</ide_selection><ide_opened_file>a.py</ide_opened_file>",
    ],
)
def test_injected_text_is_cut_and_the_rest_is_verbatim(injected):
    assert without_injected(f" Before  \n{injected}\n\nafter <b>") == " Before  \n\n\nafter <b>"
    assert users_words(injected) == ""
    assert users_words(f"{injected}\n\nUse tabs") == "Use tabs"


def test_a_mention_of_a_tag_does_not_swallow_the_words_before_a_real_block():
    assert users_words(f"Why <alaya-memory> here?\n{BLOCK}") == "Why <alaya-memory> here?"


@pytest.mark.parametrize(
    "text",
    [
        "/etc/hosts has the wrong address",
        "/tmp is full",
        "/robots.txt is missing",
        "// this comment is wrong",
        "/ is the root",
        "?? why did that fail",
        "What is a <system-reminder> for?",
        "<div> is not closed",
        "  indented\n",
    ],
)
def test_what_a_person_typed_stays(text):
    assert users_words(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "/clear",
        " /review 12",
        "/alaya:lock Use tabs",
        "?",
        "<command-name>/exit</command-name>",
        "<local-command-stdout>Bye</local-command-stdout>",
        "[Request interrupted by user]",
        "<system-reminder>x</system-reminder>\nStop hook feedback: no",
        "<system-reminder>\ncut short",
        "# AGENTS.md instructions for /code/shop",
        "<environment_context>\n<cwd>/code</cwd>\n</environment_context>",
        "<state_snapshot>so far</state_snapshot>",
        " \n",
    ],
)
def test_commands_and_scaffolding_are_nobodys_words(text):
    assert users_words(text) == ""


def test_a_request_is_taken_out_of_what_the_host_sent_with_it():
    ide = "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nFix it\n"
    assert users_words(ide) == "Fix it"
    assert users_words("Read @a\n--- Content from referenced files ---\nx = 1") == "Read @a"


@pytest.mark.parametrize(
    "text",
    ["yes", "Go ahead.", "ok do it", "Yes, please continue!", "好的，继续", "ok继续吧", "👍"],
)
def test_go_signals(text):
    assert is_go_signal(text)


@pytest.mark.parametrize(
    "text", ["", "no", "yes, use pnpm", "use Go", "don't do it", "继续用 Postgres", "不可以", "5"]
)
def test_anything_more_is_not_a_go_signal(text):
    assert not is_go_signal(text)


@pytest.mark.parametrize("piece", ["<alaya-memory>", "<alaya-memory>\n", "<hook_context ", "ok "])
def test_a_megabyte_of_open_tags_is_read_once(piece):
    text = piece * (1_000_000 // len(piece))
    assert users_words(text) in ("", text)
    assert not is_go_signal(text)
