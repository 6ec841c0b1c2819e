"""Rules in the repository."""

from alaya_cli.grammar import Verb, flag

VERBS = (
    Verb(
        ("rules", "export"),
        "Write each accepted rule to a file in .alaya/rules. It removes the files of retired "
        "rules, and leaves alone every edit that has not been imported and decided.",
        "rulefiles:export",
        (
            (
                "--agents-md",
                {
                    "metavar": "FILE",
                    "nargs": "?",
                    "const": "",
                    "help": "Also refresh a fenced block of rules in AGENTS.md, or in FILE.",
                },
            ),
            flag("--check", "Write nothing, and fail if the files are not up to date."),
            flag("--dry-run", "Say what would be written, and write nothing."),
            flag("--restore", "Write again the files that were deleted by hand."),
        ),
        "--agents-md",
    ),
    Verb(
        ("rules", "import"),
        "Turn the edited, new and deleted files of .alaya/rules into proposals. Each waits for "
        "review, whatever the policy, and is proposed once.",
        "rulefiles:propose",
        (flag("--dry-run", "Say what would be proposed, and propose nothing."),),
        "--dry-run",
    ),
    Verb(("rules", "list"), "List the rules that an export writes.", "rulefiles:show"),
)
