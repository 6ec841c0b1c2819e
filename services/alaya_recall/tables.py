"""Recall's tables."""

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    literal_column,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from alaya.runtime.anchoring import Anchoring
from alaya.runtime.drawings import Drawings
from alaya.runtime.tables import CACHE, WORDED, Id, Time, key, required, words

metadata = MetaData()

objects = Table(
    "objects",
    metadata,
    key(),
    required("workspace", Id),
    required("text", Id, index=True),
    required("searchable", Boolean, default=True),
    required("standing", Text),
    required("presence", Text, default="hot"),
    required("retention", Text, default="working"),
    Column("members", ARRAY(Text)),  # With the next, for a capsule.
    Column("covers", ARRAY(Text)),
    required("vouched", Boolean, default=False),
    required("audience", Text),
    required("author", Text),
    required("person", Text),
    Column("dimension", Text),
    required("scope", Text, default="personal"),
    required("sensitivity", Text, default="public"),
    Column("origin", Text),
    required("persons_word", Boolean, default=False),
    required("confidence", Double, default=1.0),
    required("evidence", ARRAY(Text), default=()),
    Column("supersedes", Id),
    Column("superseded_by", Id),
    Column("approved_by", Text),
    Column("approved_under", Text),
    Column("reviewer", Text),  # With the entry below, who accepted it on the queue, and when.
    Column("reviewed", BigInteger),
    required("supported", Boolean, default=False),  # Whether it has rows in `supports`.
    Column("retired_as", Text),
    Column("retired_by", Text),
    Column("reason", Id),
    Column("decided_at", Time),  # When its standing last changed.
    required("created_at", Time),
    required("recorded_at", Time),  # A turn may have been said long before.
    Column("valid_from", Time),
    Column("valid_until", Time),
    required("quarantined", Boolean, default=False),
    Column("correction", Text),  # What a session that was given it must be told.
    required("corrected", BigInteger, default=0),  # The last entry to change that, or to hold it.
    required("reworded", BigInteger, default=0),  # The last entry to give it earlier words back.
    required("notable", Boolean, default=False),  # A commit, or a filed issue.
    Column("last_used_at", Time),
    required("uses", Integer, default=0),
    required("harms", Integer, default=0),
    Column("conversation", Id),
    Column("role", Text),
    required("seq", BigInteger),
    required("place", Integer, default=0),  # Among its entry's turns.
    required("restated", BigInteger, default=0),  # The last entry to reword or lock it.
    required("masked", BigInteger, default=0),  # The last entry for which indexes start anew.
    required(
        "changed", BigInteger
    ),  # The last entry to touch it. The index in memory follows this.
    Index("objects_changed", "workspace", "changed"),
)
# With all that `status` counts by, so that it need not read the table.
Index(
    "objects_counted",
    *objects.c["workspace", "audience", "standing", "searchable"],
    postgresql_where=~objects.c.quarantined,
)
is_governed = objects.c.standing.in_([literal_column("'active'"), literal_column("'locked'")])
Index("objects_governed", objects.c.workspace, postgresql_where=is_governed)
is_global = objects.c.scope.in_(
    [literal_column("'global_domain'"), literal_column("'global_core'")]
)
Index("objects_global", objects.c.changed, postgresql_where=is_global)
Index("objects_replacing", objects.c.supersedes, postgresql_where=objects.c.supersedes.is_not(None))
Index(
    "objects_decided",
    objects.c.workspace,
    objects.c.decided_at,
    postgresql_where=objects.c.decided_at.is_not(None),
)

is_corrected = (objects.c.corrected > literal_column("0")) & objects.c.dimension.is_not(None)
Index("objects_corrected", objects.c.corrected, postgresql_where=is_corrected)
is_merged = objects.c.retired_as == literal_column("'merged'")
Index("objects_merged", objects.c.superseded_by, postgresql_where=is_merged)
Index("objects_notable", *objects.c["workspace", "created_at"], postgresql_where=objects.c.notable)

ACTIONS = "/actions"  # After a conversation's id, for the thread of its tool turns.

is_held = objects.c.searchable | (objects.c.standing == "draft")  # To be counted, and embedded.

# What a query may return. Everything else can still be read by its id.
is_recallable = (
    objects.c.searchable
    & ~objects.c.quarantined
    & (objects.c.standing != "retired")
    & ((objects.c.presence != "dormant") | (objects.c.standing == "locked"))
)

edges = Table(
    "edges",
    metadata,
    key(),
    required("source", Id, index=True),
    required("target", Id, index=True),
    required("type", Text),
    required("unreviewed", Boolean),
    required("confidence", Double),
    required("workspace", Id),
    required("seq", BigInteger),
    required("time", Time),
    Column("removed_at", Time),
    Index("edges_added", "workspace", "seq"),
)

# Each state that a path has had, so that a search of the past follows those of its time.
paths = Table(
    "paths",
    metadata,
    key(),
    Column("seq", BigInteger, primary_key=True),
    required("workspace", Id),
    required("time", Time),
    required("body", JSONB),
    Index("paths_changed", "workspace", "seq"),
)
# Only while they are open.
disputes = Table(
    "disputes",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("later", Id, index=True),
    required("earlier", Id, index=True),
    required("seq", BigInteger),
)

# Every review item, open or not.
asked = Table(
    "asked",
    metadata,
    key(),
    required("workspace", Id),
    required("kind", Text),
    required("object_id", Id, index=True),
    Column("other_id", Id, index=True),
    required("person", Text),
    required("seq", BigInteger),
    Column("reporter", Text),  # Unless comparing found it.
    required("is_found", Boolean),  # It was opened beside another change, and not asked for.
    required("is_open", Boolean, default=True),
    Column("verdict", Text),
    Column("edge_type", Text),
)


citations = Table("citations", metadata, key("source"), key("object_id"))

supports = Table(
    "supports",
    metadata,
    key("object_id"),
    key("source"),
    required("person", Text),
    required("time", Time),
)

# The domains that each workspace has joined.
domains = Table(
    "domains",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("text", Id),
    required("author", Text),
    required("time", Time),
)

# The workspaces that an agent has recalled from, whose ids it may then open from its own.
lenders = Table("lenders", metadata, key("workspace"), key("agent"), key("lender"))

deliveries = Table(
    "deliveries",
    metadata,
    key(),
    required("workspace", Id),
    required("agent", Text),
    required("person", Text),
    required("objects", ARRAY(Text)),
    required("borrowed", ARRAY(Text)),
    required("via", Text),
    Column("session", Id),
    required("time", Time),
    required("seq", BigInteger, index=True),
    required("seen", BigInteger),
    required("corrected", ARRAY(Text)),  # With their successors.
    required("details", JSONB),
    Column("conversation", Id),
    Column("as_of", Time),
    Column("usage", Text),  # It and the one below are from its latest receipt.
    Column("skipped", ARRAY(Text)),
    Column("miss", Text),  # It and the three below are set only where misses are logged.
    Column("terms", Integer),
    Column("unknown_terms", Integer),
    Column("lexical", Boolean),
    Index("deliveries_made", "workspace", "time"),
    Index("deliveries_to", "session", "seq"),
)

drawings = Drawings(metadata, deliveries)
anchoring = Anchoring(metadata)

listeners = Table(
    "listeners",
    metadata,
    key("session"),
    required("workspace", Id),
    required("agent", Text),
    required("person", Text),
    required("seq", BigInteger),  # Of its last delivery.
)

# The last time that each session was given each object, and what it has been told of it since.
received = Table(
    "received",
    metadata,
    key("object_id"),
    Column("session", Id, primary_key=True, index=True),
    required("seq", BigInteger),
    required("seen", BigInteger),
    Column("told", Text),
    Column("told_in", BigInteger),
)

# What each session was told unasked. Under AFRESH stands the last time that it lost all that.
AFRESH = ""
given = Table("given", metadata, key("session"), key("object_id"), required("seq", BigInteger))

verdicts = Table(
    "verdicts",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("object_id", Id, index=True),
    required("agent", Text),
    Column("session", Id),
    required("verdict", Text),
    required("time", Time),
)

uses = Table(
    "uses",
    metadata,
    key("delivery_id"),
    key("object_id"),
    required("agent", Text),
    Index("uses_by", "object_id", "agent"),
)

overrides = Table(
    "overrides",
    metadata,
    key(),
    required("session", Id, index=True),
    required("object_id", Id),
    required("text", Id),
    required("priority", Integer),
    required("expires", Time),
)

waiting_excerpts = Table(
    "waiting_excerpts",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("person", Text),
    required("expires", Time),
    required("text", Id),
)


def while_worded() -> Column[str]:
    """Whatever is derived from words goes when they do."""
    return Column("text", Id, ForeignKey(words.c.id, ondelete="CASCADE"), primary_key=True)


vectors = Table(
    "vectors",
    metadata,
    while_worded(),
    Column("passage", Integer, primary_key=True),
    required("workspace", Id),
    required("model", Text),
    required("vector", HALFVEC(), info=WORDED),
    info=CACHE,
)

# Reading every text again would be most of a start's time.
gists = Table(
    "gists",
    metadata,
    while_worded(),
    required("version", Integer),
    required("terms", Text, info=WORDED),
    required("marks", Text, info=WORDED),
    required("passages", Text, info=WORDED),
    required("length", Integer),
    required("traits", Integer),
    required("personal", Double),
    required("values", Text, info=WORDED),
)

unembedded = Table(
    "unembedded",
    metadata,
    key("text"),
    required("workspace", Id),
    required("priority", Integer, index=True),
    info=CACHE,
)

# The workspaces whose embeddings have ever been switched off.
switches = Table(
    "switches", metadata, key(), required("is_off", Boolean), required("seq", BigInteger)
)
