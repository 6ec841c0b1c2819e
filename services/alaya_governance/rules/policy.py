"""Who decides. Each function returns the name of the rule that lets a change go ahead, or None."""

from alaya import ids
from alaya.access import EVERYONE, Actor
from alaya.errors import Forbidden
from alaya.vocabulary import ItemKind
from alaya_governance.rules.state import Item, Memory, State

# Asking for one of these is asking for a second look, whoever asks.
_ALWAYS_REVIEWED: tuple[ItemKind, ...] = ("update", "edge", "evidence_refresh")


def at_once(state: State, actor: Actor, kind: ItemKind, memory: Memory) -> str | None:
    """Whether this actor may make this change without anybody's review."""
    if kind in _ALWAYS_REVIEWED:
        return None
    own_draft = memory.standing == "draft" and memory.person == actor.person
    if not actor.is_person:
        if kind == "stale" and state.policy == "solo":
            return "solo.delivery"
        return None
    if state.policy == "solo":
        return "solo.person"
    if memory.audience != EVERYONE:
        return "team.personal"
    return "team.own_draft" if own_draft and kind in ("retraction", "erasure") else None


def on_delivery(state: State, actor: Actor, draft: Memory, *, accepting: bool) -> str | None:
    """Whether this actor may settle a draft that recall gave them."""
    if actor.is_person:
        if state.policy == "team" and draft.person != actor.person:
            return "review"
        return at_once(state, actor, "draft" if accepting else "retraction", draft)
    replaces_a_lock = any(old.standing == "locked" for old in state.replaced_by(draft))
    if state.policy == "team" or (accepting and replaces_a_lock):
        return None
    return "solo.delivery"


def check_reviewer(state: State, actor: Actor, item: Item, *, accepting: bool) -> None:
    """Under `team` nobody approves their own work, or their agents'. Anybody may withdraw it."""
    if not actor.is_person:
        raise Forbidden("An agent cannot decide review items.", hint="Ask a person to review it.")
    named = (item.change.object_id, item.change.other_id)
    shared = all(state.memories[id].audience == EVERYONE for id in named if id)
    # Rejecting a refresh retracts the memory, so it is no withdrawal.
    changes_something = accepting != (item.change.kind == "evidence_refresh")
    if state.policy == "team" and shared and changes_something and item.person == actor.person:
        raise Forbidden(
            f"Item {ids.short(item.id)} is yours or your agent's, and the policy is `team`.",
            hint="Ask another reviewer to decide it.",
            code="OWN_WORK",
        )
