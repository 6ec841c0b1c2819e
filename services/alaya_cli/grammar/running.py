"""Running Alaya, and calling it."""

from pathlib import Path

from alaya_cli.grammar import Verb, flag

PARTS = ("gateway", "perception", "governance", "recall", "maintenance", "garden", "hooks")
LOGGED = (*PARTS, "core", "nats", "postgres", "up")
LEVELS = ("debug", "info", "warning", "error", "critical")
VERBS = (
    Verb(
        ("up",),
        "Start Alaya on this machine, or whatever part of it has died.",
        "stack:up",
        (
            ("--port", {"type": int, "help": "The gateway's port on 127.0.0.1."}),
            flag("--foreground", "Stay, start again whatever dies, and stop it all at the end."),
        ),
    ),
    Verb(("down",), "Stop Alaya. Nothing is lost.", "stack:down"),
    Verb(
        ("status",),
        "Show what is running, and what this workspace holds.",
        "stack:status",
        (flag("--wait", "First wait for projections, embeddings and erasures to catch up."),),
    ),
    Verb(
        ("doctor",),
        "Check each part, and name the fix for any that is not well.",
        "doctor:run",
        (
            (
                "--nats-monitor",
                {"metavar": "URL", "help": "Your own NATS's monitoring port, to see if it syncs."},
            ),
        ),
    ),
    Verb(
        ("logs",),
        "Show what Alaya's processes on this machine have logged.",
        "logs:run",
        (
            ("parts", {"nargs": "*", "metavar": "PART", "help": f"Of: {', '.join(LOGGED)}."}),
            (
                "-n",
                {"type": int, "metavar": "N", "help": "The last N lines. 50, or a whole trace."},
            ),
            ("--level", {"choices": LEVELS, "default": "info", "help": "This level and worse."}),
            ("--trace", {"metavar": "ID", "help": "A trace's id, its start, or a traceparent."}),
            flag("--follow", "Go on printing. With --json, one object a line."),
        ),
        "recall postgres --level warning --follow",
    ),
    Verb(("rebuild",), "Drop the projections and replay the log into them.", "stack:rebuild"),
    Verb(
        ("demo",),
        "Walk one rule through the whole loop, in a workspace of its own.",
        "demo:run",
        (
            flag("--week", "Fill a new workspace with an invented team's week, for the Inspector."),
            flag("--open", "Then open the Inspector on it, in your browser."),
        ),
    ),
    Verb(
        ("serve",),
        "Run parts of Alaya in the foreground, against ALAYA_NATS_URL and ALAYA_DATABASE_URL.",
        "serving:serve",
        (
            ("parts", {"nargs": "+", "choices": PARTS}),
            ("--host", {"default": "127.0.0.1", "help": "The gateway's address."}),
            ("--port", {"type": int, "default": 7411, "help": "The gateway's port."}),
            ("--fd", {"type": int, "help": "A listening socket to inherit, in place of a port."}),
            ("--health-file", {"type": Path, "help": "Touched every two seconds while healthy."}),
            flag("--balanced", "The gateway is one of several behind a load balancer."),
        ),
        "recall",
    ),
    Verb(
        ("secrets",),
        "Generate a deployment's credentials and server files, a folder for each part.",
        "serving:secrets",
        (
            ("folder", {"type": Path, "metavar": "FOLDER"}),
            (
                "--nats",
                {"required": True, "metavar": "HOST:PORT", "help": "With commas, a cluster."},
            ),
            ("--routes", {"metavar": "HOST:PORT,…", "help": "Where its nodes reach each other."}),
            ("--postgres", {"required": True, "metavar": "HOST:PORT"}),
        ),
        "/secrets --nats nats:4222 --postgres postgres:5432",
    ),
    Verb(
        ("replicate",),
        "Keep the streams on three nodes of the cluster in ALAYA_NATS_URL, as its operator.",
        "replicating:run",
        (
            (
                "--from",
                {"dest": "source", "metavar": "URL", "help": "First copy them from this NATS."},
            ),
        ),
        "--from old-nats:4222",
    ),
    Verb(
        ("completion",),
        "Print a script that completes verbs and flags.",
        "calling:completion",
        (("shell", {"choices": ("bash", "zsh", "fish", "tcsh")}),),
        "bash > ~/.local/share/bash-completion/completions/alaya",
    ),
)
