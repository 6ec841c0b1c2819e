"""`alaya hosts`, `attach`, `detach` and `package`. None of them needs Alaya to be running."""

import shlex
from pathlib import Path

from alaya.errors import Invalid, NotFound, Refused
from alaya_cli import terminal
from alaya_cli.client import Json
from alaya_cli.home import reinstate
from alaya_cli.hosts import advice, answers, dialogue, files, packages, survey
from alaya_cli.hosts.answers import Answers
from alaya_cli.hosts.entries import Choices
from alaya_cli.hosts.machine import Machine, named
from alaya_cli.hosts.plans import Plan
from alaya_cli.hosts.table import HOSTS, Host
from alaya_cli.invocation import Invocation

_MIRROR = "Also mirror Claude Code's own memory files into Alaya, as it writes them?"


def hosts(run: Invocation) -> None:
    machine = Machine()
    attached = survey.attached(run.home, machine)
    rows = [
        {
            "name": host.name,
            "title": host.title,
            "found": machine.has(host),
            "attached": [one.as_json() for one in attached if one.host == host.name],
        }
        for host in HOSTS.values()
    ]

    def describe(_: Json) -> None:
        lines = []
        for host in HOSTS.values():
            places = [
                ("yes" if one.hooks else "no" if host.hooks else "none", one.where)
                for one in attached
                if one.host == host.name
            ]
            found = "yes" if machine.has(host) else "no"
            lines += [(host.name, found, *place) for place in places or [("-", "no")]]
        terminal.table(("Host", "Found", "Hooks", "Attached"), lines)
        for one in attached:
            if one.problems:
                terminal.note(f"{one.host}: {' '.join(one.problems)} {one.fix}", "yellow")
        if not attached:
            terminal.note("Attach one with `alaya attach HOST`, or all that are found with --all.")

    run.reply({"hosts": rows}, describe)


def attach(run: Invocation) -> None:
    asked = answers.given(run.args)
    if not asked.hosts:
        raise _unnamed(run, Machine())
    reply = set_up(run, asked, must_find=True)
    titles = _titles(reply["hosts"])
    done, nothing = f"Attached {titles}.", f"Already attached: {titles}. No file was changed."
    run.reply(reply, lambda _: dialogue.describe(run, reply, done, nothing))


def set_up(run: Invocation, asked: Answers, *, must_find: bool = False) -> Json:
    """Settings and hosts together, so that either all are written or none."""
    machine, settings = Machine(), dict(asked.settings)
    project = _project(machine, asked)
    if asked.hosts == "all":
        chosen = [
            one for one in HOSTS.values() if machine.has(one) and (one.project or not project)
        ]
    else:
        chosen = _in_scope(named(asked.hosts or ()), project)
    if must_find and not chosen:
        raise NotFound(
            "No host was found on this machine.",
            hint=f"Name one, and it is attached all the same: {', '.join(HOSTS)}.",
        )
    saved = answers.saved(run.home.path)
    can_mirror = HOSTS["claude-code"] in chosen and asked.hooks
    if can_mirror and "mirror_memory" not in saved | settings and dialogue.may_ask(run):
        settings["mirror_memory"] = dialogue.agrees(_MIRROR, default=False)
    choices = Choices(
        project=project,
        hooks=asked.hooks,
        instructions=asked.instructions,
        portable=asked.portable,
        replace=run.args.replace,
        workspace=getattr(run.args, "workspace", None),
        secret_variables=answers.secret_variables(saved | settings, machine.environ),
    )

    def make() -> Plan:
        plan = Plan(run.home, machine)
        if settings:
            plan.configure(settings)
        for host in chosen:
            plan.attach(host, choices)
        return plan

    reply = dialogue.carry_out(run, make, settings)
    if not run.args.dry_run:
        reinstate(run.settings)
    if reply["changes"]:
        reply["notes"] += advice.after_attaching(chosen, machine, choices)
    return {"hosts": [host.name for host in chosen], "scope": asked.scope, **reply}


def detach(run: Invocation) -> None:
    asked, machine = answers.given(run.args), Machine()
    if not asked.hosts:
        raise _unnamed(run, machine)
    project, attached = _project(machine, asked), survey.attached(run.home, machine)
    if asked.hosts == "all":
        here = [one.attachment for one in attached if one.attachment.project == project]
        chosen = named(one.host for one in here)
    else:
        here, chosen = [], _in_scope(named(asked.hosts), project)
    leaving = [*here, *filter(None, (survey.at(host, machine, project) for host in chosen))]

    def make() -> Plan:
        plan = Plan(run.home, machine)
        plan.detach(leaving)
        return plan

    names, keys = [host.name for host in chosen], {one.key for one in leaving}
    reply = {"hosts": names, "scope": asked.scope, **dialogue.carry_out(run, make)}
    for one in attached:
        if one.attachment.key not in keys and (one.host in names or asked.hosts == "all"):
            how = "--project, in that folder" if one.attachment.project else "--user"
            place = one.attachment.key[1]
            reply["notes"].append(f"{one.host} is still attached in {place}: detach with {how}.")
    done, nothing = f"Detached {_titles(names)}.", "Nothing was attached here."
    run.reply(reply, lambda _: dialogue.describe(run, reply, done, nothing))


def package(run: Invocation) -> None:
    folder, made = files.real(run.args.folder.expanduser()), packages.files(run.args.host)
    manifest = folder / next(iter(made))
    try:
        changes = [
            files.Change(folder / name, files.read(folder / name), text.encode())
            for name, text in made.items()
        ]
        files.check_writable(manifest)
    except ValueError as error:
        raise Refused(f"{folder} cannot be used: {error}.", hint="Name a new folder.") from None
    if b'"name": "alaya"' not in (changes[0].before or b""):
        for change in changes:
            if change.before not in (None, change.after):
                raise Refused(f"{change.path} would be overwritten.", hint="Name a new folder.")
    files.commit([change for change in changes if change.before != change.after])
    command = packages.INSTALL[run.args.host] % shlex.quote(str(folder))
    reply = {"folder": str(folder), "files": list(made), "install": command}
    said = f"Wrote {terminal.count(len(made), 'file')}. To install them:\n  {command}"
    run.reply(reply, lambda _: print(terminal.safe(said)))


def _project(machine: Machine, asked: Answers) -> Path | None:
    project = machine.project(Path.cwd()) if asked.scope == "project" else None
    if asked.scope == "project" and not project:
        raise Invalid(
            "This is your home folder, where a project's settings would be your own.",
            hint="Run it in a project, or leave out --project.",
        )
    return project


def _in_scope(chosen: list[Host], project: Path | None) -> list[Host]:
    for host in chosen:
        if project and not host.project:
            raise Invalid(f"{host.title} has no settings for a project.", hint="Use --user.")
    return chosen


def _unnamed(run: Invocation, machine: Machine) -> Invalid:
    found = [host.name for host in HOSTS.values() if machine.has(host)]
    return Invalid(
        f"Name the hosts to {run.args.verb}, or give --all.",
        hint=f"{'Found here' if found else 'The hosts are'}: {', '.join(found or HOSTS)}.",
    )


def _titles(names: list[str]) -> str:
    return ", ".join(HOSTS[name].title for name in names)
