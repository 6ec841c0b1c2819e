"""A reviewer takes back a decision that they have just made.

It needs no second reviewer, as a revert does: all goes back to how it was allowed to be a moment
ago, and the item waits again.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from alaya.errors import Forbidden, Refused
from alaya.events import Event
from alaya.events.repair import UNDONE, ItemReopened, Reverted
from alaya_governance.rules import effects
from alaya_governance.rules.reverting import Plan
from alaya_governance.rules.state import Act, Item, State

_A_MOMENT = timedelta(minutes=10)


def of_waiting(act: Act, item: Item, due: datetime | None) -> list[Event]:
    """A deferral ends, or an approval is withdrawn. Any others must then be given again."""
    is_deferred = due is not None and due > act.now
    return [_reopened(item)] if is_deferred or act.actor.person in item.approvers else []


def check(act: Act, item: Item, decided_at: datetime) -> None:
    hint = f"`alaya revert {item.name}` goes by the policy, as any change does."
    if item.decided_by != act.actor.name or item.verdict not in ("accepted", "rejected"):
        raise Forbidden(f"Item {item.name} was not decided by you.", hint=hint)
    if (item.change.kind, item.verdict) == ("erasure", "accepted"):
        raise Refused(
            "Forgetting cannot be undone.", hint="State the memory again.", code="FORGOTTEN"
        )
    if act.now > decided_at + _A_MOMENT:
        raise Refused(
            f"Item {item.name} was decided over ten minutes ago.", hint=hint, code="TOO_LATE"
        )


def of_decided(
    state: State, act: Act, item: Item, plan: Plan, closed: Sequence[Item]
) -> list[Event]:
    """`closed` is the other items that the decision overtook."""
    events: list[Event] = []
    for terms in plan.groups.values():
        events += effects.revert(state.after(act, events), terms, UNDONE, None)
    after = state.after(act, events)

    def can_wait(one: Item) -> bool:
        return all(after.memories[id].standing != "retired" for id in one.ends)

    if plan.kept or not can_wait(item):
        raise Refused(
            f"What item {item.name} was about has changed since you decided it.",
            hint=f"`alaya why {after.memories[item.change.object_id].name}` tells how.",
            code="CHANGED",
        )
    waiting = {one.item_id for one in events if isinstance(one, ItemReopened)}
    reopened = (
        _reopened(one) for one in (item, *closed) if one.id not in waiting and can_wait(one)
    )
    return [*events, *reopened, Reverted()]


def _reopened(item: Item) -> ItemReopened:
    other_id = item.change.other_id if item.change.kind == "dispute" else None
    return ItemReopened(item_id=item.id, object_id=item.change.object_id, other_id=other_id)
