"""Bringing files in."""

from alaya_cli.grammar import Verb, flag
from alaya_cli.grammar.exporting import OPENING

FORMATS = (
    *("turns", "claude-code", "codex", "gemini-cli", "chatgpt", "claude-ai", "claude-memory"),
    *("mem0", "mcp-memory", "aelfrice", "document"),
)

VERBS = (
    Verb(
        ("import",),
        "Bring in transcripts, exports, other tools' memories and documents. The format is "
        "detected. Importing a file twice stores it once, and `alaya undo` takes an import back. "
        "An admin can also import a file from `alaya export`, whose history no undo takes back.",
        "importing:run",
        (
            ("paths", {"metavar": "PATH", "nargs": "*", "help": "A file, a zip or a folder."}),
            flag("--history", "This project's Claude Code, Codex and Gemini CLI transcripts."),
            (
                "--format",
                {
                    "choices": (*FORMATS, "workspace"),
                    "metavar": "FORMAT",
                    "help": f"In place of detection: {', '.join(FORMATS)}, workspace.",
                },
            ),
            flag("--dry-run", "Say what would be stored, and store nothing."),
            flag("--no-extract", "Keep turns as evidence, and draw no drafts from them."),
            (
                "--as",
                {
                    "dest": "renames",
                    "action": "append",
                    "metavar": "[OLD=]NEW",
                    "help": "For a workspace: what its exporter, or another, is called here.",
                },
            ),
            flag("--same-people", "For a workspace: its names mean the people so called here."),
            *OPENING,
        ),
        "--history --dry-run",
    ),
)
