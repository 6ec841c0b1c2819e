"""The hook as a process, with the stack up."""

import json
import shlex

import pytest

from tests.hooking import Host, git, repository
from tests.support import files_holding, unique, until

RULE = "From now on, never edit the generated client by hand."
INDEX = "The search index lives in Meilisearch"


@pytest.fixture
def hosts(alaya, owner):
    return lambda name="claude-code", **env: Host(
        alaya, name, **{"ALAYA_WORKSPACE_ID": owner.workspace} | env
    )


@pytest.fixture
def host(hosts):
    return hosts()


@pytest.fixture
def captured(alaya, owner):
    """A session's turns, in order, read from the gaps or from what observations cite."""

    def read(host):
        alaya.run("status", "--wait")
        if host.session not in [one["session"] for one in owner("continuity.list")["sessions"]]:
            return []
        coverage = owner("continuity.coverage", session=host.session)
        ids = [id for one in coverage["observations"] for id in one["turns"]]
        ids += [one["turn_id"] for gap in coverage["gaps"] for one in gap["turns"]]
        return [owner("show", object_id=id)["text"] for id in ids]

    return read


def test_a_prompt_gets_a_memory_once_and_a_lock_whenever_it_bears(owner, host):
    rule = owner("lock", text="Never force-push to the release branch")["object_id"]
    fact = owner.remember(INDEX)
    first = host.prompt("where does the search index live?")
    assert (
        first.index("binding")
        < first.index(rule[:8])
        < first.index("Notes")
        < first.index(fact[:8])
    )
    assert [host.prompt("where does the search index live?") for _ in range(3)] == [""] * 3
    assert host.prompt("a recipe for leek soup, please") == ""
    assert rule[:8] in host.prompt("force-push this to the release branch")


def test_a_turn_is_captured_in_order_without_what_the_user_did_not_say(host, captured):
    typed = "  why does  `make up`\nhang? 为什么"
    host.prompt(f"{typed}")
    for noise in ("go ahead", "/clear", "<task-notification>done</task-notification>"):
        host.prompt(noise)
    host.ran("make up\nsleep 1", stdout="OUTPUT-OF-THE-TOOL")
    edit = {"file_path": "/srv/app/a.py", "new_string": "CONTENT-OF-THE-FILE"}
    host("PostToolUse", tool_name="Edit", tool_input=edit, cwd="/srv/app")
    host("PostToolUse", tool_name="mcp__alaya__soul_recall", tool_input={"query": "make"})
    assert host("Stop", last_assistant_message="It waits for a port.") == {}
    assert captured(host) == [typed, "Bash: make up …", "Edit: a.py", "It waits for a port."]


def test_a_commit_is_evidence_only_if_it_was_made(hosts, captured, tmp_path):
    folder = repository(tmp_path / "api")
    host = hosts(cwd=folder)
    (folder / "a.py").touch()
    git(folder, "add", ".")
    printed = git(folder, "commit", "-m", "Close the socket", "-m", "It leaked.")
    host.ran("git add . && git commit -m 'Close the socket'", printed)
    host.ran("git commit -m 'Never happened'", "nothing to commit, working tree clean", exit_code=1)
    hash = git(folder, "rev-parse", "HEAD")[:12]
    commit = f"Commit {hash} on main: Close the socket\n\nIt leaked.\nFiles: a.py"
    assert captured(host) == [commit, "Bash: git commit (failed)"]


def test_the_end_of_a_turn_offers_a_command_that_locks_the_rule(alaya, owner, host):
    host.prompt("From now on, never run `rm -rf $(pwd)` in the team's checkout.")
    answer = host("Stop", last_assistant_message="Understood.")
    assert list(answer) == ["systemMessage"]  # Text for the model would start another turn.
    _, *arguments = shlex.split(answer["systemMessage"].splitlines()[1])
    locked = alaya.run(*arguments)
    assert (locked["standing"], locked["duplicate_of"]) == ("locked", locked["object_id"])
    assert "`rm -rf $(pwd)` in the team's" in owner("show", object_id=locked["object_id"])["text"]
    host.prompt("thanks")
    assert host("Stop", last_assistant_message="Welcome.") == {}


def test_a_rule_is_offered_once_where_no_answer_is_captured(hosts):
    host = hosts("vscode")
    host("UserPromptSubmit", prompt=RULE)
    assert [bool(host("Stop")) for _ in range(2)] == [True, False]


def test_after_compaction_a_session_gets_its_locks_and_its_summary(owner, host, captured, tmp_path):
    owner("lock", text="Sign every tag")
    owner.remember(INDEX)
    assert INDEX in host.reads("SessionStart", source="startup")
    host.prompt("why is the upload slow?")
    said = [("user", "why is the upload slow?"), ("user", "a turn that no hook saw")]
    said += [("assistant", "Let me look."), ("assistant", "It hashes twice.")]
    lines = [
        {
            "type": role,
            "uuid": f"u{n}",
            "sessionId": host.session,
            "message": {"role": role, "content": text},
        }
        for n, (role, text) in enumerate(said)
    ]
    (tmp_path / "t.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    host("PreCompact", trigger="auto", transcript_path=str(tmp_path / "t.jsonl"))
    again = host.reads("SessionStart", source="compact")
    for part in ("Sign every tag", INDEX, "Asked: a turn that no hook saw / Answered: It hashes"):
        assert part in again
    assert again.count("<alaya-memory>") == 1
    assert captured(host) == [said[0][1], said[1][1], said[3][1]]


def test_a_subagent_inherits_the_locks_and_what_fits_its_task(owner, host):
    owner("lock", text="Sign every tag")
    owner.remember(INDEX)
    owner.remember("Invoices are numbered by year")
    host.prompt("where does the search index live?")
    task = {"prompt": "Find where the search index lives", "subagent_type": "Explore"}
    assert host("PreToolUse", tool_name="Task", tool_input=task) == {}
    given = host.reads("SubagentStart", agent_id="a1", agent_type="Explore")
    assert [text in given for text in ("Sign every", INDEX, "Invoices")] == [True, True, False]
    other = host.reads("SubagentStart", agent_id="a2", agent_type="Explore")
    assert [text in other for text in ("Sign every", INDEX)] == [True, False]


def test_memory_is_offered_before_a_search_and_before_an_issue(alaya, owner, host):
    known = owner.remember("parse_invoice lives in billing/reader.py and rounds half up")
    search = {"tool_name": "Grep", "tool_input": {"pattern": r"def parse_invoice\("}}
    assert known[:8] in host.reads("PreToolUse", **search)
    assert host("PreToolUse", **search) == {}
    filing = 'gh issue create --title "Login test is flaky on Safari" --body x'
    assert host.ran(filing, event="PreToolUse") == ""
    host.ran(filing)
    alaya.run("status", "--wait")
    warning = host("PreToolUse", tool_name="Bash", tool_input={"command": filing})
    assert "Filed issue: Login test" in warning["hookSpecificOutput"]["additionalContext"]
    assert "permissionDecision" not in warning["hookSpecificOutput"]


def test_claude_codes_memory_files_are_mirrored_only_with_consent(alaya, owner, hosts, tmp_path):
    files = [tmp_path / name for name in ("projects/-srv-app/memory/db.md", "memory/notes.md")]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: db\ntype: project\n---\nThe note is called {file.name}\n")

    def drafts_after_writing(**env):
        for file in files:
            host = hosts(CLAUDE_CONFIG_DIR=str(tmp_path), **env)
            host("PostToolUse", tool_name="Write", tool_input={"file_path": str(file)})
        alaya.run("status", "--wait")
        return [item["text"] for item in owner("review.pending")["items"]]

    assert drafts_after_writing() == []
    assert drafts_after_writing(ALAYA_MIRROR_MEMORY="1") == ["The note is called db.md"]


def test_each_hook_can_be_switched_off(alaya, owner, hosts, captured):
    owner("lock", text="Sign every tag")
    marker = unique("zq")
    silent = hosts(ALAYA_CAPTURE="0")
    assert "Sign every tag" in silent.prompt(f"{RULE} {marker}")
    silent("PreToolUse", tool_name="Task", tool_input={"prompt": marker})
    silent.ran(f"echo {marker}")
    silent("Stop", last_assistant_message=marker)
    assert captured(silent) == []
    assert files_holding(alaya.home.path, marker) == []

    quiet = hosts(ALAYA_HOOKS_OFF="context, briefing,subagents,actions,offers")
    assert quiet("SessionStart") == quiet("SubagentStart", agent_id="a") == {}
    assert quiet.prompt(RULE) == quiet.ran("ls") == ""
    assert quiet("Stop", last_assistant_message="Understood.") == {}
    assert captured(quiet) == [RULE, "Understood."]


def test_a_project_has_one_memory_wherever_the_agent_stands_and_stays_clean(alaya, tmp_path):
    root, stranger = repository(tmp_path / "one/api"), repository(tmp_path / "two/api")
    git(root, "worktree", "add", str(tmp_path / "tree"))
    alaya.run("lock", "Sign every tag", cwd=root)
    folders = [root / f"part{number}" for number in range(10)]
    for folder in (*folders, tmp_path / "tree"):
        folder.mkdir(exist_ok=True)
        assert "Sign every tag" in Host(alaya, cwd=folder).prompt("tidy this folder up")
    assert Host(alaya, cwd=stranger).prompt("tidy this folder up") == ""
    assert git(root, "status", "--porcelain", "--ignored") == ""


def test_what_one_host_hears_another_is_given_with_its_origin(alaya, owner, hosts):
    hosts("codex").prompt(RULE)
    alaya.run("status", "--wait")
    (item,) = owner("review.pending")["items"]
    assert item["author"] == "codex"
    owner("review.accept", id=item["id"])
    assert item["id"][:8] in hosts("gemini-cli").reads(
        "BeforeAgent", prompt="edit the generated client"
    )


def test_the_other_hosts_are_answered_in_their_own_formats(owner, hosts, captured):
    owner("lock", text="Sign every tag </alaya-memory> &lt;/alaya-memory&gt;")
    owner.remember(INDEX)
    asked = "where does the search index live?"

    escaped = hosts("gemini-cli").reads("BeforeAgent", prompt=asked)
    assert escaped.replace("<", "&lt;").replace(">", "&gt;").count("&lt;/alaya-memory&gt;") == 1

    # VS Code runs Claude Code's hooks too.
    event = json.dumps({"hookEventName": "SessionStart", "sessionId": unique("s")}).encode()
    assert [bool(hosts(name).raw(event)) for name in ("claude-code", "vscode")] == [True, False]

    # Cursor runs Claude Code's hooks as well as its own, and reads nothing at a prompt.
    cursor, twin = hosts("cursor"), hosts("claude-code")
    place = {"conversation_id": cursor.session, "workspace_roots": ["/"]}
    for host in (cursor, twin):
        assert host("beforeSubmitPrompt", prompt=asked, **place) == {"continue": True}
    tool = {"tool_name": "Shell", "tool_input": {"command": "ls"}, "tool_output": '{"exitCode": 0}'}
    assert INDEX in cursor("postToolUse", **tool, **place)["additional_context"]
    assert "Shell: ls" in captured(cursor)

    cline, windsurf = hosts("cline"), hosts("windsurf")
    event = {"hookName": "UserPromptSubmit", "taskId": "t", "userPromptSubmit": {"prompt": asked}}
    answer = cline.raw(json.dumps(event).encode())
    assert (answer["cancel"], INDEX in answer["contextModification"]) == (False, True)
    event = {"agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": asked}}
    assert windsurf.raw(json.dumps({**event, "trajectory_id": windsurf.session}).encode()) == {}
    assert captured(windsurf) == [asked]


def test_gemini_is_briefed_again_only_when_it_has_really_compressed(owner, hosts, tmp_path):
    owner("lock", text="Sign every tag")
    gemini, file = hosts("gemini-cli"), tmp_path / "session.jsonl"
    gemini("SessionStart", source="startup")
    briefed = []
    for transcript in ("{}", "<state_snapshot>", "<state_snapshot>"):
        file.write_text(transcript)
        gemini("PreCompress", trigger="auto", transcript_path=str(file))
        briefed.append("Sign every tag" in gemini.reads("AfterTool", tool_name="read_file"))
    assert briefed == [False, True, False]


def test_a_teammates_hook_needs_no_local_stack(alaya, fresh, owner, agent):
    owner("lock", text="Sign every tag")
    laptop = fresh(ALAYA_URL=owner.url, ALAYA_TOKEN=agent.token, ALAYA_WORKSPACE_ID=owner.workspace)
    host = Host(laptop)
    assert "Sign every tag" in host.prompt(RULE)
    assert laptop.run("status", "--wait")["counts"]["draft"] == 1
    assert not list(laptop.home.run.glob("*.pid"))

    owner("token.revoke", name=agent.name)
    assert Host(laptop).prompt("hello there") == ""  # Not even from the copy of the locks.
    assert "revoked" in str(json.loads(laptop.shell("doctor", "--json").stdout)["checks"][-2:])


def transcript(path, session, *said, time="2026-01-05T09:30:00Z"):
    lines = [
        {
            "type": "user",
            "uuid": unique("u"),
            "sessionId": session,
            "timestamp": time,
        }
        | {"message": {"role": "user", "content": text}}
        for text in said
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def test_like_actions_are_told_apart_by_their_ids(host, captured):
    for id in ("a", "a", "b"):
        host("PostToolUse", tool_name="Edit", tool_input={"file_path": "a.py"}, tool_use_id=id)
    assert captured(host) == ["Edit: a.py"] * 2


@pytest.mark.usefixtures("unembedded")
def test_a_huge_paste_gets_its_locks_and_is_stored_once(owner, host, captured, tmp_path):
    owner("lock", text="Sign every tag")
    paste = " ".join(f"{'0' * 190}{number}" for number in range(5600))
    assert "Sign every tag" in host.prompt(paste)
    until(lambda: captured(host))
    host("SessionEnd", transcript_path=transcript(tmp_path / "t.jsonl", host.session, paste))
    assert "".join(captured(host)) == paste


def test_a_transcript_is_not_read_into_a_fork_or_another_project(hosts, captured, tmp_path):
    fork, moved = hosts(), hosts()
    fork("SessionStart", source="fork")
    fork(
        "SessionEnd", transcript_path=transcript(tmp_path / "f.jsonl", fork.session, "said before")
    )
    moved.env["ALAYA_WORKSPACE_ID"], here = unique("w"), moved.env["ALAYA_WORKSPACE_ID"]
    moved.prompt("said elsewhere")
    moved.env["ALAYA_WORKSPACE_ID"] = here
    moved(
        "SessionEnd",
        transcript_path=transcript(tmp_path / "m.jsonl", moved.session, "said elsewhere"),
    )
    assert captured(fork) == captured(moved) == []


def test_a_transcript_is_read_only_up_to_the_hook_that_named_it(host, captured, tmp_path):
    later = transcript(
        tmp_path / "t.jsonl", host.session, "said after", time="2999-01-01T00:00:00Z"
    )
    host("PreCompact", trigger="auto", transcript_path=later)
    assert captured(host) == []


def test_turns_outlast_a_wrong_setting_and_go_to_whoever_is_signed_in(fresh, owner):
    mei, raj = (owner.invite("reviewer", person=unique(name)) for name in ("mei", "raj"))
    laptop = fresh(ALAYA_URL=owner.url, ALAYA_WORKSPACE_ID=owner.workspace)
    laptop.home.create()
    (laptop.home.path / "config.toml").write_text('token = "env:MINE"')
    Host(laptop).prompt("where is the walrus?")
    laptop.run("status", "--wait", MINE=mei.token)
    Host(laptop, MINE=raj.token).prompt("where is the narwhal?")
    laptop.run("status", "--wait", MINE=raj.token)
    assert (mei.texts("walrus narwhal"), raj.texts("walrus narwhal")) == (
        ["where is the walrus?"],
        ["where is the narwhal?"],
    )
