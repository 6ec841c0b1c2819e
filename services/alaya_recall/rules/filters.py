"""Stage 1: what a query may return. Every lane applies it while it chooses candidates."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from alaya.access import Viewer
from alaya.places import Place, Walk, is_on_walk, is_within
from alaya.validity import Validity
from alaya.vocabulary import ACCEPTED, Dimension, Presence, Scope, Standing


class Kind(NamedTuple):
    """All that decides whether an object passes, but for its tags and times. There are few."""

    audience: str
    drafted_by: str | None  # The person, until somebody vouches for it.
    standing: Standing
    presence: Presence = "hot"
    scope: Scope = "project"
    dimension: Dimension | None = None
    is_speculative: bool = False
    outside: str | None = None  # Its id, if it is another workspace's.
    path: str = ""
    domain: str = ""
    quarantined: bool = False
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    brought_by: str | None = None  # The token, for evidence.

    @property
    def validity(self) -> Validity:
        return Validity(self.valid_from, self.valid_until)

    @property
    def place(self) -> Place:
        return Place(self.scope, self.path, self.domain)

    @property
    def is_governed(self) -> bool:
        return self.standing in ACCEPTED

    @property
    def is_sound(self) -> bool:
        """Fit to be given unasked. Whoever locks a guess has vouched for it."""
        return self.standing == "locked" or (self.standing == "active" and not self.is_speculative)

    @property
    def is_binding(self) -> bool:
        is_rule = self.dimension in ("constraint", "hazard")
        return self.standing == "locked" or (self.is_sound and is_rule)

    @property
    def is_open_goal(self) -> bool:
        return self.dimension == "goal" and self.is_governed


@dataclass(frozen=True, slots=True)
class Filter:
    viewer: Viewer
    governed_only: bool = False
    memories_only: bool = False
    scope: Scope | None = None
    dimension: Dimension | None = None
    tags: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    time_field: Literal["created_at", "last_used_at"] = "created_at"
    path: str = ""
    walk: Walk = "any"
    outside: frozenset[str] = frozenset()  # The other workspaces' memories that reach this one.
    held: frozenset[str] = frozenset()  # The agents in quarantine.
    # When memories must hold. Queries are kept by their filter, and none of them has this in it.
    moment: datetime | None = field(default=None, compare=False)

    @property
    def unnarrowed(self) -> "Filter":
        return Filter(
            self.viewer,
            self.governed_only,
            outside=self.outside,
            held=self.held,
            moment=self.moment,
        )

    def at(self, path: str, walk: Walk | None) -> "Filter":
        return replace(self, path=path, walk=walk or ("ancestors" if path else "any"))

    def concerns(self, path: str) -> bool:
        """What holds at the place asked about concerns the caller, whichever way the walk goes."""
        return is_within(self.path, path) or is_on_walk(path, self.path, self.walk)

    def hides(self, kind: Kind) -> bool:
        if kind.outside:
            return kind.outside not in self.outside
        viewer = self.viewer
        is_others = kind.drafted_by not in (None, viewer.actor.person)
        return kind.audience not in viewer.audiences or (is_others and not viewer.sees_all_drafts)

    def suspends(self, kind: Kind) -> str | None:
        """Why they count for nothing at the moment, whatever their standing."""
        if kind.quarantined or kind.brought_by in self.held:
            return "It rests on an agent that is in quarantine."
        if self.moment and not kind.validity.holds_at(self.moment):
            return f"It holds only {kind.validity.in_words()}."
        return None

    def objection(self, kind: Kind) -> str | None:
        """Why objects of this kind do not pass, if they do not."""
        if self.hides(kind):
            return "It is private."
        if kind.standing == "retired":
            return "It was retired."
        if suspension := self.suspends(kind):
            return suspension
        if kind.presence == "dormant" and kind.standing != "locked":
            return "It is dormant."
        if self.memories_only and kind.standing == "evidence":
            return "It is evidence, and only memories are asked for."
        if self.governed_only and not kind.is_governed:
            return f"Only active and locked memories are given unasked, and it is {kind.standing}."
        if self.governed_only and not kind.is_sound:
            return "It is speculative, so it is not given unasked until somebody promotes it."
        if self.walk != "any" and not is_on_walk(kind.path, self.path, self.walk):
            return f"Its path is not on the walk `{self.walk}` from the one that was asked about."
        if self.scope not in (None, kind.scope):
            return f"Its scope is {kind.scope}, and the filter asks for {self.scope}."
        if self.dimension not in (None, kind.dimension):
            return f"The filter asks for the dimension {self.dimension}, which is not its own."
        return None
