"""Operations on which models a workspace's words are put to."""

from typing import Any, Literal

from pydantic import Field

from alaya.operations.admin import Model
from alaya.operations.shapes import Operation, Reply, Request
from alaya.vocabulary import Extraction


class ShowEmbeddings(Request):
    """Say whether this workspace is recalled by meaning, and with which model."""


class SetEmbeddings(Request):
    """Switch embeddings on or off for this workspace. Off, recall matches words alone, and nothing
    from here goes to the embedding model. On again, it catches up in the background."""

    embeddings: Literal["on", "off"]


class Embeddings(Reply):
    embeddings: Literal["on", "off"] = Field(description="What holds here.")
    chosen: Literal["on", "off"] = Field(description="It is `on` until an admin says otherwise.")
    model: Model | None = Field(description="The server's, unless ALAYA_EMBEDDINGS is `off`.")


class ShowExtraction(Request):
    """Say who reads this workspace's captured turns after the heuristics."""


class SetExtraction(Request):
    """Choose who reads this workspace's captured turns after the heuristics: your agents
    (host_worker), nobody (local_heuristics), or the server's model (official_api)."""

    mode: Literal[Extraction, "default"] = Field(description="`default` follows the server.")


class ExtractionMode(Reply):
    mode: Extraction = Field(description="What holds here.")
    chosen: Literal[Extraction, "default"]
    default: Extraction = Field(description="The server's ALAYA_EXTRACTION.")
    model: Model | None = Field(description="That of `official_api`, if the server has one.")


SHOW_EMBEDDINGS = Operation(
    "embeddings.show", ShowEmbeddings, Embeddings, "recall", tool=False, effect="reads"
)
SET_EMBEDDINGS = Operation(
    "embeddings.set",
    SetEmbeddings,
    Embeddings,
    "recall",
    role="admin",
    followed_by="recall",
    tool=False,
    positional=("embeddings",),
    example="off",
)
SHOW_EXTRACTION = Operation(
    "extraction.show", ShowExtraction, ExtractionMode, "perception", tool=False, effect="reads"
)
SET_EXTRACTION = Operation(
    "extraction.set",
    SetExtraction,
    ExtractionMode,
    "perception",
    role="admin",
    tool=False,
    positional=("mode",),
    example="local_heuristics",
)

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    SHOW_EMBEDDINGS,
    SET_EMBEDDINGS,
    SHOW_EXTRACTION,
    SET_EXTRACTION,
)
