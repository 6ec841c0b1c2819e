"""What the user must still do or know, once hosts are attached."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from alaya_cli.hosts import entries
from alaya_cli.hosts.entries import Choices
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import Host


def after_attaching(hosts: Sequence[Host], machine: Machine, choices: Choices) -> list[str]:
    notes = [f"{host.title}: {note}" for host in hosts for note in _for(host, machine, choices)]
    if hosts and choices.project and not choices.portable:
        notes.append(
            "These files hold this machine's paths. For files to commit, attach with --portable."
        )
    if hosts and choices.portable:
        notes.append("Everyone who uses these files needs `alaya` and `alaya-hook` on PATH.")
    if hosts and "ALAYA_TOKEN" in entries.forwarded(machine, choices):
        notes.append("ALAYA_TOKEN is set: a host that inherits it acts with that token's rights.")
    if choices.workspace and choices.hooks and any(host.hooks for host in hosts):
        notes.append(
            "--workspace holds for the tools. Hooks take theirs from the project's folder."
        )
    return notes


def _for(host: Host, machine: Machine, choices: Choices) -> Iterator[str]:
    files = (host.project if choices.project else None) or host.user
    yield f"Restart it, then try {host.invoked}." if files.skills else "Restart it."
    if choices.hooks and host.after_hooks:
        yield host.after_hooks
    if choices.project and host.after_project:
        yield host.after_project
    if not files.server:
        yield f"It lists servers only for the user: for the tools, run `alaya attach {host.name}`."
    elif not (host.starts_in_project or choices.project or choices.workspace):
        way = "--project" if host.folder_variable else "--workspace NAME (see `alaya status`)"
        yield f"It may start the server outside your project. To pin the workspace, add {way}."
    if choices.instructions and not files.rules:
        yield "It has no rules file here, so no instructions were written."
    names = entries.forwarded(machine, choices)
    if names and files.server and not (host.reference or host.forward_key):
        yield f"It cannot pass on {', '.join(names)}. Use config.toml, with `file:` for a secret."


def on_files_left_alone(paths: Sequence[Path]) -> list[str]:
    return [f"{path} is yours, or you have edited it, so it was left as it is." for path in paths]
