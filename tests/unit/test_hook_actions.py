import json
import os

import pytest

from alaya import block
from alaya_cli.hooks import actions, dialects, events
from alaya_cli.hooks.events import Event


def call(command, result=None, tool="Bash", **arguments):
    arguments = {"command": command, **arguments}
    return Event("codex", "PostToolUse", "after", tool=tool, arguments=arguments, result=result)


@pytest.mark.parametrize(
    ("event", "line"),
    [
        (call(["bash", "-lc", "pytest -q"]), "Bash: pytest -q"),
        (call("cat > a.txt <<EOF\nthe content\nEOF"), "Bash: cat > a.txt <<EOF …"),
        (call("make", {"llmContent": "Output: no\nExit Code: 2"}), "Bash: make (failed)"),
        (call("alaya remember 'a secret plan'"), "Bash: alaya remember"),
        (
            call("*** Begin Patch\n*** Update File: a.py\n+x", tool="apply_patch"),
            "apply_patch: a.py",
        ),
        (call(None, tool="TodoWrite", todos=["x"]), "TodoWrite"),
        (call(None, tool="mcp_alaya_remember", query="x"), ""),
    ],
)
def test_an_action_is_one_line(event, line):
    assert actions.line(event) == line


def test_a_secret_is_masked_before_the_line_is_cut():
    line = actions.line(call(f"echo {'x' * 220} ghp_{'a1B2' * 9}"))
    assert "ghp_" not in line


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (call("rg -n -t py 'parse_invoice\\(' src"), "parse_invoice"),
        (call("cd api && git grep -i retry_limit"), "retry_limit"),
        (call("ps aux | grep postgres"), ""),
        (call("rg --files services"), ""),
        (call("grep 'unclosed"), ""),
        (call(None, tool="Grep", pattern=r"\bclass\s+Ledger[A-Z]"), "class Ledger"),
        (call(None, tool="Glob", pattern="**/*.py"), ""),
    ],
)
def test_a_search_is_known_by_its_words(event, words):
    assert actions.searched_for(event) == words


@pytest.mark.parametrize(
    ("command", "output", "made"),
    [
        (
            "git commit -m x",
            "[main (root-commit) 1a2b3c4] Begin\n 1 file",
            ("main", "1a2b3c4", "Begin"),
        ),
        ("git -C api commit -qm x", "", ("", "", "")),
        ("git commit -m x", "nothing to commit, working tree clean", None),
        ("git commit --dry-run", "", None),
        ("git log", "[main 1a2b3c4] Begin", None),
    ],
)
def test_a_commit_is_known_by_what_git_printed(command, output, made):
    assert actions.commit(call(command, output)) == made


def sent(event, **fields):
    return events.read("any", json.dumps({"hook_event_name": event, **fields}).encode())


def test_claude_code_tells_of_a_failure_in_an_event_of_its_own():
    def failure(command, error):
        arguments = {"command": command}
        return sent("PostToolUseFailure", tool_name="Bash", tool_input=arguments, error=error)

    pushed = failure("git commit -m x && git push", "Exit code 1\n[main 1a2b3c4] x\nfatal: no")

    assert actions.line(failure("ls a", "Exit code 2\nls: no a")) == "Bash: ls a (failed)"
    assert actions.commit(pushed) == ("main", "1a2b3c4", "x")
    assert actions.commit(failure("git commit -qm x", "Timed out")) is None


@pytest.mark.parametrize("namespace", ["", "collaboration", "multi_agent_v1"])
def test_codexs_subagent_is_known_in_any_namespace(namespace):
    arguments = {"task_name": "count", "message": "Count the modules"}
    event = sent("PreToolUse", tool_name=f"{namespace}spawn_agent", tool_input=arguments)

    assert actions.line(event) == "spawn_agent: count"
    assert actions.delegated(event) == "Count the modules"


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (["Let me look.", "It is done."], "It is done."),
        (["It is done.", ""], "It is done."),
        (["The answer of an earlier turn."], None),
        ([], None),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_geminis_final_message_is_taken_from_its_transcript(tmp_path, said, kept, line_end):
    garbled, path = "Let me look.  look.\nIt is done. done.", tmp_path / "session.jsonl"
    lines = [json.dumps({"type": "gemini", "content": text}) for text in said]
    path.write_bytes(line_end.join([*lines, '{"$set": {}}', "[]", '{"type": "gem']).encode())

    event = sent("AfterAgent", prompt_response=garbled, transcript_path=str(path))

    assert event.text == (kept or garbled)


@pytest.mark.parametrize("name", ["missing", "pipe", "", "a\0b", "x" * 300])
def test_with_no_transcript_to_read_geminis_answer_is_kept_as_it_came(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")

    event = sent("AfterAgent", prompt_response="Done.", transcript_path=str(tmp_path / name))

    assert event.text == "Done."


@pytest.mark.parametrize("flag", ['--title "It hangs"', "--title='It hangs'", "-t 'It hangs'"])
def test_an_issues_title_is_found(flag):
    assert actions.issue_title(call(f"cd x && gh issue create {flag} -b y")) == "It hangs"
    assert actions.issue_title(call(f"gh pr create {flag}")) == ""


def test_joined_blocks_keep_rules_under_their_heading_and_say_each_once():
    rule, note = block.line("a" * 32, "Sign\nevery tag"), block.line("b" * 32, "A note")
    both = block.joined(block.of([rule], []), "", block.of([rule], [note]))
    assert both == block.of([rule], [note])
    assert block.joined("", "") == ""


@pytest.mark.parametrize(
    ("hook", "fields", "sender"),
    [
        ("claude-code", {}, "claude-code"),
        ("claude-code", {"timestamp": "now", "permission_mode": "plan"}, "claude-code"),
        ("claude-code", {"timestamp": "now"}, "vscode"),
        ("gemini-cli", {"timestamp": "now"}, "gemini-cli"),
    ],
)
def test_vs_code_is_known_under_claude_codes_names(hook, fields, sender):
    sent = json.dumps({"hook_event_name": "SessionStart", **fields}).encode()
    assert events.read(hook, sent).host == sender


@pytest.mark.parametrize(("locks", "is_told"), [(3, False), (300, True)])
def test_a_block_that_the_host_will_cut_says_so_at_its_start(locks, is_told):
    rules = [block.line(f"{n:032x}", "Sign every tag before it is pushed") for n in range(locks)]
    answer = dialects.answer(Event("claude-code", "SessionStart", "start"), block.of(rules, ()))
    lines = json.loads(answer)["hookSpecificOutput"]["additionalContext"].splitlines()
    assert ("read the whole file" in lines[1], lines[-locks - 1 : -1]) == (is_told, rules)
