"""The hooks inside real hosts, which a scripted model takes through one session of two turns.

ALAYA_TEST_HOSTS names a folder that holds node_modules. No key is needed.
"""

import pytest

from alaya.settings import Settings
from alaya_cli import workspaces
from alaya_cli.hooks import trouble
from tests.hooking import git
from tests.hosts import standin
from tests.hosts.drivers import ClaudeCode, Codex, GeminiCli
from tests.hosts.standin import COMPACTED, Step
from tests.hosts.test_real_hosts import FOLDER, Desk
from tests.support import Alaya, unique

pytestmark = pytest.mark.skipif(not FOLDER, reason="ALAYA_TEST_HOSTS is not set")

LOCK = "Never force-push to the release branch"
RULE = "From now on, never edit the generated client by hand."
PROMPT = f'Where does the search index live  <b> & "为什么"?\n\n{RULE}'
TASK = "How often does the nightly export retry?"
ANSWER = "It is in the cluster.\n\nI have committed the billing module."
AGAIN, LAST = "Now list what is in this folder", "There is one module."
FOR_PROMPT = "The search index lives in Meilisearch"
FOR_SEARCH = "invoice_rounding stays half-even for the auditors"
FOR_TASK = "The nightly export will retry five times"
# These fill the briefing, so that each of those can only have come by the hook that it fits.
LATER = ("Logs go to Loki", "Tags are signed", "Mail is queued", "Fonts are bundled", "CI uses ARM")
OUTPUT = "CONTENT-OF-THE-FILE"
FULL = 990_000  # Tokens, at which each host compacts.


@pytest.fixture(scope="module")
def alaya(tmp_path_factory):
    running = Alaya(tmp_path_factory.mktemp("alaya home"), ALAYA_EMBEDDINGS="off")
    try:
        running.run("up")
        yield running
    finally:
        running.shell("down")


class Session:
    """What the model was sent, what the host printed, and what Alaya stored."""

    def __init__(self, driver, root, alaya, model):
        self.desk, self.alaya, self.model = Desk(root, alaya), alaya, model
        self.host = driver(self.desk, model)
        self._prepare()
        self._first_turn()
        self._second_turn()
        self.stored = self._turns()
        env = {"cwd": self.desk.project, "HOME": str(self.desk.home)}
        self.imported = alaya.run("import", "--history", **env)
        self.stored_after_import = self._turns()

    def _prepare(self):
        desk = self.desk
        (desk.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        git(desk.project, "init", "-b", "main")
        git(desk.project, "commit", "--allow-empty", "-m", unique("Begin "))
        (desk.project / "billing.py").write_text(f"invoice_rounding = '{OUTPUT}'\n")
        desk.env["ALAYA_HOOK_SECONDS"] = "30"  # So that a busy machine changes no answer.
        desk.attach(self.host.name)
        self.owner = self.alaya.owner(workspaces.of_folder(desk.project, self.alaya.home))
        self.owner("lock", text=LOCK)
        for text in (FOR_PROMPT, FOR_SEARCH, FOR_TASK, *LATER):
            self.owner.remember(text)
        self.owner.settle()

    def _first_turn(self):
        host = self.host
        self.model.scripts[TASK] = [host.shell("pwd"), host.report("Five times.")]
        self.model.scripts[RULE] = [
            host.search("invoice_rounding")._replace(text="Let me look."),
            host.shell("cat billing.py"),
            host.shell("ls missing"),
            host.shell("git add . && git commit -m 'Add billing'"),
            *host.delegate(TASK),
            Step(ANSWER),
        ]
        self.printed = host.say(PROMPT)
        self.unscripted = self.model.read("")

    def _second_turn(self):
        shell = self.host.shell
        self.model.scripts[AGAIN] = [shell("ls")._replace(tokens=FULL)]
        self.model.scripts[COMPACTED] = [shell("ls -a"), shell("ls -l"), Step(LAST)]
        self.printed += self.host.resume(AGAIN)

    def _turns(self):
        self.alaya.run("status", "--wait")
        (session,) = [one["session"] for one in self.owner("continuity.list")["sessions"]]
        coverage = self.owner("continuity.coverage", session=session)
        ids = [id for one in coverage["observations"] for id in one["turns"]]
        ids += [one["turn_id"] for gap in coverage["gaps"] for one in gap["turns"]]
        return [self.owner("show", object_id=id)["text"] for id in ids]


@pytest.fixture(scope="module", params=[ClaudeCode, Codex, GeminiCli], ids=lambda one: one.name)
def session(request, alaya, tmp_path_factory):
    with standin.serving() as model:
        return Session(request.param, tmp_path_factory.mktemp("desk").resolve(), alaya, model)


def test_the_lock_and_what_fits_the_prompt_reach_the_model(session):
    first = session.model.read(RULE)[0]

    assert LOCK in first and FOR_PROMPT in first
    assert all(text in first for text in LATER)
    assert FOR_SEARCH not in first and FOR_TASK not in first


def test_claude_code_connects_and_offers_the_model_the_tools(session):
    if session.host.name != "claude-code":
        pytest.skip("The others are asked directly, in test_real_hosts.py.")
    offered = "\n".join([*session.model.tools, *(text for _, text in session.model.requests)])
    assert "mcp__alaya__soul_recall" in offered


def test_a_search_brings_what_memory_knows_of_it(session):
    assert FOR_SEARCH in session.model.read(RULE)[1]


def test_a_subagent_inherits_the_lock(session):
    assert LOCK in session.model.read(TASK)[0]


def test_a_subagent_is_told_what_fits_its_task(session):
    assert FOR_TASK in session.model.read(TASK)[0]


def test_the_session_is_stored_once_and_in_order_with_no_output(session):
    host, hash = session.host, git(session.desk.project, "rev-parse", "HEAD")[:12]
    shell = host.shell_tool
    apart = ("ls missing", "pwd")  # A subagent's action may come before its parent's, or after.

    assert session.stored.count(f"{shell}: pwd") == 1
    assert [text for text in session.stored if not any(one in text for one in apart)] == [
        PROMPT,
        host.searched.format("invoice_rounding"),
        f"{shell}: cat billing.py",
        f"Commit {hash} on main: Add billing\nFiles: billing.py",
        *host.delegated,
        ANSWER,
        AGAIN,
        *(f"{shell}: {command}" for command in ("ls", "ls -a", "ls -l")),
        LAST,
    ]


def test_a_command_that_failed_is_stored(session):
    mark = " (failed)" * (session.host.name != "codex")  # It tells hooks no exit status.

    assert f"{session.host.shell_tool}: ls missing{mark}" in session.stored


def test_the_offer_to_lock_a_rule_is_shown_and_starts_no_turn(session):
    if session.host.name != "codex":  # `codex exec` prints no hook's message.
        assert f"alaya lock '{RULE}'" in session.printed
    assert session.unscripted == []
    assert not any("alaya lock 'From" in text for _, text in session.model.requests)


def test_no_hook_fails(session):
    assert session.host.hook_failures(session.printed) == []
    assert trouble.last(Settings(session.alaya.env)) == {}


def test_after_compaction_the_model_has_the_lock_and_the_summary(session):
    last = session.model.read(COMPACTED)[-1]

    assert LOCK in last and "(earlier in this session) Asked: Where does" in last


def test_importing_the_history_adds_only_what_was_said_along_the_way(session):
    assert {one["format"] for one in session.imported["files"]} == {session.host.name}
    assert sorted(session.stored_after_import) == sorted([*session.stored, "Let me look."])
