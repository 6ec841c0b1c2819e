"""What a task is, what it is given, and what it hands back. A task itself writes nothing."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import select

from alaya import ids
from alaya.access import EVERYONE
from alaya.events import Event
from alaya.events.garden import Suggested
from alaya.paths import Path
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among
from alaya.vocabulary import GardenRole, Suggestion
from alaya_maintenance.garden import loading
from alaya_maintenance.garden.tables import memories, suggestions
from alaya_maintenance.rules.memories import DAY, Memory

# The most that wait in the review queue at once, of each kind. A longer queue is not read.
_WAITING: dict[Suggestion, int] = {"erasure": 100}
_USUALLY = 10
_HELD_BACK = 7 * DAY


@dataclass(frozen=True, slots=True)
class Look:
    at: Reading
    now: datetime
    seen: int  # The last entry that had been projected before anything was read.
    foreseen: Sequence[Event] = ()  # In a dry run, the paths and suggestions so far.
    learned: dict[str, Path] = field(default_factory=dict)

    async def paths_of(self, some: Collection[str]) -> dict[str, Path]:
        ends = set(some)
        more = {id: one for id, one in self.learned.items() if ends & {one.source, one.target}}
        return await loading.paths_of(self.at, some) | more


@dataclass
class Plan:
    events: list[Event] = field(default_factory=list)
    again: dict[str, datetime] = field(default_factory=dict)  # When to look at each once more.
    memories: dict[str, Memory] = field(default_factory=dict)  # To say why.


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    role: GardenRole
    period: timedelta
    follows: tuple[str, ...]  # As `touched.what`.
    batch: int
    plan: Callable[[Look, Sequence[str]], Awaitable[Plan]]


class Idea(NamedTuple):
    kind: Suggestion
    memories: Sequence[str]
    strength: float
    occasion: int = 0  # It is suggested once for each.

    @property
    def id(self) -> str:
        is_a_link = self.kind in ("path", "neighbours", "shortcut")
        return ids.derive("link" if is_a_link else self.kind, self.occasion, *sorted(self.memories))


async def suggest(look: Look, plan: Plan, ideas: Iterable[Idea]) -> None:
    """Each once, whatever became of it. What finds the queue full is looked at again later."""
    if not (new := {idea.id: idea for idea in ideas}):
        return
    db, its = look.at.db, suggestions.c
    earlier = [one for one in (*look.foreseen, *plan.events) if isinstance(one, Suggested)]
    known = {*await db.scalars(select(its.id).where(among(its.id, new)))}
    known.update(one.suggestion_id for one in earlier)
    is_open = (its.workspace == look.at.workspace, its.verdict.is_(None))
    asked = [*await db.execute(select(its.kind, its.memories).where(*is_open))]
    pending = [*((row[0], row[1]) for row in asked), *((one.kind, one.memories) for one in earlier)]
    named = {id for _, some in pending for id in some}.union(*(o.memories for o in new.values()))
    own = select(memories.c.id, memories.c.audience).where(memories.c.audience != EVERYONE)
    audiences = dict((await db.execute(own.where(among(memories.c.id, named)))).tuples().all())

    def queue_of(kind: Suggestion, some: Sequence[str]) -> tuple[Suggestion, str]:
        """What only one person sees must not take the team's places."""
        return kind, next(filter(None, map(audiences.get, some)), EVERYONE)

    waiting = Counter(queue_of(*one) for one in pending)
    for id, idea in sorted(new.items(), key=lambda one: (-one[1].strength, one[0])):
        if id in known:
            continue
        if waiting[queue := queue_of(idea.kind, idea.memories)] >= _WAITING.get(
            idea.kind, _USUALLY
        ):
            later, first = look.now + _HELD_BACK, idea.memories[0]
            plan.again[first] = min(later, plan.again.get(first, later))
            continue
        waiting[queue] += 1
        about = {"memories": tuple(idea.memories), "strength": round(idea.strength, 3)}
        when = {"seen": look.seen, "at": look.now}
        plan.events.append(
            Suggested.model_validate({"suggestion_id": id, "kind": idea.kind, **about, **when})
        )


async def groups(look: Look, some: Collection[str], *kinds: Suggestion) -> list[set[str]]:
    """The members of each such suggestion about these that stands, waits or was rejected."""
    its = suggestions.c
    query = select(its.memories).where(
        its.memories.overlap(list(some)),
        its.kind.in_(kinds),
        its.verdict.is_(None) | its.verdict.in_(("accepted", "rejected")),
    )
    foreseen = (o.memories for o in look.foreseen if isinstance(o, Suggested) and o.kind in kinds)
    return [set(members) for members in (*await look.at.db.scalars(query), *foreseen)]
