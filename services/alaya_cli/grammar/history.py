"""Verbs that take an operation's own arguments, and do more than call it."""

from pathlib import Path

from alaya_cli.grammar import Argument, flag

# By operation: the handler, and the further flags.
EXTENDED: dict[str, tuple[str, tuple[Argument, ...]]] = {
    "feed": ("history:feed", (flag("--follow", "Go on listing what happens, until Ctrl-C."),)),
    "extract": (
        "extracting:run",
        (flag("--follow", "Only the files that the workspace has, and those that were changed."),),
    ),
    "graph": (
        "drawing:run",
        (
            (
                "--format",
                {
                    "choices": ("mermaid", "dot", "html"),
                    "help": "By default as FILE ends, or mermaid.",
                },
            ),
            (
                "--out",
                {"type": Path, "metavar": "FILE", "help": "Write it there, and do not print it."},
            ),
        ),
    ),
    "garden.run": ("gardening:run", ()),
    "revert": (
        "history:revert",
        (
            flag("--dry-run", "Show what would be done, and change nothing."),
            flag("--yes", "Do not ask. Away from a terminal, it is needed."),
        ),
    ),
}
