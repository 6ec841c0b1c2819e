"""Bringing files in."""

from alaya_cli.grammar import Verb, flag

FORMATS = (
    *("turns", "claude-code", "codex", "gemini-cli", "chatgpt", "claude-ai", "claude-memory"),
    *("mem0", "mcp-memory", "aelfrice", "document"),
)

VERBS = (
    Verb(
        ("import",),
        "Bring in transcripts, exports, other tools' memories and documents. The format is "
        "detected. Importing a file twice stores it once, and `alaya undo` takes an import back.",
        "importing:run",
        (
            ("paths", {"metavar": "PATH", "nargs": "*", "help": "A file, a zip or a folder."}),
            flag("--history", "This project's Claude Code, Codex and Gemini CLI transcripts."),
            (
                "--format",
                {
                    "choices": FORMATS,
                    "metavar": "FORMAT",
                    "help": f"In place of detection: {', '.join(FORMATS)}.",
                },
            ),
            flag("--dry-run", "Say what would be stored, and store nothing."),
            flag("--no-extract", "Keep turns as evidence, and draw no drafts from them."),
        ),
        "--history --dry-run",
    ),
)
