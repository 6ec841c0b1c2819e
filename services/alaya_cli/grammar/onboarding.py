"""Starting from what a repository already says."""

from alaya_cli.grammar import Verb, flag

VERBS = (
    Verb(
        ("onboard",),
        "Propose a few dozen drafts from a repository. It reads rule files, guides, decision "
        "records, manifests, CI and recent commits, and keeps the docs as evidence. It changes no "
        "file, and `alaya undo` takes it back.",
        "onboarding:run",
        (
            (
                "path",
                {"metavar": "PATH", "nargs": "?", "default": ".", "help": "This folder, if none."},
            ),
            flag("--dry-run", "List the drafts, and store nothing."),
        ),
        ". --dry-run",
    ),
)
