"""Memories as files for other programs."""

from alaya_cli.grammar import Verb, flag

VERBS = (
    Verb(
        ("export",),
        "Write the live memories as notes for Obsidian. They go in Alaya/WORKSPACE within FOLDER, "
        "which then holds just what this export chose. It removes only its own notes, and keeps "
        "any that you have edited.",
        "exporting:export",
        (
            (
                "target",
                {"nargs": "?", "metavar": "FOLDER", "help": "A vault. By default, this folder."},
            ),
            ("--format", {"required": True, "choices": ("obsidian",), "help": "What to write."}),
            ("--since", {"metavar": "TIME", "help": "Only what was stated or decided since then."}),
            flag("--recent", 'The same as --since "7 days ago".'),
            (
                "--around",
                {"metavar": "QUERY", "help": "Only its best matches, and what is linked to them."},
            ),
            ("--limit", {"type": int, "metavar": "N", "help": "The most notes; 500 by default."}),
            flag("--private", "Also write your private and sensitive memories."),
            flag("--dry-run", "Say what would be written, and write nothing."),
        ),
        "~/vault --format obsidian --recent",
    ),
)
