"""Whatever a host sends, the hook meets no fault, answers in JSON or not at all, asks only what the
gateway would take, and spools only what can be stored."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from alaya import inbound, operations
from alaya.errors import Unavailable
from alaya.operations.perception import Note, Turn
from alaya_cli import agents, hook, hooks
from alaya_cli.hooks import chores, following, serving, spool, trouble
from alaya_cli.hooks.dialects import DIALECTS
from alaya_cli.hooks.hearing import Hearing
from tests import samples
from tests.fuzz import mutating

HOSTS = tuple(DIALECTS)
WORDS = mutating.words_of(hooks)
_BLOCK = "<alaya-memory>\n- A rule\n</alaya-memory>"
_ANSWER = {"block": _BLOCK, "summary": "So far.", "tasks": [1], "rules": [{"text": "Use tabs"}]}
_TAKEN = {"problems": [], "locks": [], "import_id": None, "by_role": {}, "masked": []}
_PATHS = ("cwd", "root", "path")


def tool(event: str, tool: str, result=None, **arguments):
    used = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "t1"}
    return {"hook_event_name": event, **used, "tool_response": result}


_EVENTS = (
    {"hook_event_name": "SessionStart", "source": "compact"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "From now on, always use tabs."},
    {"hook_event_name": "SubagentStart", "agent_id": "a1", "agent_type": "Explore"},
    {"hook_event_name": "Stop", "last_assistant_message": "It is done."},
    {"hook_event_name": "AfterAgent", "prompt_response": samples.ANSWERED},
    {"hook_event_name": "PreCompress", "trigger": "auto"},
    {"hook_event_name": "SessionEnd"},
    {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "Exit code 1"},
    {"hook_event_name": "postToolUse", "workspace_roots": ["src"], "tool_input": '{"cmd": "ls"}'},
    {"agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": "Why is it slow?"}},
    {"hookName": "PostToolUse", "postToolUse": {"toolName": "read_file", "parameters": {}}},
    tool("PreToolUse", "Grep", pattern=r"def parse_invoice\("),
    tool("PreToolUse", "Bash", command=["bash", "-lc", "rg -t py 'invoice total' src"]),
    tool("PreToolUse", "Bash", command="gh issue create --title 'Totals are wrong'"),
    tool("PreToolUse", "apply_patch", command="*** Update File: src/shop.py\n"),
    tool("BeforeTool", "invoke_agent", prompt="Find the totals", agent_type="general"),
    tool("PostToolUse", "Write", {"success": True}, file_path="projects/p/memory/a.md"),
    tool("PostToolUse", "Bash", {"stdout": "[main 1234567] Fix it"}, command="git commit -m x"),
)


def seeds() -> list[bytes]:
    usual = {"session_id": "s1", "cwd": ".", "transcript_path": "session.jsonl"}
    return [
        bytes([HOSTS.index(host), 0]) + json.dumps(usual | event).encode()
        for event in _EVENTS
        for host in ("claude-code", "gemini-cli")
    ]


def _leaves(value, is_path: bool = False) -> bool:
    """Whether it names a place outside the test's folder."""
    if isinstance(value, dict):
        return any(
            _leaves(one, any(part in key.lower() for part in _PATHS)) for key, one in value.items()
        )
    if isinstance(value, list):
        return any(_leaves(one, is_path) for one in value)
    return is_path and isinstance(value, str) and (value.startswith("/") or ".." in value)


def check(data: bytes, folder: Path) -> None:
    (host, way), payload = data[:2].ljust(2, b"\0"), data[2:]
    with suppress(ValueError, RecursionError):
        if _leaves(json.loads(payload.decode(json.detect_encoding(payload), "replace"))):
            return
    if not (folder / "session.jsonl").exists():
        samples.save(folder / "session.jsonl", samples.FILES["gemini-cli"][1])
        samples.save(folder / "projects/p/memory/a.md", samples.FILES["claude-memory"][1])
    settings = {"HOME": folder / "home", "CACHE": folder / "cache", "MIRROR_MEMORY": 1}
    settings |= {"WORKSPACE_ID": "w"} if way & 2 else {}
    environ = [f"ALAYA_{name}={value}" for name, value in settings.items()]
    environ += [f"HOME={folder}", f"CLAUDE_CONFIG_DIR={folder}"]
    fields = (HOSTS[host % len(HOSTS)], folder, "1772443800", "0", *environ)
    head = b"\0".join((hook.FORMAT, *map(os.fsencode, fields)))
    faults = []
    shutil.rmtree(folder / "home/spool", ignore_errors=True)

    def call(_, operation, body):
        if way & 1:
            raise Unavailable("It is down.", hint="Start it.")
        operations.find(operation).request.model_validate(inbound.clean(body))
        return _ANSWER

    def take(operation, body=None):
        request = operations.find(operation).request.model_validate(inbound.clean(body or {}))
        for given, model in (("turns", Turn), ("memories", Note)):
            [model(**one) for one in getattr(request, given, ())]
        return _TAKEN

    gateway = SimpleNamespace(call=take, workspace="w")
    with (
        patch.object(agents, "client", lambda *_, **__: gateway),
        patch.object(following, "catch_up"),
        patch.object(Hearing, "_call", call),
        patch.object(trouble, "note", lambda _, error: faults.append(error)),
    ):
        output, heard = serving.answer(b"%d\n%b%b" % (len(head), head, payload))
        if heard and heard.is_heavy:
            heard.save()
        if heard:
            assert len(spool.waiting(heard.settings)) == len(heard.chores)
            chores.work(heard.settings)

    for fault in faults:
        if not isinstance(fault, Unavailable):
            raise fault
    assert output == b"" or isinstance(json.loads(output, parse_constant=_not_json), dict)


def _not_json(constant: str):
    raise AssertionError(f"No host can parse {constant}.")
