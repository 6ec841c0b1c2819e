"""The one queue: asking for a change, and deciding it."""

from dataclasses import dataclass, field, replace

from alaya import ids
from alaya.errors import Refused
from alaya.events import Event
from alaya.events.governance import ItemDecided, ItemOpened
from alaya.vocabulary import Verdict
from alaya_governance.rules import effects, policy
from alaya_governance.rules.state import Act, Item, State


@dataclass(frozen=True, slots=True)
class Outcome:
    events: list[Event] = field(default_factory=list)
    waiting: str | None = None  # The review item that holds the change, if one does.


def request(state: State, act: Act, change: ItemOpened) -> Outcome:
    """Make the change now if the policy allows it, and queue it otherwise."""
    memory = state.memories[change.object_id]
    if rule := policy.at_once(state, act.actor, change.kind, memory):
        return Outcome(effects.apply(state, change, rule))
    for item in state.open_items(memory.id):
        if _asks_the_same(item, change, act):
            return Outcome(waiting=item.id)
    return Outcome([change], waiting=change.item_id)


def _asks_the_same(item: Item, change: ItemOpened, act: Act) -> bool:
    earlier = item.change
    if change.kind in ("update", "evidence_refresh") or _has_expired(item, act):
        return False
    if change.edge and earlier.edge:
        ends = (earlier.object_id, earlier.other_id) == (change.object_id, change.other_id)
        return ends and earlier.edge.type == change.edge.type
    # A draft that waits to be locked already waits to be accepted.
    return earlier.kind == change.kind or (change.kind, earlier.kind) == ("draft", "lock")


def _has_expired(item: Item, act: Act) -> bool:
    return item.change.expires is not None and item.change.expires <= act.now


def decide(
    state: State,
    act: Act,
    item_id: str,
    verdict: Verdict,
    *,
    reason: str | None = None,
    revised: str | None = None,
) -> list[Event]:
    item = state.items[item_id]
    if (item.verdict, item.decided_by) == (verdict, act.actor.name):
        return []  # Commands can arrive twice.
    if item.verdict:
        raise already_decided(item)
    accepting = verdict == "accepted"
    policy.check_reviewer(state, act.actor, item, accepting=accepting)
    if accepting and _has_expired(item, act):
        raise Refused(
            f"Item {ids.short(item_id)} has expired.", hint="Propose it again.", code="EXPIRED"
        )
    decided = ItemDecided(item_id=item_id, verdict=verdict, text=reason)
    state = replace(state, items={id: other for id, other in state.items.items() if id != item_id})
    change, memory = item.change, state.memories[item.change.object_id]
    if accepting:
        return [decided, *effects.apply(state, change, "review", revised)]
    if memory.standing == "draft" and item_id == memory.id:  # The item that it was stated with.
        return [decided, *effects.retire(state, memory, "rejected", "review", reason=reason)]
    if change.kind == "evidence_refresh":  # "Does this still hold?" No.
        return [decided, *effects.retire(state, memory, "retracted", "review", reason=reason)]
    return [decided]


def already_decided(item: Item) -> Refused:
    how = "closed by a change from" if item.verdict == "superseded" else f"{item.verdict} by"
    return Refused(
        f"Item {ids.short(item.id)} was already {how} {item.decided_by}.",
        hint=f"Run `alaya show {ids.short(item.change.object_id)}` to see where it stands.",
        code="ALREADY_DECIDED",
    )
