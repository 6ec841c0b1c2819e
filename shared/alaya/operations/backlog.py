"""What the gateway asks governance, so that no token piles up work without end."""

from alaya.operations.shapes import Operation, Reply, Request


class Count(Request):
    """Count what this token has left waiting in this workspace."""


class Backlog(Reply):
    signals: int  # That have yet to become drafts, apart from an import's.
    items: int  # In the review queue, or on their way there from an import.


BACKLOG = Operation("backlog", Count, Backlog, "governance", tool=False, effect="reads")
