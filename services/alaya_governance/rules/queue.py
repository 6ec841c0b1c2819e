"""The one queue: asking for a change, and deciding it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from alaya import ids
from alaya.errors import Invalid, Refused
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.governance import ItemApproved, ItemDecided, ItemOpened
from alaya.vocabulary import Verdict
from alaya_governance.rules import effects, policy
from alaya_governance.rules.state import Act, Item, Memory, State


@dataclass(frozen=True, slots=True)
class Outcome:
    events: list[Event] = field(default_factory=list)
    waiting: str | None = None  # The review item that holds the change, if one does.
    approvals_needed: int = 0


def request(state: State, act: Act, change: ItemOpened) -> Outcome:
    """Make the change now if the policy allows it, and queue it otherwise."""
    memory = state.memories[change.object_id]
    if rule := policy.at_once(state, act.actor, change.kind, memory):
        events = effects.apply(state, change, rule)
        if policy.approvals_needed(state, events) == 1 and not opposed(state, act, events):
            return Outcome(events)
    return offer(state, act, change)


def offer(state: State, act: Act, change: ItemOpened) -> Outcome:
    """Queue it, unless one of the policy's own rules accepts it."""
    is_new = change.edge or change.item_id == change.object_id
    if is_new and (rule := policy.by_rule(state, act.actor, change)):
        if not change.edge:
            return Outcome(effects.apply(state, change, rule))
        accepted = ItemDecided(item_id=change.item_id, verdict="accepted", rule=rule)
        return Outcome([change, accepted, *effects.apply(state, change, rule)])
    if change.kind == "draft" and state.terms.triage_floor is not None:
        is_routine = policy.is_routine(state, state.memories[change.object_id])
        change = change.model_copy(update={"triage": is_routine})
    return ask(state, act, change)


def ask(state: State, act: Act, change: ItemOpened) -> Outcome:
    """Queue it for a person, unless it waits already."""
    for item in state.open_items(change.object_id):
        is_hidden = item.author in state.held and item.is_a_request and not state.is_held
        if _asks_the_same(item, change, act) and not is_hidden:
            return Outcome(waiting=item.id)
    return Outcome([change], waiting=change.item_id)


def _asks_the_same(item: Item, change: ItemOpened, act: Act) -> bool:
    earlier = item.change
    if change.kind in ("update", "evidence_refresh") or _has_expired(item, act):
        return False
    if earlier.garden and earlier.kind == change.kind == "erasure":  # It takes no copies along.
        return bool(change.garden)
    if change.revert:
        return change.revert == earlier.revert
    if change.edge and earlier.edge:
        ends = (earlier.object_id, earlier.other_id) == (change.object_id, change.other_id)
        return ends and earlier.edge.type == change.edge.type
    if change.pair:
        return earlier.kind == change.kind and change.other_id in item.ends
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
    found: Sequence[Event] = (),
) -> Outcome:
    """`found` follows from accepting it: what the `revised` words of an update dispute, or what
    goes along with an erasure."""
    item = state.items[item_id]
    if (item.verdict, item.decided_by) == (verdict, act.actor.name):
        return Outcome()  # Commands can arrive twice.
    check_open(item)
    accepting = verdict == "accepted"
    change, memory = item.change, state.memories[item.change.object_id]
    if accepting and item.author in state.held and item.is_a_request:
        raise Refused(
            f"Item {item.name} is from {item.author}, which is in quarantine.",
            hint=f"Reject it, or run `alaya quarantine lift {item.author}` first.",
            code="QUARANTINED",
        )
    if change.kind == "dispute":
        return settle(state, act, item_id, memory if accepting else None, reason)
    policy.check_reviewer(state, act.actor, item, accepting=accepting)
    if accepting and _has_expired(item, act):
        raise Refused(f"Item {item.name} has expired.", hint="Propose it again.", code="EXPIRED")
    rest, events = _without(state, item), list[Event]()
    if accepting:
        events = [*effects.apply(rest, change, "review", revised), *found]
    elif memory.standing == "draft" and item_id == memory.id:  # The item it was stated with.
        events = effects.retire(rest, memory, "rejected", "review", reason=reason)
    elif change.kind == "evidence_refresh":  # "Does this still hold?" No.
        events = effects.retire(rest, memory, "retracted", "review", reason=reason)
    decided = ItemDecided(item_id=item_id, verdict=verdict, text=reason)
    return _conclude(state, act, decided, events)


def settle(
    state: State, act: Act, item_id: str, winner: Memory | None, reason: str | None
) -> Outcome:
    """End a dispute. With no winner, both memories stand."""
    item = state.items[item_id]
    check_open(item)
    policy.check_settler(state, act.actor, item, winner)
    if winner and not winner.validity.holds_at(act.now):
        loser = state.memories[item.opposite(winner.id)]
        if loser.vouched and loser.validity.holds_at(act.now):
            raise Refused(
                f"{winner.name} does not hold now, and it would retire {loser.name}, which does.",
                hint=f"Supersede {loser.name} with its own words and `valid_until`, or keep both.",
                code="NOT_IN_FORCE",
            )
    events = effects.settle(_without(state, item), item.change, winner, reason)
    is_later = winner is not None and winner.id == item.change.object_id
    decided = ItemDecided(
        item_id=item_id, verdict="accepted" if is_later else "rejected", text=reason
    )
    return _conclude(state, act, decided, events, winner.id if winner else None)


def kept_of(state: State, item: Item, keep: str) -> Memory | None:
    """The side of a dispute that an id names, or None for `both`."""
    if item.change.kind != "dispute":
        raise Invalid(
            f"{item.name} is in no open dispute.",
            hint=f"Run `alaya show {item.name}` to see where it stands."
            if item.verdict
            else f"Run `alaya review accept {item.name}`, or `reject`.",
        )
    keep = keep.strip().lower()
    named = [id for id in item.ends if ids.is_prefix(keep) and id.startswith(keep)]
    if keep != "both" and len(named) != 1:
        raise Invalid(
            f"`keep` names neither side of dispute {item.name}.",
            hint=f"Give {', '.join(map(ids.short, item.ends))}, or `both`.",
        )
    return state.memories[named[0]] if named else None


def _conclude(
    state: State, act: Act, decided: ItemDecided, events: list[Event], keep: str | None = None
) -> Outcome:
    """The checks that every decision passes, whatever its kind."""
    item = state.items[decided.item_id]
    if dispute := opposed(_without(state, item), act, events):
        first, second = map(ids.short, dispute.ends)
        settling = f"Run `alaya review settle {dispute.name} --keep ID`, or `--keep both`"
        raise Refused(
            f"{first} and {second} contradict each other, so they cannot both be locks.",
            hint=f"{settling if dispute.id in state.items else 'Unlock one of them'}, first.",
            code="LOCK_CONFLICT",
        )
    earlier = item.approvers if item.keep == keep else ()
    approvers = tuple(dict.fromkeys((*earlier, act.actor.person)))
    if (short := policy.approvals_needed(state, events) - len(approvers)) > 0:
        approved = ItemApproved(item_id=item.id, approvers=approvers, keep=keep, text=decided.text)
        return Outcome([approved] if approvers != earlier else [], item.id, short)
    return Outcome([decided, *events])


def opposed(state: State, act: Act, events: list[Event]) -> Item | None:
    """The dispute that these events would leave between two locks."""
    touched = {one.memory_id for one in events if isinstance(one, gov.MemoryLocked)}
    touched |= {one.object_id for one in events if isinstance(one, ItemOpened)}
    after = state.after(act, events) if touched else state
    for id in sorted(touched):
        for dispute, other in after.paired(id, "dispute"):
            if after.memories[id].standing == other.standing == "locked" and not other.quarantined:
                return dispute
    return None


def _without(state: State, item: Item) -> State:
    return replace(state, items={id: one for id, one in state.items.items() if id != item.id})


def check_open(item: Item) -> None:
    if item.verdict is None:
        return
    how = {"superseded": "was already closed by a change from", "expired": "has expired"}
    if item.change.kind == "dispute":
        how |= dict.fromkeys(("accepted", "rejected"), "was already settled by")
    by = "" if item.verdict == "expired" else f" {item.decided_by}"
    raise Refused(
        f"Item {item.name} {how.get(item.verdict, f'was already {item.verdict} by')}{by}.",
        hint=f"Run `alaya show {ids.short(item.change.object_id)}` to see where it stands.",
        code="ALREADY_DECIDED",
    )
