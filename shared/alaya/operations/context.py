"""The operations that put memory in front of a model that did not ask for it."""

from datetime import datetime

from pydantic import Field

from alaya import limits
from alaya.operations.recall import Correction, Here, LeftOut, Walking
from alaya.operations.shapes import Id, Label, Operation, Reply, RepoPath, Request


class Context(Request):
    """Get the locks and the few memories that bear on a prompt, as text. Hooks call it; to
    search, use soul_recall."""

    prompt: str = Field(
        max_length=limits.TURN_BYTES,
        description="What the user typed. On the command line, `-` reads stdin.",
    )
    session: Label | None = Field(None, description="A name, so that it is told nothing twice.")
    path: Here = ""
    walk: Walking = None
    max_memories: int = Field(5, ge=0, le=100, description="The most memories beyond the locks.")
    max_chars: int = Field(1500, ge=1, le=800_000, description="The characters beyond the locks.")
    max_tokens: int = Field(1500, ge=1, le=200_000, description="The tokens beyond the locks.")
    locks_once: bool = Field(False, description="Do not give a lock again, even where it bears.")
    afresh: bool = Field(False, description="The session has lost what it was given so far.")
    why_not: Id | None = Field(None, description="Say why this memory was left out.")


class Injected(Reply):
    block: str
    object_ids: list[str] = Field(description="In the block's order: locks, then best first.")
    delivery_id: str
    token_estimate: int
    warnings: list[str]
    empty_reason: str | None = Field(description="Why the block is empty, when it is.")
    left_out: LeftOut | None = None
    corrections: list[Correction] = Field([], description="They lead the block.")
    locks_version: str = Field("", description="It changes when `hook.locks` would.")


class Briefing(Request):
    """Get what a session starts with: all locks, the best-supported memories, and what changed."""

    session: Label
    path: Here = ""
    walk: Walking = None
    afresh: bool = Field(False, description="The session was compacted, and has lost the rest.")
    max_memories: int = Field(5, ge=0, le=100, description="The most memories beyond the locks.")
    max_chars: int = Field(1500, ge=1, le=800_000, description="The characters beyond the locks.")


class Duplicates(Request):
    """Get the memories and the earlier issues that an issue with this title would repeat."""

    title: Label


class Editing(Request):
    """Get the hazards and rules of the files that an agent is about to change."""

    paths: list[RepoPath] = Field(min_length=1, max_length=100)
    session: Label | None = None
    max_memories: int = Field(5, ge=1, le=100, description="The most memories to give.")
    max_chars: int = Field(1500, ge=1, le=800_000, description="The characters for them all.")


class ListLocks(Request):
    """Get every lock, for the copy that hooks fall back on. It is not a delivery."""


class Lock(Reply):
    object_id: str
    text: str
    caveat: str = Field("", description="Where it holds, and where it is overridden.")
    valid_until: datetime | None = None


class Locks(Reply):
    locks: list[Lock]
    version: str


CONTEXT = Operation(
    "context",
    Context,
    Injected,
    "recall",
    effect="reads",
    positional=("prompt",),
    unlisted=("walk",),
    example='"add a retry to the payment client" --session monday',
)
BRIEFING = Operation(
    "hook.briefing",
    Briefing,
    Injected,
    "recall",
    tool=False,
    effect="reads",
    positional=("session",),
)
DUPLICATES = Operation(
    "hook.duplicates",
    Duplicates,
    Injected,
    "recall",
    tool=False,
    effect="reads",
    positional=("title",),
)
EDITING = Operation(
    "hook.editing",
    Editing,
    Injected,
    "recall",
    tool=False,
    effect="reads",
    flags={"paths": "--path"},
)
LOCKS = Operation("hook.locks", ListLocks, Locks, "recall", tool=False, effect="reads")
