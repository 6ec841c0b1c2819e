"""The tables that the runtime keeps in every service's schema.

Words live in `words` and nowhere else. A service's own tables hold text ids, so forgetting is one
delete, and no projection has to remember to do it.
"""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Integer,
    MetaData,
    Table,
    Text,
    any_,
    literal,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

Id = Text(collation="C")  # Byte order, so that an index can find a prefix.
Time = DateTime(timezone=True)
CACHE = {"cache": True}  # Marks a table that is not a function of the log.
WORDED = {"worded": True}  # Marks a column of words, or of what follows from them.
COPY = "copy_of_"  # Before the name of a table that a scrub is writing anew.

metadata = MetaData()


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def key(name: str = "id") -> Column[str]:
    return Column(name, Id, primary_key=True)


def among(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """Like `IN`, with one parameter however many values there are."""
    return column == any_(literal(list(values), ARRAY(Text)))


def worded(*schemas: MetaData) -> list[Table]:
    tables = (table for schema in schemas for table in schema.tables.values())
    return [table for table in tables if any(column.info == WORDED for column in table.c)]


def unsampled(table: Table, name: str) -> str:
    """Statistics would keep samples of the words after they are deleted."""
    columns = (column.name for column in table.c if column.info == WORDED)
    return f"ALTER TABLE {name} " + ", ".join(f'ALTER "{one}" SET STATISTICS 0' for one in columns)


checkpoint = Table(
    "checkpoint",
    metadata,
    required("position", BigInteger),
    Column("entry", Id),
    required("version", Integer),
)

# The last entry of each of the service's own aggregates: what its next append must expect.
heads = Table("heads", metadata, key(), required("seq", BigInteger))

commands = Table("commands", metadata, key(), required("reply", JSONB), Column("fingerprint", Text))

words = Table(
    "words",
    metadata,
    key(),
    required("body", JSONB, info=WORDED),
    Column("fingerprint", Id, index=True, info=WORDED),
)

mentions = Table(
    "mentions", metadata, key("text_id"), Column("object_id", Id, primary_key=True, index=True)
)

forgotten = Table("forgotten", metadata, key())

# The texts that are about something forgotten, and so must go.
condemned = select(mentions.c.text_id).join(forgotten, forgotten.c.id == mentions.c.object_id)

# Each workspace's policy, on which visibility depends.
policies = Table("policies", metadata, key(), required("preset", Text))

# The agents whose writes are held.
quarantines = Table(
    "quarantines",
    metadata,
    key("workspace"),
    key("agent"),
    required("time", Time),
    required("decided_by", Text),
    Column("text", Id),
)

WORKSPACE_ITSELF = ""  # In place of a person.
privacy_terms = Table(
    "privacy_terms", metadata, key("workspace"), key("person"), required("body", JSONB)
)
todos = Table(
    "todos",
    metadata,
    key(),
    required("kind", Text),
    required("workspace", Id),
    required("seq", BigInteger),
    Column("trace", Text),
    required("data", JSONB),
    required("bulk", Boolean),  # One of very many. Nobody waits for it, and the others go first.
)
