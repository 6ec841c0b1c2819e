"""Forgetting, with a look first."""

from alaya_cli.grammar import Argument, Verb, flag


def _field(name: str, metavar: str, help: str) -> Argument:
    return f"--{name}", {"dest": f"in_{name}", "metavar": metavar, "help": help}


def _switch(name: str, help: str) -> Argument:
    return f"--{name}", {"dest": f"in_{name}", "action": "store_const", "const": True, "help": help}


VERBS = (
    Verb(
        ("forget",),
        "Destroy words for good, with the turns, versions and copies that repeat them. At a "
        "terminal it shows what will go, and asks. To keep the history, use retract.",
        "forgetting:forget",
        (
            ("in_object_id", {"nargs": "?", "metavar": "ID", "help": "A memory or a turn."}),
            _field(
                "phrase", "TEXT", "Whatever holds these words, in any letter case. - reads them."
            ),
            _field("session", "ID", "A session of yours, as `alaya continuity list` names it."),
            _field("person", "NAME", "All that they and their agents wrote in this workspace."),
            _switch("everything", "The whole workspace. For admins."),
            _switch("everyone", "With --phrase, also where only others can see it. For admins."),
            _field("reason", "REASON", "Why. It is kept, unless it repeats the words."),
            flag("--dry-run", "Show what would go, and change nothing."),
            flag("--yes", "Do not ask. Away from a terminal, all but an ID need this."),
            flag("--wait", "Return once it has left the disk, with the receipt."),
        ),
        '--phrase "door code" --wait',
    ),
)
