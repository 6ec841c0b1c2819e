"""What a host is told to run, and how to know those entries again, whichever copy wrote them."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import Hooks, Host

NAME = "alaya"
PINNED = ("ALAYA_HOME", "ALAYA_CACHE", "ALAYA_URL")
_FORWARDED = ("ALAYA_TOKEN", "ALAYA_WORKSPACE_ID")


@dataclass(frozen=True)
class Choices:
    project: Path | None = None
    hooks: bool = True
    instructions: bool = False
    portable: bool = False
    replace: bool = False
    workspace: str | None = None
    secret_variables: tuple[str, ...] = ()  # Those that `env:NAME` settings point to.


def pinned(machine: Machine, choices: Choices) -> dict[str, str]:
    """Written out, because some hosts start a server with a bare environment."""
    values = {name: value for name in PINNED if (value := machine.environ.get(name))}
    if re.search("[@?]", values.get("ALAYA_URL", "")):  # It may hold a credential.
        del values["ALAYA_URL"]
    for name in values.keys() - {"ALAYA_URL"}:
        values[name] = str(Path(values[name]).expanduser().resolve())
    return {} if choices.portable else values


def forwarded(machine: Machine, choices: Choices) -> list[str]:
    """Named, so that their values stay out of the file."""
    in_use = [name for name in (*PINNED, *_FORWARDED) if machine.environ.get(name)]
    names = dict.fromkeys([*in_use, *choices.secret_variables])
    return [name for name in names if name not in pinned(machine, choices)]


def server(host: Host, machine: Machine, choices: Choices) -> dict[str, Any]:
    command = [NAME] if choices.portable else [machine.python, "-P", "-m", "alaya_cli"]
    command += ["mcp", "stdio", "--host", host.name]
    if choices.workspace:
        command.append(f"--workspace={choices.workspace}")
    elif choices.project and host.folder_variable:
        command += ["--folder", host.folder_variable]
    entry = {"command": command[0], "args": command[1:], **host.server}
    env, names = pinned(machine, choices), forwarded(machine, choices)
    if host.reference:
        env |= {name: host.reference % name for name in names}
    if env:
        entry["env"] = env
    if host.forward_key and names:
        entry[host.forward_key] = names
    return entry


def updated(host: Host, old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Our entry brought up to date, with whatever the user or the host has added to it."""
    entry = {**host.server, **old, "command": new["command"], "args": new["args"]}
    env = {
        name: value
        for name, value in (old["env"] if isinstance(old.get("env"), dict) else {}).items()
        if name not in PINNED
        and not (name in _FORWARDED and value == (host.reference or "%s") % name)
    }
    entry["env"] = new.get("env", {}) | env
    if key := host.forward_key:
        names, wanted = old[key] if isinstance(old.get(key), list) else [], new.get(key, [])
        kept = [name for name in names if name in wanted or name not in (*PINNED, *_FORWARDED)]
        entry[key] = [*kept, *(name for name in wanted if name not in kept)]
    return {
        name: value
        for name, value in entry.items()
        if value or name not in ("env", key) or old.get(name) == value
    }


def is_our_server(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(args := entry.get("args"), list):
        return False
    if args[:3] == ["-P", "-m", "alaya_cli"]:
        return args[3:6] == ["mcp", "stdio", "--host"]
    return entry.get("command") == NAME and args[:3] == ["mcp", "stdio", "--host"]


def hook_command(host: Host, machine: Machine, choices: Choices) -> str:
    """It always succeeds: Python exits with 2 when its script is gone, and 2 blocks a prompt."""
    words = ["alaya-hook"] if choices.portable else [machine.python, "-I", "-S", machine.hook]
    words.append(host.name)
    if home := pinned(machine, choices).get("ALAYA_HOME"):
        words += ["--home", home]
    if not machine.is_windows:
        return f"{shlex.join(words)} || exit 0"
    if host.hooks and host.hooks.windows_shell == "sh":
        return shlex.join(word.replace("\\", "/") for word in words) + " || exit 0"
    # Windows PowerShell has no `||`, and takes curly quotes for straight ones.
    quoted = (
        word if re.fullmatch(r"[\w-]+", word) else "'" + re.sub("(['‘’])", r"\1\1", word) + "'"
        for word in words
    )
    return f"{'' if choices.portable else '& '}{' '.join(quoted)}; exit 0"


def handler(hooks: Hooks, event: str, command: str) -> dict[str, Any]:
    entry = {"command": command, **hooks.handler}
    return entry | ({"timeout": hooks.timeouts[event]} if event in hooks.timeouts else {})


def hook_programs(command: Any) -> list[str]:
    """What one of our hook commands needs in order to run. Nothing, if it is somebody else's."""
    if not isinstance(command, str) or not re.search(r"(\|\||;) exit 0$", command):
        return []
    try:
        words = shlex.split(command.removeprefix("& "))
    except ValueError:
        return []
    if words[0] == "alaya-hook":
        return words[:1]
    is_ours = words[1:3] == ["-I", "-S"] and re.search(r"alaya_cli[/\\]hook\.py$", words[3])
    return [words[0], words[3]] if is_ours else []
