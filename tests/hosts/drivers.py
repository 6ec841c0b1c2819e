"""How each real host is run against the stand-in model, and what it calls its tools."""

import json

from tests.hosts.standin import Step
from tests.hosts.test_real_hosts import QUIET_CODEX


class ClaudeCode:
    name, shell_tool = "claude-code", "Bash"
    searched, delegated = "Bash: grep -rn {} .", ("Agent: count",)

    def __init__(self, desk, model):
        self.desk = desk
        desk.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "made-up"}

    def say(self, prompt, *options):
        shown = ("--output-format", "stream-json", "--verbose", "--include-hook-events")
        allowed = ("--allowedTools", "Bash,Agent")
        return self.desk.run("claude", "-p", prompt, *shown, *allowed, *options)

    def resume(self, prompt):
        return self.say(prompt, "--continue")

    def shell(self, command):
        return Step(tool="Bash", arguments={"command": command})

    def search(self, word):
        return self.shell(f"grep -rn {word} .")

    def delegate(self, task):
        how = {"subagent_type": "general-purpose", "run_in_background": False}
        return [Step(tool="Agent", arguments={"description": "count", "prompt": task, **how})]

    def report(self, text):
        return Step(text)

    def hook_failures(self, output):
        events = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        ran = [one for one in events if one.get("subtype") == "hook_response"]
        assert ran
        return [one for one in ran if one["outcome"] != "success" or one["stderr"]]


class Codex(ClaudeCode):
    name, delegated = "codex", ("spawn_agent: count", "wait_agent")

    def __init__(self, desk, model):
        self.desk = desk
        trust = f'\n[projects."{desk.project}"]\ntrust_level = "trusted"\n'
        (desk.home / ".codex/config.toml").write_text(QUIET_CODEX % model.port + trust)

    def say(self, prompt, *options):
        # Its way for a script to run hooks that nobody has trusted with /hooks. The sandbox stays.
        allowed = ("--dangerously-bypass-hook-trust", "--add-dir", self.desk.project / ".git")
        return self.desk.run("codex", "exec", *allowed, *options, prompt)

    def resume(self, prompt):
        return self.say(prompt, "resume", "--last")

    def shell(self, command):
        call = f"tools.exec_command({json.dumps({'cmd': command})})"
        return Step(tool="exec", arguments=f"text(await {call})")

    def delegate(self, task):
        arguments = {"task_name": "count", "message": task, "fork_turns": "none"}
        return [
            Step(tool="collaboration.spawn_agent", arguments=arguments),
            Step(tool="collaboration.wait_agent"),
        ]

    def hook_failures(self, output):
        ended = [line for line in output.splitlines() if line.startswith("hook: ")]
        assert "hook: Stop Completed" in ended
        return [line for line in ended if line.split()[2:] not in ([], ["Completed"])]


class GeminiCli:
    name, shell_tool = "gemini-cli", "run_shell_command"
    searched, delegated = "grep_search: {}", ("complete_task", "invoke_agent: generalist")

    def __init__(self, desk, model):
        self.desk = desk
        desk.env |= {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "made-up"}
        path = desk.home / ".gemini/settings.json"
        auth = '{\n  "security": {"auth": {"selectedType": "gemini-api-key"}},'
        path.write_text(path.read_text().replace("{", auth, 1))

    def say(self, prompt, *options):
        # With no model named, it would first ask one which to use.
        usual = ("--model", "gemini-2.5-pro", "--approval-mode", "yolo")
        return self.desk.run("gemini", "-p", prompt, *usual, *options)

    def resume(self, prompt):
        return self.say(prompt, "--resume", "latest")

    def shell(self, command):
        return Step(tool=self.shell_tool, arguments={"command": command})

    def search(self, word):
        return Step(tool="grep_search", arguments={"pattern": word})

    def delegate(self, task):
        return [Step(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": task})]

    def report(self, text):
        return Step(tool="complete_task", arguments={"result": {"response": text}})

    def hook_failures(self, output):
        about = [line for line in output.splitlines() if "hook" in line.lower()]
        return [line for line in about if not line.startswith("Hook system message: Alaya")]
