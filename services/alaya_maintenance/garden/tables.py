"""What the garden knows of a workspace. It holds ids and times, and no words."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from alaya.runtime.anchoring import Anchoring
from alaya.runtime.records import Records
from alaya.runtime.tables import Id, Time, key, required
from alaya_maintenance.tables import metadata

memories = Table(
    "memories",
    metadata,
    key(),
    required("workspace", Id),
    required("standing", Text, default="draft"),
    required("audience", Text),
    required("author", Text),
    required("person", Text),
    required("by_agent", Boolean),
    required("vouched", Boolean, default=False),
    required("endorsed", Boolean),  # A person stated it, accepted it or checked it.
    required("dimension", Text),
    required("scope", Text),
    required("origin", Text),
    required("confidence", Double),
    required("text", Id),
    required("created_at", Time),
    Column("valid_from", Time),
    Column("valid_until", Time),
    required("quarantined", Boolean, default=False),
    Column("successor", Id),
    Column("members", ARRAY(Text)),  # With the next, for a capsule.
    Column("covers", ARRAY(Text)),
    required("stirred_at", Time),  # When anybody last used it, said it or decided on it.
    required("stirred", BigInteger),
    Column("verified_at", Time),
    required("harms", Integer, default=0),
    required("presence", Text, default="hot"),
    Column("why", Text),  # With the next two, as in `PresenceChanged`.
    Column("moved_at", Time),
    required("seen", BigInteger, default=0),
    required("retention", Text, default="working"),
    Column("graded_at", Time),
    # With all that `garden.status` counts by, so that it need not read the table.
    Index(
        "memories_counted",
        *("workspace", "audience", "standing", "quarantined", "presence", "retention"),
    ),
)
records = Records(metadata, memories)
anchoring = Anchoring(metadata)
# These three are for turns too, which have no other row.
uses = Table(
    "uses",
    metadata,
    key(),
    required("workspace", Id),
    required("person", Text),
    required("count", Integer),
)
keeps = Table("keeps", metadata, key(), required("time", Time))
losses = Table("losses", metadata, key(), required("how", Text), required("time", Time))

# How one object bears on another: a citation, an edge, a dispute, a neighbour, or a further source.
ties = Table(
    "ties",
    metadata,
    key(),
    required("kind", Text),
    required("source", Id, index=True),
    required("target", Id, index=True),
    Column("ended_at", Time),
    Column("verdict", Text),
)
receipts = Table(
    "receipts",
    metadata,
    key(),
    required("workspace", Id),
    required("seq", BigInteger),
    required("time", Time),
    required("agent", Text),
    required("by_person", Boolean),
    Column("lead", Id),
    *(required(name, ARRAY(Text)) for name in ("used", "fresh", "skipped", "passed")),
    Index("receipts_given", "workspace", "time"),
)
# Each time that somebody used or upheld an object, or used others in its place.
votes = Table(
    "votes",
    metadata,
    key("object_id"),
    Column("seq", BigInteger, primary_key=True),
    required("time", Time),
    Column("agent", Text),  # None for a person.
    required("used", ARRAY(Text)),
)
paths = Table(
    "paths",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("source", Id, index=True),
    required("target", Id, index=True),
    required("body", JSONB),
)
findings = Table(
    "findings",
    metadata,
    key("object_id"),
    key("symptom"),
    required("workspace", Id, index=True),
    required("at", Time),
    Column("cleared_at", Time),
)
suggestions = Table(
    "suggestions",
    metadata,
    key(),
    required("workspace", Id),
    required("kind", Text),
    required("memories", ARRAY(Text)),
    Column("verdict", Text),
    Column("decided_at", Time),
    Index("suggestions_about", "memories", postgresql_using="gin"),
)
Index("suggestions_open", suggestions.c.workspace, postgresql_where=suggestions.c.verdict.is_(None))
clusters = Table(
    "clusters",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("members", ARRAY(Text)),
    required("bridges", ARRAY(Text)),
    required("weight", Double),
    Index("clusters_of", "members", postgresql_using="gin"),
)
# Each form that a cluster has had. One that was dissolved has no members.
forms = Table(
    "forms",
    metadata,
    key(),
    Column("seq", BigInteger, primary_key=True),
    required("workspace", Id),
    required("time", Time),
    required("members", ARRAY(Text)),
    Index("forms_of", "members", postgresql_using="gin"),
)
snapshots = Table(
    "snapshots",
    metadata,
    key(),
    required("workspace", Id, index=True),
    required("time", Time),
    required("changed", Integer),
    required("dissolved", Integer),
)
checkpoints = Table("checkpoints", metadata, key(), required("time", Time))

# The last entry to change each thing. A task reads on from where it stopped, and so costs in
# proportion to what changed. `what` is `memory`, `receipt`, `link` or `wording`.
touched = Table(
    "touched",
    metadata,
    key(),
    key("what"),
    required("workspace", Id),
    required("seq", BigInteger),
    Index("touched_since", "workspace", "what", "seq"),
)
workspaces = Table("workspaces", metadata, key())
