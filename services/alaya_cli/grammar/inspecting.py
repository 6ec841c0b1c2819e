"""Opening the Inspector."""

from alaya_cli.grammar import Verb, flag

VERBS = (
    Verb(
        ("inspect",),
        "Get a link that signs a browser in to the Inspector. It works once, for ten minutes.",
        "inspecting:run",
        (flag("--open", "Open it in your browser."),),
        "--open",
    ),
)
