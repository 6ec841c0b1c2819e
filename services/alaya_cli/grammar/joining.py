"""Joining a team, and keys."""

from typing import get_args

from alaya.vocabulary import Role, Sensitivity
from alaya_cli.grammar import Argument, Verb, flag

_PERSON: Argument = (
    "person",
    {"metavar": "PERSON", "help": "Their name, which signs the log and cannot be erased."},
)
_LINK: tuple[Argument, ...] = (
    ("--within", {"metavar": "TIME", "help": "How long the link works; 3d by default."}),
    ("--url", {"help": "The gateway's address as they reach it, if not as you do."}),
    flag("--again", "They are here already, and need another sign-in."),
)
VERBS = (
    Verb(
        ("admin", "create"),
        "Make an admin under their own name. It prints the command that signs them in.",
        "joining:admin",
        (_PERSON, *_LINK),
        '"$USER"',
    ),
    Verb(
        ("invite",),
        "Make a link that lets one person in, once.",
        "joining:invite",
        (
            _PERSON,
            ("--role", {"choices": get_args(Role), "help": "`reviewer` by default."}),
            ("--only", {"metavar": "WORKSPACE", "help": "The one workspace that they may use."}),
            ("--expires", {"metavar": "TIME", "help": "When their token ends, such as 90d."}),
            flag("--read-only", "They may recall and list, and change nothing."),
            (
                "--sensitivity",
                {"choices": get_args(Sensitivity), "help": "The highest they may read or write."},
            ),
            *_LINK,
        ),
        "PERSON --only github.com/acme/api",
    ),
    Verb(
        ("login",),
        "Join a team's server. Commands, agents and hooks use it from then on.",
        "joining:login",
        (
            (
                "url",
                {
                    "metavar": "URL",
                    "help": "An invitation, or a gateway's address: the token is then asked for, "
                    "or read from standard input.",
                },
            ),
        ),
        "https://alaya.example.com",
    ),
    Verb(
        ("logout",),
        "Leave the team's server, and revoke the tokens that were made for this machine.",
        "joining:logout",
        (flag("--local", "Only forget them here, as when the server is gone."),),
    ),
    Verb(("whoami",), "Say who you are to Alaya, and what limits your token.", "joining:whoami"),
    Verb(
        ("key", "create"),
        "Make a key that signs your writes from now on. If this home has one, that is used.",
        "keys:create",
    ),
    Verb(("key", "show"), "Print your public key, and those that you have pinned.", "keys:show"),
    Verb(
        ("key", "export"),
        "Write your private key to a file, under a passphrase or ALAYA_KEY_PASSPHRASE.",
        "keys:export",
        (("file", {"metavar": "FILE"}),),
        "alaya-key.pem",
    ),
    Verb(
        ("key", "import"),
        "Sign with a key that was exported on another machine.",
        "keys:import_",
        (("file", {"metavar": "FILE", "help": "Or - for standard input."}),),
        "alaya-key.pem",
    ),
    Verb(
        ("key", "revoke"),
        "Stop a key signing. What it has signed can still be checked.",
        "keys:revoke",
        (("--for", {"dest": "person", "metavar": "PERSON", "help": "Yours by default."}),),
    ),
    Verb(
        ("key", "pin"),
        "Trust a public key as a teammate's. Get it from them, and not from the server.",
        "keys:pin",
        (
            ("person", {"metavar": "PERSON"}),
            ("key", {"metavar": "KEY", "help": "What their `alaya key show` prints."}),
            flag("--remove", "Stop trusting it."),
        ),
    ),
    Verb(
        ("key", "verify"),
        "Check who wrote this workspace's entries, against the keys that you trust.",
        "keys:verify",
        (
            ("--key", {"action": "append", "metavar": "PERSON=KEY", "help": "Trust this too."}),
            ("--since", {"metavar": "TIME", "help": "Only findings since then, or 7d back."}),
            flag("--strict", "Also fail on what is only the server's word."),
        ),
        "--since 7d",
    ),
)
