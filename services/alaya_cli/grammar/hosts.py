"""Attaching agents, and installing."""

from pathlib import Path

from alaya_cli.grammar import Argument, Verb, flag
from alaya_cli.hosts.table import HOSTS

_HOSTS: Argument = ("hosts", {"nargs": "*", "metavar": "HOST", "help": f"{', '.join(HOSTS)}."})
_SCOPES = (
    flag("--user", "In your own settings, for every project. The default."),
    flag("--project", "In this project's settings."),
)
_CARE = (
    flag("--yes", "Do not ask."),
    flag("--dry-run", "Print what would change, as a diff, and change nothing."),
)
_ATTACHING = (
    _HOSTS,
    flag("--all", "Every host that is found on this machine."),
    *_SCOPES,
    flag("--instructions", "Also add a block on using Alaya to the host's rules file."),
    flag("--no-hooks", "Tools and commands only. Takes out hooks that were attached before."),
    flag("--portable", "Run `alaya` from PATH, so that a team can commit the files."),
    flag("--mirror-memory", "Consent to mirroring Claude Code's own memory files."),
    flag("--replace", "Take the place of another server called alaya, until it is detached."),
    *_CARE,
)
VERBS = (
    Verb(("hosts",), "List the hosts: which are here, and which are attached.", "attaching:hosts"),
    Verb(
        ("attach",),
        "Give a host Alaya's tools, hooks and commands. Its other settings stay as they are.",
        "attaching:attach",
        _ATTACHING,
        "claude-code codex",
    ),
    Verb(
        ("detach",),
        "Take out of a host what attach put in. Nothing that is remembered is lost.",
        "attaching:detach",
        (_HOSTS, flag("--all", "Every host that is attached."), *_SCOPES, *_CARE),
        "codex --project",
    ),
    Verb(
        ("package",),
        "Write the Claude Code plugin or the Gemini CLI extension.",
        "attaching:package",
        (
            ("host", {"choices": ("claude-code", "gemini-cli")}),
            ("folder", {"type": Path, "metavar": "FOLDER"}),
        ),
        "claude-code ./alaya-plugin",
    ),
    Verb(
        ("install",),
        "Write the settings, attach hosts and start Alaya. It can be run again.",
        "installing:install",
        (
            *_ATTACHING,
            ("--answers", {"metavar": "FILE", "help": "Answers as JSON, or - for standard input."}),
            ("--url", {"help": "A team's gateway, in place of the embedded stack."}),
            ("--token", {"metavar": "REF", "help": "env:NAME, file:PATH or keychain:NAME."}),
            ("--policy", {"help": "solo or team."}),
            ("--embeddings", {"help": "local, off, a model's folder or a server's URL."}),
            (
                "--set",
                {"action": "append", "metavar": "KEY=VALUE", "help": "Any key of config.toml."},
            ),
            flag("--no-start", "Do not start the embedded stack."),
        ),
        "--all --policy team --yes",
    ),
    Verb(
        ("uninstall",),
        "Detach every host and stop Alaya. What is remembered stays, unless you purge it.",
        "installing:uninstall",
        (
            flag("--purge", "Delete the home, with every memory in it."),
            (
                "--archive",
                {"type": Path, "metavar": "FILE", "help": "First write the home there, encrypted."},
            ),
            ("--passphrase", {"metavar": "REF", "help": "env:NAME, file:PATH or keychain:NAME."}),
            *_CARE,
        ),
        "--archive alaya.tar.gz.age --purge",
    ),
    Verb(("update",), "Say how to upgrade this copy of Alaya.", "installing:update"),
)
