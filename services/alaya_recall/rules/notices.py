"""What a session is told of a memory that it was given. The withdrawn words are never repeated,
because they may be what misled it."""

from alaya import ids
from alaya.vocabulary import Notice

FINAL: tuple[Notice, ...] = ("retracted", "superseded", "rejected")

_DROP = "Do not rely on it."
_SAYS: dict[Notice, str] = {
    "retracted": f"was retracted as wrong. {_DROP}",
    "superseded": "was superseded{by}. " + _DROP,
    "rejected": f"was rejected in review. {_DROP}",
    "forgotten": "was erased. Do not rely on it, or repeat it.",
    "quarantined": f"was withdrawn, because the agent that it came from is in quarantine. {_DROP}",
    "unaccepted": f"is no longer accepted, and waits for review. {_DROP}",
    "reworded": "is back in its earlier words. Do not rely on those that you were given.",
    "restored": "is no longer withdrawn.",
}


def fate(kind: Notice, successor: str | None = None) -> str:
    """Completes a sentence about the memory."""
    return _SAYS[kind].format(by=f" by {ids.short(successor)}" if successor else "")


def stands_now(id: str, kind: Notice, successor: str | None) -> str | None:
    """The memory whose words the session should have in its place."""
    return id if kind in ("reworded", "restored") else successor
