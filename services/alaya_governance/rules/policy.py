"""Who decides. A function that returns a string names the rule that lets a change go ahead."""

from collections.abc import Iterable, Sequence

from alaya.access import Actor
from alaya.errors import Forbidden
from alaya.events import Event
from alaya.events.governance import (
    BY_DELIVERY,
    BY_RULE,
    EdgeAdded,
    ItemOpened,
    MemoryLocked,
    MemoryUpdated,
)
from alaya.events.repair import MemoryRestored
from alaya.vocabulary import ItemKind, Policy
from alaya_governance.rules.state import Item, Memory, State, subject_of

OWN_DRAFT = "team.own_draft"
# Asking for one of these is asking for a second look, whoever asks.
_ALWAYS_REVIEWED: tuple[ItemKind, ...] = ("update", "edge", "evidence_refresh", "dispute")


def at_once(state: State, actor: Actor, kind: ItemKind, memory: Memory) -> str | None:
    """Whether this actor may make this change without anybody's review."""
    if kind in _ALWAYS_REVIEWED:
        return None
    if not actor.is_person:
        return (
            BY_DELIVERY
            if kind == "stale" and state.policy == "solo" and not state.is_held
            else None
        )
    if state.policy == "solo":
        return "solo.person"
    if not memory.is_shared:
        return "team.personal"
    if memory.person != actor.person:
        return "review" if kind == "promotion" else None
    is_withdrawal = memory.standing == "draft" and kind in ("retraction", "erasure")
    return OWN_DRAFT if is_withdrawal else None


def by_rule(state: State, actor: Actor, change: ItemOpened) -> str | None:
    """Whether one of the policy's own rules accepts this new draft or link."""
    memory = state.memories[change.object_id]
    if state.is_held:
        return None
    if change.edge:
        kind, origin = str(change.edge.type), None
    elif change.kind == "draft" and is_routine(state, memory):
        kind, origin = str(memory.dimension), memory.origin
    else:
        return None
    for rule in state.terms.rules:
        if (
            kind in rule.kinds
            and (origin in rule.origins if rule.origins else origin != "speculative")
            and (not rule.agents or actor.name in rule.agents)
            and state.trust >= rule.min_trust
        ):
            return BY_RULE + rule.name
    return None


def is_routine(state: State, draft: Memory) -> bool:
    """Whether a rule or a model may decide it: it stays here, and goes against nothing."""
    stays = draft.scope in ("project", "personal") and draft.sensitivity == "public"
    challenges = draft.supersedes or draft.overrides or state.open_items(draft.id, "dispute")
    return (
        stays and not (challenges or draft.quarantined) and not state.open_items(draft.id, "lock")
    )


def on_delivery(state: State, actor: Actor, draft: Memory, *, accepting: bool) -> str | None:
    """Whether this actor may settle a draft that recall gave them."""
    if actor.is_person:
        if state.policy == "team" and draft.person != actor.person:
            return "review"
        return at_once(state, actor, "draft" if accepting else "retraction", draft)
    rivals = (*state.replaced_by(draft), *(one for _, one in state.paired(draft.id, "dispute")))
    if state.policy == "team" or state.is_held or draft.quarantined:
        return None
    if accepting and any(one.standing == "locked" for one in rivals):
        return None
    return BY_DELIVERY


def approvals_needed(state: State, events: Iterable[Event]) -> int:
    """Judged by what would happen, so that no way of changing a shared lock misses the quorum."""
    is_guarded = state.policy == "team" and any(_changes_a_lock(state, one) for one in events)
    return state.terms.quorum if is_guarded else 1


def _changes_a_lock(state: State, event: Event) -> bool:
    memory = state.memories.get(_set_aside(event) or subject_of(event) or "")
    if not (memory and memory.is_shared):
        return False
    if memory.standing == "locked" or isinstance(event, MemoryLocked):
        return True
    if isinstance(event, MemoryRestored):  # What it is an exception to may be a lock.
        return memory.overrides and event.restoration.standing != "draft"
    if isinstance(event, MemoryUpdated):  # Or approvals would count for words that nobody approved.
        return bool(event.text) and any(item.approvers for item in state.open_items(memory.id))
    return isinstance(event, EdgeAdded) and state.awaits_lock(memory)


def _set_aside(event: Event) -> str | None:
    """The memory that a reviewed link overrides or replaces."""
    match event:
        case EdgeAdded(edge_type="exception_to" | "supersedes", unreviewed=False):
            return event.target
    return None


def is_own(
    policy: Policy, person: str, kind: ItemKind, asker: str, memories: Sequence[Memory]
) -> bool:
    """Under `team` nobody approves what they or their agents asked for, or wrote."""
    if policy != "team" or not all(one.is_shared for one in memories):
        return False
    is_draft = memories[0].standing == "draft"
    vouches = kind == "promotion" or (is_draft and kind in ("draft", "lock", "revert"))
    return asker == person or (vouches and memories[0].person == person)


def is_own_work(state: State, person: str, item: Item) -> bool:
    memories = [state.memories[id] for id in item.ends]
    return is_own(state.policy, person, item.change.kind, item.person, memories)


def check_reviewer(state: State, actor: Actor, item: Item, *, accepting: bool) -> None:
    """Anybody may withdraw their own work."""
    # Rejecting a refresh retracts the memory, so it is no withdrawal.
    changes_something = accepting != (item.change.kind == "evidence_refresh")
    _check(actor, item, changes_something and is_own_work(state, actor.person, item))


def check_settler(state: State, actor: Actor, item: Item, winner: Memory | None) -> None:
    """Nobody's own memory wins, or loses its warning, by their own decision; and nobody both
    reports a dispute and retires something by it. Anybody may give way, or reject a draft."""
    me, later = actor.person, state.memories[item.change.object_id]
    pair = item.change.pair
    reported = item.person == me and bool(pair and pair.basis != "comparison")
    if winner is None:
        is_shared = all(state.memories[id].is_shared for id in item.ends)
        if pair and pair.narrower:  # It becomes an exception, and so wins where it holds.
            is_own = is_shared and (state.memories[pair.narrower].person == me or reported)
        else:
            is_own = is_shared and later.person == me and not reported
    else:
        loser = state.memories[item.opposite(winner.id)]
        activates = winner.is_shared and winner.standing == "draft"
        retires = loser.is_shared and loser.standing != "draft"
        is_own = (activates or retires) and (winner.person == me or reported)
    _check(actor, item, state.policy == "team" and is_own)


def _check(actor: Actor, item: Item, is_own: bool) -> None:
    if not actor.is_person:
        raise Forbidden("An agent cannot decide review items.", hint="Ask a person to review it.")
    if is_own:
        raise Forbidden(
            f"Item {item.name} is yours or your agent's, and the policy is `team`.",
            hint="Ask another reviewer to decide it.",
            code="OWN_WORK",
        )
