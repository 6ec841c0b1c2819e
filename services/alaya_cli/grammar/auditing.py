"""Checking the log, and exporting it."""

from alaya_cli.grammar import Verb, flag

VERBS = (
    Verb(
        ("audit", "verify"),
        "Check the whole log's seals, order, signatures and texts, and print its head. Keep the "
        "head elsewhere: only that shows a log that was rewritten or cut short. For admins.",
        "auditing:verify",
        (
            ("--against", {"metavar": "HASH", "help": "A head that an earlier check printed."}),
            ("--file", {"metavar": "FILE", "help": "Check an export, with no server. - reads it."}),
            flag("--direct", "Read NATS itself, for when Alaya does not start. Writes nothing."),
        ),
        '--against "$(cat head.txt)"',
    ),
    Verb(
        ("audit", "export"),
        "Write the whole log as JSON Lines that can be checked offline. It holds every workspace's "
        "ids, names and decisions, and no words. For admins.",
        "auditing:export",
        (("file", {"nargs": "?", "metavar": "FILE", "help": "A new file. By default, stdout."}),),
        "audit.jsonl",
    ),
)
