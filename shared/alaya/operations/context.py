"""The operation that puts memory in front of a model that did not ask for it."""

from pydantic import Field

from alaya import limits
from alaya.operations.recall import LeftOut
from alaya.operations.shapes import Id, Label, Operation, Reply, Request


class Context(Request):
    """Get the locked rules and the few memories that bear on a prompt, as a block of text. It is
    empty when nothing fits."""

    prompt: str = Field(
        max_length=limits.TURN_BYTES,
        description="What the user typed. On the command line, `-` reads stdin.",
    )
    session: Label | None = Field(
        None, description="Names the conversation, so that it is not told a thing twice."
    )
    max_memories: int = Field(5, ge=0, le=100, description="The most memories beyond the locks.")
    max_chars: int = Field(1500, ge=1, le=800_000, description="The characters beyond the locks.")
    max_tokens: int = Field(1500, ge=1, le=200_000, description="The tokens beyond the locks.")
    why_not: Id | None = Field(None, description="Say why this memory was left out.")


class Injected(Reply):
    block: str
    object_ids: list[str] = Field(description="In the block's order: locks, then best first.")
    delivery_id: str
    token_estimate: int
    warnings: list[str]
    empty_reason: str | None = Field(description="Why the block is empty, when it is.")
    left_out: LeftOut | None = None


CONTEXT = Operation(
    "context",
    Context,
    Injected,
    "recall",
    positional=("prompt",),
    example='"add a retry to the payment client" --session monday',
)
