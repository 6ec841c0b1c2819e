"""A Claude Code plugin and a Gemini CLI extension, made of what `attach --portable` writes."""

import json
from collections.abc import Callable
from typing import Any

from alaya import __version__
from alaya_cli.hosts import commands, entries, merging
from alaya_cli.hosts.entries import NAME, Choices
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import HOSTS, Host

_MACHINE = Machine({}, "linux")  # A package is the same wherever it is made.
_PORTABLE = Choices(portable=True)
_ABOUT = "A governed memory shared by a team's coding agents. Needs `alaya` on PATH."
_MANIFEST = {"name": NAME, "version": __version__, "description": _ABOUT}


def _plugin(host: Host) -> dict[str, str]:
    owner = {"name": "Alaya"}
    listed = {"name": NAME, "source": "./", "description": _ABOUT}
    marketplace = {"name": NAME, "description": _ABOUT, "owner": owner, "plugins": [listed]}
    return {
        ".claude-plugin/plugin.json": _json(_MANIFEST | {"author": owner}),
        ".claude-plugin/marketplace.json": _json(marketplace),
        ".mcp.json": _json(_servers(host)),
        **_hooks_and_commands(host, "skills"),
    }


def _extension(host: Host) -> dict[str, str]:
    return {
        "gemini-extension.json": _json(_MANIFEST | _servers(host)),
        "GEMINI.md": commands.INSTRUCTIONS,
        **_hooks_and_commands(host, "commands"),
    }


def _servers(host: Host) -> dict[str, Any]:
    entry = entries.server(host, _MACHINE, _PORTABLE)
    return {host.servers_key: {NAME: entry}}


def _hooks_and_commands(host: Host, folder: str) -> dict[str, str]:
    assert host.hooks
    command = entries.hook_command(host, _MACHINE, _PORTABLE)
    made = commands.files(host.commands, packaged=True)
    return {
        "hooks/hooks.json": merging.add_hooks(host, host.hooks, "", command),
        **{f"{folder}/{path}": text for path, text in made.items()},
    }


def _json(value: Any) -> str:
    return json.dumps(value, indent=2) + "\n"


_MAKERS: dict[str, Callable[[Host], dict[str, str]]] = {
    "claude-code": _plugin,
    "gemini-cli": _extension,
}
INSTALL = {
    "claude-code": "claude plugin marketplace add %s && claude plugin install alaya@alaya",
    "gemini-cli": "gemini extensions install %s",
}


def files(host: str) -> dict[str, str]:
    return _MAKERS[host](HOSTS[host])
