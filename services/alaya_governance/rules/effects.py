"""What each kind of change does, once the policy or a reviewer has allowed it."""

from alaya import ids
from alaya.errors import Refused
from alaya.events import Event
from alaya.events.governance import (
    EdgeAdded,
    Forgotten,
    ItemDecided,
    ItemOpened,
    MemoryActivated,
    MemoryLocked,
    MemoryRetired,
    MemoryUnlocked,
    MemoryUpdated,
    PresenceRequested,
    UpdateTerms,
)
from alaya.vocabulary import ItemKind, Presence, Retirement, Standing
from alaya_governance.rules.state import Memory, State


def apply(state: State, change: ItemOpened, rule: str, revised: str | None = None) -> list[Event]:
    """`revised` is the memory's text with an update worked in, when the update changes words."""
    memory = state.memories[change.object_id]
    match change.kind:
        case "draft":
            return activate(state, memory, rule)
        case "lock":
            return _lock(state, memory, rule)
        case "unlock":
            return [
                MemoryUnlocked(memory_id=memory.id, rule=rule),
                *_close(state, memory, "unlock"),
            ]
        case "retraction":
            return retire(state, memory, "retracted", rule, reason=change.text)
        case "erasure":
            forgotten = Forgotten(object_id=memory.id, rule=rule, text=change.text)
            return [forgotten, *_close(state, memory)]
        case "update":
            return _update(memory, change.update or UpdateTerms(), revised)
        case "edge":
            assert change.edge and change.other_id
            edge = EdgeAdded(
                edge_id=change.item_id,
                source=memory.id,
                target=change.other_id,
                edge_type=change.edge.type,
                confidence=change.edge.confidence,
            )
            return [edge]
        case "stale":
            return [*move(memory, "dormant"), *_close(state, memory, "stale")]
        case _:
            return []


def activate(state: State, draft: Memory, rule: str) -> list[Event]:
    """The replaced memory retires in the same entry, so one of the two is always current."""
    if draft.standing != "draft":
        return []
    events: list[Event] = [MemoryActivated(memory_id=draft.id, rule=rule)]
    events += _close(state, draft, "draft")
    for old in state.replaced_by(draft):
        if old.superseded_by:
            rival = ids.short(old.superseded_by)
            raise Refused(
                f"Draft {draft.name} would replace {old.name}, which {rival} has since replaced.",
                hint=f"Reject it. If it is right, run `alaya supersede {rival} TEXT`.",
                code="ALREADY_SUPERSEDED",
            )
        if old.is_live:
            events += retire(state, old, "superseded", rule, successor=draft.id)
        if old.standing == "locked":
            events.append(MemoryLocked(memory_id=draft.id, rule=rule))
    return events


def retire(
    state: State,
    memory: Memory,
    how: Retirement,
    rule: str,
    *,
    successor: str | None = None,
    reason: str | None = None,
) -> list[Event]:
    retired = MemoryRetired(
        memory_id=memory.id, how=how, rule=rule, successor=successor, text=reason
    )
    # A request to erase still stands: retiring keeps the words.
    waiting = [item for item in state.open_items(memory.id) if item.change.kind != "erasure"]
    return [retired, *(ItemDecided(item_id=item.id, verdict="superseded") for item in waiting)]


def move(memory: Memory, presence: Presence) -> list[Event]:
    """Presence is maintenance's to change, so governance asks. A lock never leaves recall."""
    if memory.presence == presence or (memory.standing == "locked" and presence != "hot"):
        return []
    return [PresenceRequested(memory_id=memory.id, presence=presence)]


def _lock(state: State, memory: Memory, rule: str) -> list[Event]:
    events = activate(state, memory, rule)
    locked = MemoryLocked(memory_id=memory.id, rule=rule)
    if locked not in events:
        events.append(locked)
    return [*events, *move(memory, "hot"), *_close(state, memory, "lock", "stale")]


def _update(memory: Memory, terms: UpdateTerms, revised: str | None) -> list[Event]:
    updated = MemoryUpdated(
        memory_id=memory.id, text=revised, confidence=terms.confidence, retention=terms.retention
    )
    presence: Presence | None = terms.tier
    if terms.retention in ("archived", "tombstoned"):
        presence = "dormant"
    return [updated, *(move(memory, presence) if presence else [])]


def _close(state: State, memory: Memory, *kinds: ItemKind) -> list[Event]:
    """Close the memory's open items that this change has overtaken: these kinds, or all."""
    return [
        ItemDecided(item_id=item.id, verdict="superseded")
        for item in state.open_items(memory.id)
        if not kinds or item.change.kind in kinds
    ]


def standing_after(memory: Memory, events: list[Event]) -> Standing:
    standing = memory.standing
    for event in events:
        match event:
            case MemoryActivated(memory_id=memory.id) | MemoryUnlocked(memory_id=memory.id):
                standing = "active"
            case MemoryLocked(memory_id=memory.id):
                standing = "locked"
            case MemoryRetired(memory_id=memory.id) | Forgotten(object_id=memory.id):
                standing = "retired"
    return standing
