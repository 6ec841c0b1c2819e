"""Real hosts read what `attach` wrote. ALAYA_TEST_HOSTS names a folder that holds node_modules."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from alaya_cli.hosts.commands import COMMANDS
from alaya_cli.hosts.table import HOSTS
from tests.support import CACHE, COMMAND, ROOT, free_port

FOLDER = os.environ.get("ALAYA_TEST_HOSTS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="ALAYA_TEST_HOSTS is not set")
PATIENCE = 180
# No key is needed, and no model is called: the hosts are told to keep to this machine.
QUIET_CODEX = """\
model_provider = "none"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.none]
name = "none"
base_url = "http://127.0.0.1:%d/v1"
"""
QUIET_GEMINI = """\
// Comments are allowed here.
{
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
"""


class Desk:
    """A new user's home, with the hosts on PATH and nothing of this environment."""

    def __init__(self, root, alaya):
        self.home, self.project, self.alaya = root / "me", root / "project", alaya
        for folder in (self.home / ".codex", self.home / ".gemini", self.project / ".git"):
            folder.mkdir(parents=True)
        trust = f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n'
        (self.home / ".codex/config.toml").write_text(QUIET_CODEX % free_port() + trust)
        (self.home / ".gemini/settings.json").write_text(QUIET_GEMINI)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{Path(FOLDER).resolve()}/node_modules/.bin:/usr/bin:/bin",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def attach(self, *args):
        self.run(COMMAND, "attach", *args, ALAYA_HOME=str(self.alaya.home.path), ALAYA_CACHE=CACHE)

    def with_alaya_on_path(self):
        self.env["PATH"] += f":{Path(COMMAND).parent}"

    def run(self, *command, **env):
        done = subprocess.run(
            command,
            env=self.env | env,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def codex(self):
        """Yields a function that calls a method of Codex's app server."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        server = subprocess.Popen(["codex", "app-server"], env=self.env, cwd=self.project, **pipes)
        deadline, numbers = threading.Timer(PATIENCE, server.terminate), count()

        def call(method, **params):
            number = next(numbers)
            request = {"id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout)
            reply = next(one for one in replies if one.get("id") == number and "method" not in one)
            assert "error" not in reply, reply
            return reply["result"]

        deadline.start()
        with server:
            try:
                call("initialize", clientInfo={"name": "alaya-tests", "version": "1"})
                yield call
            finally:
                server.stdin.close()
                server.wait()
                deadline.cancel()


@pytest.fixture
def desk(tmp_path, fresh):
    return Desk(tmp_path.resolve(), fresh("alaya home", ALAYA_EMBEDDINGS="off"))


@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_codex_lists_the_tools_hooks_and_skills(desk, scope):
    desk.attach("codex", scope)

    with desk.codex() as call:
        thread = call("thread/start", cwd=str(desk.project))["thread"]["id"]
        (server,) = call("mcpServerStatus/list", threadId=thread)["data"]
        (hooks,) = call("hooks/list")["data"]
        (skills,) = call("skills/list")["data"]

    assert server["name"] == "alaya"
    assert {"load_tools", *(one.tool for one in COMMANDS if not one.group)} <= set(server["tools"])
    assert (hooks["errors"], hooks["warnings"], skills["errors"]) == ([], [], [])
    events = {hook["eventName"].lower() for hook in hooks["hooks"]}
    assert events == {event.lower() for event in HOSTS["codex"].hooks.events}
    assert {f"alaya-{one.name}" for one in COMMANDS} <= {one["name"] for one in skills["skills"]}


def test_what_codex_remembers_is_a_draft_by_an_agent_of_its_own(desk):
    desk.attach("codex")
    desk.alaya.run("up")

    with desk.codex() as call:
        thread = call("thread/start", cwd=str(desk.project))["thread"]["id"]
        words = {"text": "We deploy from the release branch"}
        call(
            "mcpServer/tool/call", threadId=thread, server="alaya", tool="remember", arguments=words
        )

    (item,) = desk.alaya.run("review", cwd=desk.project)["items"]
    shown = desk.alaya.run("show", item["object_id"], cwd=desk.project)
    assert (shown["text"], shown["standing"], shown["author"]) == (words["text"], "draft", "codex")


@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_gemini_connects(desk, scope):
    desk.attach("gemini-cli", scope)

    listed = desk.run("gemini", "mcp", "list")

    assert "--host gemini-cli (stdio) - Connected" in listed
    assert "nvalid" not in listed


def test_gemini_takes_the_extension(desk):
    desk.with_alaya_on_path()
    extension = ROOT / "plugins/gemini-cli"

    assert "successfully validated" in desk.run("gemini", "extensions", "validate", extension)
    desk.run("gemini", "extensions", "link", extension, "--consent")
    assert "Connected" in desk.run("gemini", "mcp", "list")


def test_claude_code_lists_the_server(desk):
    """It connects only in a folder that a person has trusted, which takes the network."""
    desk.attach("claude-code")

    assert "mcp stdio --host claude-code" in desk.run("claude", "mcp", "list")


def test_claude_code_takes_the_plugin(desk):
    desk.with_alaya_on_path()
    plugin = ROOT / "plugins/claude-code"

    for manifest in ("plugin.json", "marketplace.json"):
        desk.run("claude", "plugin", "validate", "--strict", plugin / ".claude-plugin" / manifest)
    desk.run("claude", "plugin", "marketplace", "add", plugin)
    desk.run("claude", "plugin", "install", "alaya@alaya")

    details = desk.run("claude", "plugin", "details", "alaya")
    for name in (*HOSTS["claude-code"].hooks.events, *(command.name for command in COMMANDS)):
        assert name in details
