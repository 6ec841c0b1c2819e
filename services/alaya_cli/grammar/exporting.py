"""Memories as files: exports and backups."""

from alaya_cli.grammar import Argument, Verb, flag

_PASSPHRASE: Argument = (
    "--passphrase",
    {"metavar": "REF", "help": "The file's, as env:NAME, file:PATH or keychain:NAME."},
)
_ENCRYPTING: tuple[Argument, ...] = (
    flag("--encrypt", "Encrypt it, and ask for a passphrase."),
    _PASSPHRASE,
    ("--to", {"action": "append", "metavar": "KEY", "help": "Encrypt it to an age public key."}),
)
OPENING: tuple[Argument, ...] = (
    _PASSPHRASE,
    ("--identity", {"metavar": "FILE", "help": "The age private key that opens the file."}),
)

VERBS = (
    Verb(
        ("export",),
        "Write this workspace to a file, or its live memories as notes for Obsidian. The file has "
        "its whole history, for `alaya import` on another server, and needs an admin. Notes go in "
        "Alaya/WORKSPACE within a folder, which then holds just what this export chose. It removes "
        "only its own notes, and keeps any that you have edited.",
        "exporting:export",
        (
            (
                "target",
                {
                    "nargs": "?",
                    "metavar": "PATH",
                    "help": "A new file, or - for stdout. For notes a vault, or this folder.",
                },
            ),
            (
                "--format",
                {
                    "choices": ("jsonl", "obsidian"),
                    "default": "jsonl",
                    "help": "What to write; jsonl by default. The last six options are for notes.",
                },
            ),
            flag("--everyone", "Also what only other people may see. The log records it."),
            *_ENCRYPTING,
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
    Verb(
        ("backup",),
        "Write everything to one file, while Alaya runs: every workspace's memories and history, "
        "people and tokens. It holds everybody's words, so encrypt it or keep it safe. For admins.",
        "backups:backup",
        (("file", {"metavar": "FILE", "help": "A new file, or - for stdout."}), *_ENCRYPTING),
        "alaya.backup --encrypt",
    ),
    Verb(
        ("restore",),
        "Fill an empty home from a backup. The whole file is checked first. If it is cut short, "
        "run it again.",
        "backups:restore",
        (
            ("file", {"metavar": "FILE", "help": "A backup, or - for stdin."}),
            (
                "--audit",
                {
                    "metavar": "FILE",
                    "help": "A newer `alaya audit export`. Its erasures and revocations hold.",
                },
            ),
            *OPENING,
            flag("--dry-run", "Only check the files. It needs no server."),
            flag("--direct", "Fill ALAYA_NATS_URL and ALAYA_DATABASE_URL, and start no part."),
        ),
        "alaya.backup --audit audit.jsonl",
    ),
)
