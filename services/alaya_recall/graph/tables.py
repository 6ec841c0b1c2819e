"""What recall keeps of code, whose facts are each file's words; and the indexes for a map."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text, literal_column

from alaya.runtime.tables import WORDED, Id, Time, key, required
from alaya_recall.tables import metadata, objects, paths, while_worded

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

is_landmark = (objects.c.standing == literal_column("'locked'")) | (
    objects.c.dimension == literal_column("'goal'")
)
is_used = objects.c.uses > literal_column("0")
PATH_ENDS = tuple(
    paths.c.body.op("->>", return_type=Text)(literal_column(f"'{end}'")).collate("C")
    for end in ("source", "target")
)
Index("objects_landmarks", *objects.c["workspace", "seq"], postgresql_where=is_landmark)
Index("objects_used", *objects.c["workspace", "uses", "seq"], postgresql_where=is_used)
Index(
    "objects_stated",
    *objects.c["workspace", "recorded_at", "seq"],
    postgresql_where=objects.c.dimension.is_not(None),
)
for _name, _end in zip(("paths_from", "paths_to"), PATH_ENDS, strict=True):
    Index(_name, _end, paths.c.workspace)
