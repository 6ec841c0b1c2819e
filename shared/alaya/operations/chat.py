"""Talking with a model that is given what recall finds."""

from typing import Annotated, Any, Literal

from pydantic import Field

from alaya import limits
from alaya.operations.recall import Correction, Here
from alaya.operations.shapes import Id, Name, NotBlank, Operation, Reply, Request, Text
from alaya.vocabulary import Dimension, Sensitivity, Standing

LONGEST_MESSAGE = limits.CHAT_MESSAGE
MOST_TURNS = 100
MOST_CARRIED = 50
NO_MODEL = "Set ALAYA_CHAT_URL and ALAYA_CHAT_MODEL for the server, and restart it."


class Said(Request):
    role: Literal["user", "assistant"]
    text: Text


class Talk(Request):
    """Ask the server's chat model, which is given the memories that an agent would be. With no
    model, get those memories. Neither the conversation nor a proposed draft is stored."""

    message: Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE), NotBlank]
    history: list[Said] = Field(
        [], max_length=MOST_TURNS, description="What was said before, oldest first."
    )
    carried_ids: list[Id] = Field(
        [], max_length=MOST_CARRIED, description="What the last answer used, for a follow-up."
    )
    session: Name | None = Field(
        None, description="A name for the conversation, so that it is told of corrections."
    )
    path: Here = ""


class Given(Reply):
    object_id: str
    standing: Standing
    dimension: Dimension | None
    author: str
    text: str
    caveat: str = Field(description="What was said beside it, such as that it is disputed.")
    bears: bool = Field(description="False if it was given only as a lock, or was carried.")
    used: bool = Field(description="By the model's own word.")


class Proposed(Reply):
    text: str
    dimension: Dimension
    sensitivity: Sensitivity = Field(description="Unless `public`, ask before keeping it.")


class Answer(Reply):
    answer: str | None = Field(description="The model's. With none, the memories are the answer.")
    model: str | None
    problem: str | None = Field(description="Why no model answered.")
    hint: str | None
    memories: list[Given] = Field(description="Best first.")
    drafts: list[Proposed] = Field(
        description="Keep one by `remember`, with `propose` and the origin `agent_inferred`."
    )
    corrections: list[Correction]
    delivery_id: str
    warnings: list[str]


CHAT = Operation(
    "chat",
    Talk,
    Answer,
    "recall",
    role="reviewer",  # An agent has a model of its own, and must not spend the operator's.
    tool=False,
    effect="reads",
    positional=("message",),
    flags={"carried_ids": "--carry"},
    example='"how do we deploy?"',
    patience=70,  # The model has a minute.
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (CHAT,)
