"""Verbs that take an operation's own arguments, and do more than call it."""

from alaya_cli.grammar import Argument, flag

# By operation: the handler, and the further flags.
EXTENDED: dict[str, tuple[str, tuple[Argument, ...]]] = {
    "feed": ("history:feed", (flag("--follow", "Go on listing what happens, until Ctrl-C."),)),
    "garden.run": ("gardening:run", ()),
    "revert": (
        "history:revert",
        (
            flag("--dry-run", "Show what would be done, and change nothing."),
            flag("--yes", "Do not ask. Away from a terminal, it is needed."),
        ),
    ),
}
