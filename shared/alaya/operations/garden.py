"""Running the garden, and seeing what it has done and learned."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from alaya.access import Actor
from alaya.errors import Forbidden
from alaya.operations.shapes import EndTime, Id, Ids, Operation, Reply, Request, Time
from alaya.paths import GovernanceClass, PathKind, Stability
from alaya.vocabulary import GardenRole

_SLICE = 50.0  # Seconds. A run answers within this, and says whether it is done.


class _AsIf(Request):
    now: Time | None = Field(None, description="As if it were this time. For admins.")
    dry_run: bool = Field(False, description="Say what would happen and why, and change nothing.")

    def time_for(self, actor: Actor, present: datetime) -> datetime:
        if self.now and not self.dry_run and not actor.holds("admin"):
            raise Forbidden(
                "Only an admin can run the garden as if it were another time.",
                hint="Leave `now` out, or add `dry_run`.",
            )
        return self.now or present


class Run(_AsIf):
    """Run each of the garden's tasks in this workspace, parked ones too, and wait."""

    @property
    def patience(self) -> float:
        return 600 if self.dry_run else 0  # It cannot be taken up again where it stopped.


class Expire(_AsIf):
    """Close the drafts, requests, locks and raw turns whose time is over, as happens every hour."""


class Step(Reply):
    role: GardenRole
    action: str
    object_ids: list[str]
    why: str


class Failure(Reply):
    task: str
    problem: str


class Pass(Reply):
    """Of what the caller may see."""

    now: datetime
    dry_run: bool
    done: bool = Field(True, description="If not, ask again to go on.")
    counts: dict[str, int] = Field(description="By action.")
    steps: list[Step] = Field(description="The first 20 of each action.")
    failures: list[Failure] = []


class Status(Request):
    """Say how the workspace's memories are tiered, and how each of the garden's tasks is doing."""


class TaskState(Reply):
    task: str
    role: GardenRole
    state: Literal["idle", "due", "queued", "running", "cooling", "parked"]
    period_seconds: float
    last_run: datetime | None
    runs: int
    examined: int
    recorded: int = Field(description="Events that it has appended.")
    seconds: float
    failures: int = Field(description="In a row.")
    problem: str | None


class Tended(Reply):
    scheduled: bool = Field(description="Whether it runs unasked.")
    presence: dict[str, int] = Field(description="Active and locked memories.")
    retention: dict[str, int]
    findings: int
    suggestions: int = Field(description="Those that wait in the review queue.")
    clusters: int
    last_checkpoint: datetime | None
    checkpoint_due: bool
    tasks: list[TaskState]


class ListPaths(Request):
    """List the paths that receipts have taught, and how far agents use the same memories."""

    object_id: Id | None = Field(None, description="Only those of this memory.")
    retired: bool = Field(False, description="The retired ones, in place of the live.")
    limit: int = Field(20, ge=1, le=1000, description="The most paths to list.")


class Named(Reply):
    object_id: str
    text: str | None = Field(description="Its start.")


class LearnedPath(Reply):
    path_id: str
    kind: PathKind
    source: Named
    target: Named
    weight: float
    supports: int
    stability: Stability
    governance_class: GovernanceClass
    retired: bool
    used_at: datetime


class Overlap(Reply):
    agents: tuple[str, str]
    shared: int
    jaccard: float


class Paths(Reply):
    paths: list[LearnedPath] = Field(description="The strongest first.")
    total_count: int
    overlaps: list[Overlap] = Field(description="Of the shared memories used in the last 30 days.")


class ListOverlaps(Request):
    """Say how far agents have used the same shared memories in the last 30 days."""


class Overlaps(Reply):
    overlaps: list[Overlap]


class SetPath(Request):
    """Retire a learned path, revive it, or point it at another memory."""

    action: Literal["retire", "revive", "redirect"]
    path_id: Id = Field(description="As `alaya garden paths` lists it.")
    to: Id | None = Field(None, description="For `redirect`, the memory in place of its target.")

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if (self.action == "redirect") != bool(self.to):
            raise ValueError("`to` goes with `redirect`, which needs it")
        return self


class PathSet(Reply):
    path_id: str
    weight: float
    retired: bool


class ListClusters(Request):
    """List the groups of shared memories that are used together, and the last month's snapshots."""

    limit: int = Field(20, ge=1, le=1000, description="The most clusters, and the most snapshots.")


class FoundCluster(Reply):
    cluster_id: str
    size: int
    members: list[Named] = Field(description="The 12 most central.")
    bridges: list[str]
    weight: float


class Snapshot(Reply):
    time: datetime
    changed: int
    dissolved: int


class Clusters(Reply):
    clusters: list[FoundCluster] = Field(description="The largest first.")
    total_count: int
    snapshots: list[Snapshot] = Field(description="The latest first.")


class ReadSnapshot(Request):
    """Say which of these memories the garden had in one cluster, at any time."""

    memories: Ids = Field([], description="Their whole ids.")
    as_of: EndTime | None = Field(None, description="Now by default. A date includes its day.")


class Together(Reply):
    cluster_id: str
    size: int
    members: list[str] = Field(description="Of those that were named.")


class Grouped(Reply):
    clusters: list[Together] = Field(description="The largest first.")
    times: list[datetime] = Field(description="Of the last 100 snapshots, the latest first.")


RUN = Operation(
    "garden.run",
    Run,
    Pass,
    "maintenance",
    "reviewer",
    followed_by="governance",
    tool=False,
    effect="removes",
    example="--dry-run --now 2027-06-30",
    patience=_SLICE,
)
EXPIRE = Operation(
    "garden.expire",
    Expire,
    Pass,
    "governance",
    "reviewer",
    tool=False,
    effect="removes",
    patience=600,
)
STATUS = Operation(
    "garden.status", Status, Tended, "maintenance", "reviewer", group="health", effect="reads"
)
PATHS = Operation(
    "garden.paths",
    ListPaths,
    Paths,
    "maintenance",
    "reviewer",
    group="health",
    effect="reads",
    positional=("object_id",),
)
OVERLAPS = Operation(
    "garden.overlaps", ListOverlaps, Overlaps, "maintenance", "reviewer", tool=False, effect="reads"
)
SET_PATH = Operation(
    "garden.path",
    SetPath,
    PathSet,
    "maintenance",
    "reviewer",
    group="health",
    positional=("action", "path_id"),
    example="redirect 3fa85f64 --to 9b1deb4d",
)
CLUSTERS = Operation(
    "garden.clusters",
    ListClusters,
    Clusters,
    "maintenance",
    "reviewer",
    group="health",
    effect="reads",
)
SNAPSHOT = Operation(
    "garden.snapshot",
    ReadSnapshot,
    Grouped,
    "maintenance",
    "reviewer",
    tool=False,
    effect="reads",
    flags={"memories": "--memory"},
    example='--as-of "2 days ago"',
)
OPERATIONS = (RUN, EXPIRE, STATUS, PATHS, OVERLAPS, SET_PATH, CLUSTERS, SNAPSHOT)
