"""Measuring."""

from pathlib import Path

from alaya_cli.grammar import Verb

PARTS = (
    *("quality", "ablations", "speed", "footprint", "scale", "hooks"),
    *("extraction", "conflicts", "contention", "redaction", "erasure", "audit", "history"),
    *("year", "upkeep", "code", "graph", "inspector", "load", "million", "fairness"),
)
VERBS = (
    Verb(
        ("bench",),
        "Measure recall on data sets. It starts an Alaya of its own, and leaves yours alone.",
        "benching:run",
        (
            (
                "paths",
                {
                    "nargs": "*",
                    "type": Path,
                    "metavar": "PATH",
                    "help": "A set, or a folder of sets. Some parts need none.",
                },
            ),
            (
                "--part",
                {
                    "action": "append",
                    "choices": (*PARTS, "all"),
                    "help": "By default, quality.",
                },
            ),
            (
                "--peer",
                {
                    "action": "append",
                    "metavar": "NAME=PYTHON",
                    "help": "aelfrice or mem0, and its own Python.",
                },
            ),
            (
                "--repo",
                {
                    "action": "append",
                    "type": Path,
                    "metavar": "FOLDER",
                    "help": "A project for `code` to read.",
                },
            ),
            (
                "--limit",
                {"type": int, "metavar": "N", "help": "The most conversations of each set."},
            ),
            (
                "--size",
                {
                    "type": int,
                    "default": 100_000,
                    "metavar": "N",
                    "help": "The workspace of `scale`, `erasure`, `upkeep` and `inspector`. "
                    "`hooks` has a tenth of it, and `audit` and `history` that many events and "
                    "ten times as many. `graph` has five times as many edges, and `million` ten "
                    "times as many memories.",
                },
            ),
            (
                "--seconds",
                {"type": float, "default": 600, "metavar": "N", "help": "How long `load` runs."},
            ),
            (
                "--seed",
                {"type": int, "default": 0, "metavar": "N", "help": "Of the story of `year`."},
            ),
            (
                "--answers",
                {"metavar": "URL", "help": "Score answers with this OpenAI-compatible server."},
            ),
            (
                "--answer-model",
                {"metavar": "NAME", "help": "Its key, if any, is ALAYA_ANSWERS_KEY."},
            ),
            ("--out", {"type": Path, "metavar": "FILE", "help": "Also write the figures as JSON."}),
        ),
        "longmemeval_s.json --limit 20",
    ),
)
