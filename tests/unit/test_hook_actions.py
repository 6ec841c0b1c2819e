import pytest

from alaya import block
from alaya_cli.hooks import actions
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


@pytest.mark.parametrize("flag", ['--title "It hangs"', "--title='It hangs'", "-t 'It hangs'"])
def test_an_issues_title_is_found(flag):
    assert actions.issue_title(call(f"cd x && gh issue create {flag} -b y")) == "It hangs"
    assert actions.issue_title(call(f"gh pr create {flag}")) == ""


def test_joined_blocks_keep_rules_under_their_heading_and_say_each_once():
    rule, note = block.line("a" * 32, "Sign\nevery tag"), block.line("b" * 32, "A note")
    both = block.joined(block.of([rule], []), "", block.of([rule], [note]))
    assert both == block.of([rule], [note])
    assert block.joined("", "") == ""
