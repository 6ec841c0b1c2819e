"""Stage 1: what a query may return. Every lane applies it while it chooses candidates."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from alaya.access import Viewer
from alaya.vocabulary import Dimension, Presence, Scope, Standing


class Kind(NamedTuple):
    """All that decides whether an object passes, but for its tags and times. There are few."""

    audience: str
    drafted_by: str | None  # The person, until somebody vouches for it.
    standing: Standing
    presence: Presence = "hot"
    scope: Scope = "project"
    dimension: Dimension | None = None

    @property
    def is_governed(self) -> bool:
        return self.standing in ("active", "locked")

    @property
    def is_binding(self) -> bool:
        is_rule = self.dimension in ("constraint", "hazard")
        return self.standing == "locked" or (self.standing == "active" and is_rule)

    @property
    def is_open_goal(self) -> bool:
        return self.dimension == "goal" and self.is_governed


@dataclass(frozen=True, slots=True)
class Filter:
    viewer: Viewer
    governed_only: bool = False
    scope: Scope | None = None
    dimension: Dimension | None = None
    tags: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    time_field: Literal["created_at", "last_used_at"] = "created_at"

    @property
    def unnarrowed(self) -> "Filter":
        return Filter(self.viewer, self.governed_only)

    def objection(self, kind: Kind) -> str | None:
        """Why objects of this kind do not pass, if they do not."""
        viewer = self.viewer
        is_hidden = (
            kind.drafted_by not in (None, viewer.actor.person) and not viewer.sees_all_drafts
        )
        if kind.audience not in viewer.audiences or is_hidden:
            return "It is private."
        if kind.standing == "retired":
            return "It was retired."
        if kind.presence == "dormant" and kind.standing != "locked":
            return "It is dormant."
        if self.governed_only and not kind.is_governed:
            return f"Only active and locked memories are given unasked, and it is {kind.standing}."
        if self.scope not in (None, kind.scope):
            return f"Its scope is {kind.scope}, and the filter asks for {self.scope}."
        if self.dimension not in (None, kind.dimension):
            return f"The filter asks for the dimension {self.dimension}, which is not its own."
        return None
