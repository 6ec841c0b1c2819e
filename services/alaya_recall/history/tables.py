"""The tables that keep what the others overwrite."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from alaya.runtime.tables import Id, Time, key, required
from alaya_recall.tables import metadata

# What each event set in a row of `objects`. A turn has none until it changes.
revisions = Table(
    "revisions",
    metadata,
    key("object_id"),
    Column("seq", BigInteger, primary_key=True),
    Column("place", Integer, primary_key=True),
    required("time", Time, index=True),
    required("sets", JSONB),
)

# The events that are worth a sentence.
happenings = Table(
    "happenings",
    metadata,
    key(),
    required("seq", BigInteger),
    required("place", Integer),
    required("decision", Id),
    required("workspace", Id),
    required("time", Time),
    required("type", Text),
    required("kind", Text),
    required("in_feed", Boolean),
    required("agent", Text),
    required("person", Text),
    Column("session", Id),
    Column("object_id", Id),
    Column("other_id", Id),
    Column("item_id", Id),
    Column("text", Id),
    required("facts", JSONB),
)
for _name in ("object_id", "other_id", "item_id"):
    _column = happenings.c[_name]
    Index(f"happenings_by_{_name}", _column, postgresql_where=_column.is_not(None))
Index("happenings_in_order", *happenings.c["workspace", "seq", "place"])

# Every delivery of each object. Its row in `deliveries` has the same `seq`.
handed = Table("handed", metadata, key("object_id"), Column("seq", BigInteger, primary_key=True))
