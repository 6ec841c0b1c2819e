"""The parts of an attachment: where each lies, and what adding or removing it does to a text."""

from pathlib import Path

from alaya_cli.hosts import commands, entries, marks, merging
from alaya_cli.hosts.entries import Choices
from alaya_cli.hosts.ledger import Part
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import Host

WHOLE = ("script", "skill")  # Files that are ours from end to end, or not ours at all.


def of(host: Host, machine: Machine, project: Path | None) -> list[Part]:
    """Every part that could be there. Of rules files, that is each one that exists."""
    files, found = host.project if project else host.user, []
    if files is None:
        return []
    if files.server:
        found.append(Part("server", machine.path(files.server, project)))
    if files.hooks and host.hooks:
        path, suffix = machine.path(files.hooks, project), ".ps1" if machine.is_windows else ""
        scripts = [Part("script", path / f"{event}{suffix}") for event in host.hooks.events]
        found += scripts if host.hooks.layout == "scripts" else [Part("hooks", path)]
    if files.skills:
        folder = machine.path(files.skills, project)
        found += [Part("skill", folder / name) for name in commands.files(host.commands)]
    rules = [machine.path(name, project) for name in files.rules]
    existing = dict.fromkeys(path for path in rules if path.is_file())
    return found + [Part("rules", path) for path in existing or rules[-1:]]


def added(
    host: Host, part: Part, text: str, original: str, machine: Machine, choices: Choices
) -> str:
    command = entries.hook_command(host, machine, choices)
    match part.kind:
        case "server":
            entry = entries.server(host, machine, choices)
            return merging.add_server(host, text, entry, replace=choices.replace)
        case "hooks":
            assert host.hooks
            return merging.add_hooks(host, host.hooks, text, command, original)
        case "rules":
            return marks.add_block(text, commands.INSTRUCTIONS)
        case "script":
            lines = [f"$input | {command}"] if machine.is_windows else ["#!/bin/sh", command]
            return marks.stamped("\n".join([*lines, ""]), "# %s")
        case "skill":
            made = commands.files(host.commands)["/".join(part.path.parts[-2:])]
            return marks.stamped(f"{made}\n", "# %s" if host.commands == "toml" else "<!-- %s -->")


def removed(host: Host, part: Part, text: str, original: str) -> str:
    match part.kind:
        case "server":
            return merging.remove_server(host, text, original)
        case "hooks":
            return merging.remove_hooks(host, text, original)
        case "rules":
            return marks.remove_block(text)
        case "script" | "skill":
            return "" if marks.is_untouched(text) else text


def hook_commands(host: Host, part: Part, text: str) -> list[str]:
    if part.kind == "script":
        lines = (line.removeprefix("$input | ") for line in text.splitlines())
        return [line for line in lines if entries.hook_programs(line)]
    return merging.hooks_in(host, text) if part.kind == "hooks" else []
