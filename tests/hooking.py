"""Calling the hook as a host does."""

import json
import subprocess
import sys

from alaya_cli import hook
from tests.support import unique

COMMAND = [sys.executable, "-I", "-S", hook.__file__]


class Host:
    """One session. Its deadline is long, so that a busy machine changes no answer."""

    def __init__(self, alaya, name="claude-code", cwd="/", **env):
        self.name, self.cwd, self.session = name, str(cwd), unique("s")
        self.env = alaya.env | {"ALAYA_HOOK_SECONDS": "30"} | env

    def raw(self, data):
        done = subprocess.run(
            [*COMMAND, self.name], input=data, env=self.env, capture_output=True, cwd="/"
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else {}

    def __call__(self, event, **fields):
        usual = {"hook_event_name": event, "session_id": self.session, "cwd": self.cwd}
        return self.raw(json.dumps(usual | fields).encode())

    def reads(self, event, **fields):
        """What the model is given."""
        output = self(event, **fields).get("hookSpecificOutput", {"hookEventName": event})
        assert output["hookEventName"] == event
        return output.get("additionalContext", "")

    def prompt(self, text):
        return self.reads("UserPromptSubmit", prompt=text)

    def ran(self, command, stdout="", event="PostToolUse", **response):
        result = {"stdout": stdout, "stderr": "", **response}
        return self.reads(
            event, tool_name="Bash", tool_input={"command": command}, tool_response=result
        )


def git(folder, *args):
    who = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    done = subprocess.run(
        ["git", *who, *args], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", unique("Begin "))
    return folder
