"""What recall keeps of code. The facts themselves are each file's words."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from alaya.runtime.tables import WORDED, Id, Time, key, required
from alaya_recall.tables import metadata, while_worded

files = Table(
    "files",
    metadata,
    key(),
    required("workspace", Id),
    required("project", Id),
    required("person", Text),
    required("agent", Text),
    required("text", Id),
    required("gone", Boolean),
    required("seq", BigInteger),
    Column("added_by", Id),  # The change that brought it, if it had no earlier version.
    Index("files_of", "workspace", "id"),
)
# So that listing the files reads none of their facts.
digests = Table(
    "digests",
    metadata,
    while_worded(),
    required("path", Text, info=WORDED),
    required("digest", Text, info=WORDED),
    required("reader", Integer),
)
trunks = Table("trunks", metadata, key(), required("commit", Id), Column("committed_at", Time))
# For each workspace that has code: the last entry that may have changed it.
codebases = Table("codebases", metadata, key(), required("seq", BigInteger))
maskings = Table("maskings", metadata, key(), required("seq", BigInteger))  # The last, likewise.
# The research that waits for an agent.
axes = Table(
    "axes",
    metadata,
    key(),
    required("question", Id, index=True),
    required("text", Id),
    required("expires", Time),
)
