"""Working through the review queue."""

from typing import get_args

from alaya.vocabulary import ItemKind
from alaya_cli.grammar import Argument, Verb, flag

_KINDS = get_args(ItemKind)
_WHICH: tuple[Argument, ...] = (
    ("ids", {"nargs": "*", "metavar": "ID", "help": "An id from the review queue."}),
    ("--reason", {"help": "Why, for the record."}),
    flag("--all", "All that is due, less disputes and erasures unless --kind names them."),
    (
        "--kind",
        {
            "choices": _KINDS,
            "metavar": "KIND",
            "help": f"With --all, only this kind. One of: {', '.join(_KINDS)}.",
        },
    ),
    (
        "--from",
        {
            "dest": "author",
            "metavar": "NAME",
            "help": "With --all, only what this token or person asked for.",
        },
    ),
    flag("--yes", "Do not ask before --all."),
)
VERBS = (
    Verb(
        ("review", "accept"),
        "Accept drafts or proposed changes. Of a dispute, it keeps the later memory.",
        "reviewing:accept",
        _WHICH,
        "3fa85f64 9b1deb4d",
    ),
    Verb(
        ("review", "reject"),
        "Reject drafts or proposed changes. Of a dispute, it lets both memories stand.",
        "reviewing:reject",
        _WHICH,
        '--all --from ci-bot --reason "Only true on staging"',
    ),
)
