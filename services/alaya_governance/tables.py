"""Governance's tables of memories and the queue."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from alaya.runtime.drawings import Drawings
from alaya.runtime.records import Records
from alaya.runtime.tables import Id, Time, key, required

metadata = MetaData()

objects = Table(
    "objects",
    metadata,
    key(),
    required("workspace", Id),
    required("standing", Text),
    required("person", Text),
    required("audience", Text),
    Column("dimension", Text),
    required("scope", Text, default="personal"),
    required("sensitivity", Text, default="public"),
    required("presence", Text, default="hot"),
    Column("supersedes", Id),
    Column("superseded_by", Id),
    required("forgotten", Boolean, default=False),
    required("expired", Boolean, default=False),  # Forgotten for its age alone.
    required("vouched", Boolean, default=False),
    Column("text", Id),
    Column("said", Id),  # The text of a piece of evidence, which is read from the text store.
    Column("conversation", Id),
    required("is_raw", Boolean, default=False),  # A turn or an excerpt, which may expire.
    Column("author", Text),
    Column("source", Id),
    Column("created_at", Time),
    # The rest are for memories alone.
    Column("by_agent", Boolean),
    Column("origin", Text),
    Column("confidence", Double),
    Column("evidence", ARRAY(Text)),
    Column("neighbours", ARRAY(Text)),
    Column("approved_by", Text),
    Column("retention", Text),
    Column("members", ARRAY(Text)),  # If it is a capsule or a template.
    required("stirred", BigInteger, default=0),  # The last entry to use it, keep it or change it.
    Column("used", Boolean),
    required("overrides", Boolean, default=False),
    required("quarantined", Boolean, default=False),
    Column("valid_from", Time),
    Column("valid_until", Time),
)
records = Records(metadata, objects)
Index("objects_summing_up", objects.c.workspace, postgresql_where=objects.c.members.is_not(None))
Index("objects_quarantined", objects.c.workspace, postgresql_where=objects.c.quarantined)
Index("objects_by_text", objects.c.text, postgresql_where=objects.c.text.is_not(None))

Index(
    "objects_replaced",
    objects.c.superseded_by,
    postgresql_where=objects.c.superseded_by.is_not(None),
)
# What each signal or memory was drawn from, or cites.
sources = Table(
    "sources", metadata, key("object_id"), Column("source", Id, primary_key=True, index=True)
)
# The texts that each entry stored.
writings = Table(
    "writings",
    metadata,
    key(),
    required("workspace", Id),
    required("person", Text),
    required("time", Time),
    required("texts", ARRAY(Text)),
    Index("writings_in_order", "workspace", "time"),
)
revisions = Table("revisions", metadata, key(), required("revision", Integer))
# What each request of an import brought.
imports = Table(
    "imports",
    metadata,
    key(),
    required("import_id", Id, index=True),
    required("workspace", Id),
    required("person", Text),
    required("objects", ARRAY(Text)),
)

merges = Table("merges", metadata, key(), required("memory_id", Id, index=True))

supports = Table(
    "supports",
    metadata,
    key("memory_id"),
    key("source"),
    required("person", Text),
    Column("text", Id),
    required("seq", BigInteger),
)

# The token of each session that has said something.
speakers = Table(
    "speakers", metadata, key(), required("agent", Text), required("is_person", Boolean)
)

# Each event that changed a memory, for a revert to go back over.
moves = Table(
    "moves",
    metadata,
    Column("seq", BigInteger, primary_key=True),
    Column("place", Integer, primary_key=True),
    required("decision", Id, index=True),
    required("time", Time),
    required("agent", Text),
    required("memory_id", Id, index=True),
    Column("successor", Id),
    required("event", JSONB),
)

reverts = Table("reverts", metadata, key())  # The decisions that were one.
# The moves that an undo took back, and its own, which together changed nothing.
undone = Table("undone", metadata, key("decision"), key("memory_id"))


# When each memory that has an end stops holding.
endings = Table("endings", metadata, key(), required("time", Time))

exceptions = Table("exceptions", metadata, key("narrower"), key("broader"))

terms = Table("terms", metadata, key(), required("body", JSONB))


items = Table(
    "items",
    metadata,
    key(),
    required("workspace", Id),
    required("kind", Text),
    required("object_id", Id, index=True),
    Column("other_id", Id, index=True),
    required("change", JSONB),
    required("author", Text),
    required("person", Text),
    Column("session", Id),
    required("created_at", Time),
    Column("due", Time),
    Column("expires", Time),
    Column("verdict", Text),
    Column("decided_by", Text),
    Column("decided_at", Time),
    Column("decision", Id),
    required("opened", BigInteger),  # With the next, a place in the log.
    Column("decided", BigInteger, index=True),
    Column("assignee", Text),
    Column("assigned_at", Time),
    Column("deadline", Time),
    required("approvers", ARRAY(Text), default=()),
    Column("keep", Id),
)
Index("queue", items.c.workspace, items.c.created_at, postgresql_where=items.c.verdict.is_(None))

deliveries = Table(
    "deliveries",
    metadata,
    key(),
    required("workspace", Id),
    required("agent", Text),
    required("person", Text),
    Column("session", Id),
    required("objects", ARRAY(Text)),
    required("borrowed", ARRAY(Text)),
    required("seq", BigInteger),
)
drawings = Drawings(metadata, deliveries)
