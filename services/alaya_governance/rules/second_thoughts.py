"""A reviewer takes back a decision that they have just made.

It needs no second reviewer, as a revert does, because all goes back to how it was allowed to be a
moment ago. So it is refused once anything else has happened to the same memories.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from alaya.errors import Forbidden, Refused
from alaya.events import Event
from alaya.events.governance import ItemDecided, ItemDeferred, PresenceRequested
from alaya.events.repair import UNDONE, DecisionUndone, ItemReopened
from alaya_governance.rules import effects, queue
from alaya_governance.rules.reverting import Plan
from alaya_governance.rules.state import Act, Item, State

_A_MOMENT = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Done:
    """What one decision did to some memories."""

    decision: str
    memories: Sequence[str]
    plan: Plan  # To put them back.
    events: Sequence[Event]
    decided: Sequence[Item]  # With those that it overtook.
    opened: Sequence[Item]  # Those that still wait.
    changed_a_capsule: bool
    has_sequels: bool  # One of them has been changed, linked or asked about since.


def of_waiting(act: Act, item: Item, due: datetime | None) -> list[Event]:
    """A deferral ends; or an approval is withdrawn, and any others must be given again."""
    if due and due > act.now:
        return [ItemDeferred(item_id=item.id, until=act.now)]
    return [_reopened(item)] if act.actor.person in item.approvers else []


def check(act: Act, item: Item, decided_at: datetime) -> None:
    if item.decided_by != act.actor.name or item.verdict not in ("accepted", "rejected"):
        raise Forbidden(f"Item {item.name} was not decided by you.", hint=_instead(item))
    if (item.change.kind, item.verdict) == ("erasure", "accepted"):
        raise Refused(
            "Forgetting cannot be undone.", hint="State the memory again.", code="FORGOTTEN"
        )
    if act.now > decided_at + _A_MOMENT:
        said = f"Item {item.name} was decided over ten minutes ago."
        raise Refused(said, hint=_instead(item), code="TOO_LATE")


def of_decided(state: State, act: Act, item: Item, done: Done) -> list[Event]:
    def refuse(why: str) -> Refused:
        said = f"The decision on item {item.name} cannot be undone, because {why}."
        return Refused(said, hint=_instead(item), code="CHANGED")

    is_held = any(state.memories[id].quarantined for id in done.memories)
    if done.has_sequels or done.plan.kept or is_held:
        raise refuse("more has happened to its memories since")
    reverts = any((one.change.kind, one.verdict) == ("revert", "accepted") for one in done.decided)
    if reverts or done.changed_a_capsule:
        raise refuse("it was itself a revert" if reverts else "it changed a capsule too")

    events: list[Event] = [ItemDecided(item_id=one.id, verdict="superseded") for one in done.opened]
    for terms in done.plan.groups.values():
        events += effects.revert(state.after(act, events), terms, UNDONE, None)
    if queue.opposed(state, act, events):
        raise refuse("two locks would then oppose each other")
    after = state.after(act, events)
    waiting = {one.item_id for one in events if isinstance(one, ItemReopened)}
    events += (_reopened(o) for o in done.decided if o.id not in waiting and _can_wait(after, o))
    undone = DecisionUndone(decision_id=done.decision, memories=tuple(done.memories))
    return [*events, *_countermanded(state, done), undone]


def _can_wait(state: State, item: Item) -> bool:
    is_live = all(state.memories[id].standing != "retired" for id in item.ends)
    return is_live or item.change.kind in ("erasure", "revert")


def _countermanded(state: State, done: Done) -> Iterator[Event]:
    """The plan goes by a memory's presence, which the garden may not have changed yet."""
    for event in done.events:
        if isinstance(event, PresenceRequested):
            memory = state.memories[event.memory_id]
            if memory.presence != event.presence:
                yield PresenceRequested(memory_id=memory.id, presence=memory.presence)


def _instead(item: Item) -> str:
    return f"`alaya revert {item.name}` goes by the policy, as any change does."


def _reopened(item: Item) -> ItemReopened:
    other_id = item.change.other_id if item.change.kind == "dispute" else None
    return ItemReopened(item_id=item.id, object_id=item.change.object_id, other_id=other_id)
