"""Checking the log against its seals, and exporting it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from alaya.operations.shapes import Operation, Reply, Request

_WHOLE_LOG = 3600.0  # Seconds. That is enough for some fifty million events.

Damage = Literal[
    "altered",
    "removed",
    "reordered",
    "inserted",
    "seal",
    "unreadable",
    "misplaced",
    "signature",
    "text_altered",
    "text_missing",
    "text_returned",
    "false_erasure",
    "unknown_head",
]


def _hash(given: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", given := given.strip().lower()):
        raise ValueError("a head is the 64 hexadecimal digits that `audit verify` printed")
    return given


class Verify(Request):
    """Check the whole log's seals, order, signatures and texts, and give its head. For an admin
    whose token has no limits."""

    against: Annotated[str, AfterValidator(_hash)] | None = Field(
        None, description="A head from an earlier check, which the log must still lead through."
    )


class Finding(Reply):
    seq: int | None = Field(description="The entry's place in the log.")
    kind: Damage
    why: str
    text_id: str | None = None


class Verdict(Reply):
    ok: bool
    head: str = Field(description="A hash of everything up to `head_seq`. Keep it elsewhere.")
    head_seq: int = Field(description="The last entry that is not a seal.")
    against_seq: int | None = Field(description="The entry at which `against` was the head.")
    findings: list[Finding] = Field(description="The first 100: the log's in order, then texts'.")
    entries: int
    events: int
    unsealed: int = Field(description="Entries that no seal covered when the check began.")
    signatures: int
    texts: int | None = Field(description="Stored texts that match. An export holds none.")
    erased: int | None = Field(description="Texts that are gone, and were forgotten.")
    orphans: int | None = Field(description="Stored texts that no entry names. They are swept.")


class Export(Request):
    """Give a piece of the whole log as JSON Lines: every workspace's ids, names and decisions, and
    no words. For an admin whose token has no limits."""

    cursor: str | None = Field(
        None, pattern=r"^[0-9]{1,15}(\.[0-9]{1,15}){2}$", description="The last reply's `next`."
    )
    after: int = Field(0, ge=0, description="Without a cursor, begin after this entry.")
    here: bool = Field(False, description="Only this workspace's entries, which no check passes.")


class Piece(Reply):
    text: str = Field(description="Joined as they are, the pieces are the file.")
    next: str | None
    through: int = Field(description="The last whole entry so far.")
    entries: int = Field(description="In the whole export.")


VERIFY = Operation(
    "audit.verify",
    Verify,
    Verdict,
    "maintenance",
    role="admin",
    tool=False,
    effect="reads",
    patience=_WHOLE_LOG,
)
EXPORT = Operation(
    "audit.export",
    Export,
    Piece,
    "maintenance",
    role="admin",
    tool=False,
    effect="reads",
    patience=_WHOLE_LOG,
)
OPERATIONS = (VERIFY, EXPORT)
