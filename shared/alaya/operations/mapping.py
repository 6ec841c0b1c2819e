"""A bounded picture of a whole workspace, to explore. It appends nothing."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from alaya.operations.graph import Node
from alaya.operations.shapes import EndTime, Id, Operation, Reply, Request


class Map(Request):
    """Get a workspace's most telling memories, what they name, and the weighted edges among them:
    locks and goals, the most used, the linked and disputed, and the newest."""

    limit: int = Field(200, ge=0, le=500, description="The most memories, beside those named.")
    as_of: EndTime | None = Field(None, description="As they stood then. A date includes its day.")
    including: list[Id] = Field([], max_length=200, description="These memories too, by whole id.")
    around: list[Id] = Field([], max_length=20, description="Likewise, with those tied to them.")


class Spot(Node):
    group: int | None = Field(description="Its community in this map. The largest is 0.")
    author: str | None = Field(None, description="With the rest, of a memory.")
    created_at: datetime | None = None
    last_used_at: datetime | None = None
    uses: int = 0


class Tie(Reply):
    source: str
    predicate: str
    target: str
    kind: Literal["stated", "linked", "learned"] = Field(
        description="By a memory's words; by a link or a dispute; or from use, for reviewers."
    )
    weight: float = Field(description="A learned path's weight, or another edge's confidence.")


class Mapped(Reply):
    nodes: list[Spot] = Field(description="Memories, the most telling first; then what they name.")
    edges: list[Tie] = Field(description="The strongest first.")
    time: datetime = Field(description="The time that it shows.")
    since: datetime | None = Field(description="When the first memory was stated.")
    truncated: bool = Field(description="There are more memories than the limit let through.")


class ListDeliveries(Request):
    """List the latest deliveries: who was given what, by id alone."""

    limit: int = Field(20, ge=1, le=200, description="The most to list.")
    until: EndTime | None = Field(None, description="Nothing later. A date includes its day.")


class Handed(Reply):
    delivery_id: str
    agent: str
    time: datetime
    object_ids: list[str] = Field(description="Those of this workspace that you may see.")


class Deliveries(Reply):
    deliveries: list[Handed] = Field(description="The latest first.")


MAP = Operation(
    "map",
    Map,
    Mapped,
    "recall",
    tool=False,
    effect="reads",
    example='--limit 20 --as-of "2 days ago"',
    patience=55,  # It may have to load the code. Clients wait for a minute.
)
DELIVERIES = Operation(
    "deliveries", ListDeliveries, Deliveries, "recall", tool=False, effect="reads"
)
OPERATIONS: tuple[Operation[Any, Any], ...] = (MAP, DELIVERIES)
