"""What is attached, as the hosts' own files have it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from alaya_cli.home import Home
from alaya_cli.hosts import entries, files, ledger, marks, merging, parts
from alaya_cli.hosts.ledger import Attachment
from alaya_cli.hosts.machine import Machine
from alaya_cli.hosts.table import HOSTS, Host


@dataclass
class Attached:
    attachment: Attachment
    server: bool = False
    hooks: bool = False
    commands: bool = False
    instructions: bool = False
    home: Path | None = None  # The Alaya home that its server is told to use, if any.
    problems: list[str] = field(default_factory=list)

    @property
    def host(self) -> str:
        return self.attachment.host

    @property
    def where(self) -> str:
        return str(self.attachment.project or "user")

    @property
    def fix(self) -> str:
        place = f" --project` in {self.where}" if self.attachment.project else "`"
        return f"Run `alaya attach {self.host}{place}."

    def as_json(self) -> dict[str, Any]:
        project = self.attachment.project
        facts = {name: getattr(self, name) for name in ("server", "hooks", "commands")}
        return {
            "scope": "project" if project else "user",
            "path": str(self.attachment.key[1]),
            **facts,
            "instructions": self.instructions,
            "problems": self.problems,
        }


def attached(home: Home, machine: Machine | None = None) -> list[Attached]:
    """For the user, in this folder's project, and wherever else this home has attached.

    An entry whose program is gone, or whose file is broken, has `problems`, and a `fix`.
    """
    machine = machine or Machine()
    known = {one.key: one for one in ledger.read(home).attachments}
    places = dict.fromkeys((None, machine.project(Path.cwd())))
    here = (at(host, machine, project) for host in HOSTS.values() for project in places)
    every = {one.key: one for one in here if one} | known
    return [
        one
        for one in (look(attachment, machine) for attachment in every.values())
        if one.server or one.hooks or (one.problems and one.attachment.key in known)
    ]


def at(host: Host, machine: Machine, project: Path | None) -> Attachment | None:
    """What an attachment here would consist of, if the host has such a place."""
    found = tuple(parts.of(host, machine, project))
    return Attachment(host=host.name, project=project, parts=found) if found else None


def look(attachment: Attachment, machine: Machine) -> Attached:
    host, seen, programs = HOSTS[attachment.host], Attached(attachment), []
    for part in attachment.parts:
        try:
            text = files.decode(files.read(part.path))
            if part.kind == "server" and entries.is_our_server(
                one := merging.server_in(host, text)
            ):
                seen.server = True
                programs.append(str(one.get("command")))
                named = one["env"].get("ALAYA_HOME") if isinstance(one.get("env"), dict) else None
                seen.home = Path(named) if isinstance(named, str) and named[:1] != "$" else None
            for command in parts.hook_commands(host, part, text):
                seen.hooks = True
                programs += entries.hook_programs(command)
            seen.commands |= part.kind == "skill" and marks.is_untouched(text)
            seen.instructions |= part.kind == "rules" and marks.has_block(text)
        except ValueError as error:
            seen.problems.append(f"{part.path}: {error}.")
    for program in dict.fromkeys(programs):
        if Path(program).is_absolute():
            seen.problems += [] if Path(program).exists() else [f"{program} no longer exists."]
        elif not shutil.which(program, path=machine.environ.get("PATH", "")):
            seen.problems.append(f"{program} is not on PATH.")
    seen.problems = list(dict.fromkeys(seen.problems))
    return seen
