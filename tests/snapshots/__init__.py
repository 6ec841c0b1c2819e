"""What Alaya has promised its callers, and whether it still keeps that.

A snapshot maps each place, such as an operation's input or a verb, to its members, and each member
to a set of facts about it. `released.txt` has a line for each place.
"""

from pathlib import Path
from urllib.parse import quote, unquote

Snapshot = dict[str, dict[str, set[str]]]
FILE = Path(__file__).with_name("released.txt")
_HEAD = """\
# What callers may rely on. `make snapshot` adds to it; `git diff --word-diff` shows how.
# `in`, `verb` and `call` are what is accepted, `out` what is promised, and `has` what exists.
# `!` is required, and 'x is that very value.
"""
_PLAIN = "!\"#$&'()*+/:;<>?@[\\]^`{}~"


def written(snapshot: Snapshot) -> str:
    def member(name: str, facts: set[str]) -> str:
        listed = "|".join(quote(fact, _PLAIN) for fact in sorted(facts))
        return quote(name, _PLAIN) + f"={listed}" * bool(facts)

    lines = (
        " ".join([f"{place} ->", *(member(*one) for one in sorted(members.items()))])
        for place, members in sorted(snapshot.items())
    )
    return _HEAD + "\n".join(lines) + "\n"


def read(text: str) -> Snapshot:
    snapshot: Snapshot = {}
    for line in text.splitlines():
        if line and not line.startswith("#"):
            place, _, members = line.partition(" ->")
            snapshot[place] = {
                unquote(name): {unquote(fact) for fact in facts.split("|") if fact}
                for name, _, facts in (one.partition("=") for one in members.split())
            }
    return snapshot
