"""Perception's tables."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.runtime.tables import Id, Time, key, required
from alaya_perception.rules.tasks import EXTRACTION

metadata = MetaData()

# Kept after a turn is forgotten, so that importing its file again does not bring it back.
turns = Table(
    "turns",
    metadata,
    key(),
    required("conversation", Id, index=True),
    required("role", Text),
    required("text", Id),
    Column("said", Id),
    required("said_at", Time),
    required("place", BigInteger),  # In the log, for turns of the same moment.
    required("live", Boolean),
    required("routine", Boolean),
    required("agent", Text),
    required("undone", Boolean, default=False),
)

# Other tools' memories.
notes = Table(
    "notes",
    metadata,
    key(),
    required("note", Id, index=True),
    required("seq", BigInteger),
    required("undone", Boolean, default=False),
)

# Those that hooks captured, each with its latest turn.
sessions = Table(
    "sessions",
    metadata,
    key(),
    required("workspace", Id),
    required("person", Text),
    required("agent", Text),
    required("last_at", Time),
    Index("sessions_in_order", "workspace", "person", "last_at"),
)

observations = Table(
    "observations",
    metadata,
    key(),
    required("conversation", Id, index=True),
    required("text", Id),
    required("turns", ARRAY(Text)),
    required("stated", Boolean),
    required("agent", Text),
)


def _of_any_task() -> list[Column[Any]]:
    return [
        key(),
        required("workspace", Id),
        required("person", Text),
        Column("session", Id),
        required("created_at", Time),
        required("expires", Time),
        Column("claimant", Text),
        Column("lease_until", Time),
        Column("result", Id),
    ]


tasks = Table(
    "tasks",
    metadata,
    *_of_any_task(),
    required("text", Id),
    required("evidence", Id),
    required("agent", Text),
    required("role", Text, default="user"),
    required("turn_index", Integer, default=0),
    required("kind", Text, default=EXTRACTION),
    Column("import_id", Id),
    Index("tasks_in_order", "workspace", "person", "created_at"),
)

# The tasks that are about a hard pair.
doubts = Table(
    "doubts",
    metadata,
    *_of_any_task(),
    required("memory_id", Id),
    required("other_id", Id),
    required("text", Id),
    required("other_text", Id),
    Index("doubts_in_order", "workspace", "person", "created_at"),
)

# And those that are about a capsule.
gists = Table("gists", metadata, *_of_any_task(), required("memory_id", Id), required("text", Id))

# With as much as it takes to tell whether a doubt still stands and who may see it.
memories = Table(
    "memories",
    metadata,
    key(),
    required("workspace", Id),
    required("person", Text),
    required("audience", Text),
    required("vouched", Boolean, default=False),
    required("dimension", Text),
    required("scope", Text),
    required("quarantined", Boolean, default=False),
    required("retired", Boolean, default=False),  # A revert may bring it back.
    Column("text", Id),
)

files = Table(
    "files",
    metadata,
    key(),
    required("text", Id),
    required("content", Id),
    required("agent", Text),
)

trunks = Table("trunks", metadata, key(), required("commit", Id))

# The workspaces that do not follow the server's extraction mode.
modes = Table("modes", metadata, key(), required("mode", Text))

# The evidence that a revert took out of recall.
set_aside = Table("set_aside", metadata, key())
