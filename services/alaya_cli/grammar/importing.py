"""Bringing files in."""

from alaya_cli.grammar import Verb

VERBS = (
    Verb(
        ("import",),
        "Store a conversation as evidence. Importing a file twice stores it once.",
        "importing:run",
        (("path", {"metavar": "PATH", "help": "JSON Lines of id, session, speaker and text."}),),
        "chat.jsonl",
    ),
)
