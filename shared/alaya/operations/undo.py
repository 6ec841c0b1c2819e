"""Taking an import back."""

from pydantic import Field

from alaya.operations.shapes import Id, Operation, Reply, Request


class Undo(Request):
    """Take back an import of yours. Its turns and drafts are forgotten, and memories accepted from
    it are retracted. Its files can be imported again."""

    import_id: Id = Field(description="As `alaya import` printed it.")
    keep_accepted: bool = Field(False, description="Leave the memories that were accepted.")


class Undone(Reply):
    import_id: str
    evidence: int = 0
    drafts: int = 0
    retracted: int = 0
    waiting: int = Field(0, description="Retractions that the policy sends to review.")
    kept: list[str] = Field([], description="Locks, and what has since been said elsewhere too.")


UNDO = Operation(
    "undo",
    Undo,
    Undone,
    "governance",
    role="reviewer",
    followed_by="recall",
    tool=False,
    positional=("import_id",),
    example="3fa85f64",
)
