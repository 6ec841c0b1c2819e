"""What `alaya backup`, `export` and `import` call."""

from typing import Annotated, Any

from pydantic import Field

from alaya.operations.shapes import Operation, Reply, Request, Written

AT_ONCE = 1000  # Entries or texts in one request, which is one atomic batch in JetStream.
IDS_AT_ONCE = 10_000

Hex = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Person = Annotated[str, Field(min_length=1, max_length=256)]


class ReadTexts(Request):
    """Give stored texts and workspaces' keys, for a backup or an export. The log records who took
    them. For an admin whose token has no limits."""

    copy_id: Hex = Field(description="Chosen at random, and the same for the whole of one file.")
    texts: list[tuple[Hex, Digest]] = Field(
        [], max_length=AT_ONCE, description="Each one's id, and the digest that the log has of it."
    )
    keys: list[Annotated[str, Field(pattern="^([0-9a-f]{32}|system)$")]] = Field(
        [], max_length=AT_ONCE, description="Workspaces' ids."
    )


class StoredTexts(Reply):
    texts: dict[str, str] = Field(description="By id, in base64. One that is gone is left out.")
    through: int = Field(description="How many were looked for. Ask again for the rest.")
    keys: dict[str, str]


class Check(Request):
    """Say which of these ids this server has, in any workspace. For an admin whose token has no
    limits."""

    ids: list[Hex] = Field(max_length=IDS_AT_ONCE)


class Checked(Reply):
    known: list[str]
    forgotten: list[str]


class Begin(Request):
    """Make this workspace ready for another's history. For an admin whose token has no limits."""

    key: Digest | None = Field(None, description="Its key, unless it has one already.")
    sessions: list[tuple[Person, str]] = Field(
        [], max_length=AT_ONCE, description="Each one's person and name."
    )


class Begun(Reply):
    conversations: list[str] = Field(description="The id that each session has here.")


class NewText(Request):
    id: Hex
    about: list[str]
    person: Person = Field(description="Whose privacy terms apply.")
    words: dict[str, Any]


class StoreTexts(Request):
    """Mask and store the texts of entries that are about to be imported. For an admin whose token
    has no limits."""

    texts: list[NewText] = Field(max_length=AT_ONCE)


class NewEntry(Request):
    entry: dict[str, Any] = Field(description="As in an export.")
    wrote: list[Hex] = Field([], description="Its texts that `transfer.texts` has stored.")


class Append(Request):
    """Add entries of an exported workspace to this one, in the names and at the times that they
    give. Each is marked with who imported it. For an admin whose token has no limits."""

    source: Hex = Field(description="From the export's heading.")
    after: int = Field(ge=0, lt=2**63, description="This workspace's last imported entry, or 0.")
    entries: list[NewEntry] = Field(max_length=AT_ONCE)
    dry_run: bool = Field(False, description="Only see that every service could project them.")


class Appended(Reply):
    after: int


_ADMINS: dict[str, Any] = {"role": "admin", "tool": False, "patience": 120.0}

READ_TEXTS = Operation(
    "backup.texts", ReadTexts, StoredTexts, "maintenance", effect="reads", **_ADMINS
)
CHECK = Operation("transfer.check", Check, Checked, "governance", effect="reads", **_ADMINS)
BEGIN = Operation("transfer.begin", Begin, Begun, "governance", **_ADMINS)
STORE_TEXTS = Operation("transfer.texts", StoreTexts, Written, "governance", **_ADMINS)
# Every service takes part: see the gateway's `relaying`.
APPEND = Operation("transfer.entries", Append, Appended, "governance", **_ADMINS)
OPERATIONS: tuple[Operation[Any, Any], ...] = (READ_TEXTS, CHECK, BEGIN, STORE_TEXTS, APPEND)
