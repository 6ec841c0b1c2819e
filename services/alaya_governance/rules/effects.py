"""What each kind of change does, once the policy or a reviewer has allowed it."""

from alaya import ids
from alaya.errors import Refused
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.garden import PRUNED
from alaya.events.governance import ItemDecided, ItemOpened, MemoryLocked
from alaya.events.repair import EdgeRemoved, ItemReopened, MemoryRestored
from alaya.vocabulary import OPPOSING_EDGES, EdgeType, ItemKind, Presence, Retirement
from alaya_governance.rules.origins import CONFIDENCE
from alaya_governance.rules.state import Memory, State, subject_of

_WORTH = {"draft": 0, "active": 1, "locked": 2}


def apply(state: State, change: ItemOpened, rule: str, revised: str | None = None) -> list[Event]:
    """`revised` is the memory's text with an update worked in, when the update changes words."""
    memory = state.memories[change.object_id]
    match change.kind:
        case "draft":
            return activate(state, memory, rule)
        case "lock":
            return _once(*activate(state, memory, rule), *_lock(state, memory, rule))
        case "unlock" if memory.standing != "locked":  # A revert has overtaken the request.
            return _close(state, memory, "unlock")
        case "unlock":
            unlocked = gov.MemoryUnlocked(memory_id=memory.id, rule=rule)
            return [unlocked, *_close(state, memory, "unlock")]
        case "retraction":
            return retire(state, memory, "retracted", rule, reason=change.text)
        case "erasure":
            under = PRUNED if change.garden else rule
            forgotten = gov.Forgotten(object_id=memory.id, rule=under, text=change.text)
            return [forgotten, *_close(state, memory)]
        case "update":
            return _update(memory, change.update or gov.UpdateTerms(), revised)
        case "edge":
            return _link(state, change)
        case "stale":
            return [*move(memory, "dormant"), *_close(state, memory, "stale")]
        case "promotion":
            _check_free(memory)
            promoted = gov.MemoryPromoted(
                memory_id=memory.id, confidence=CONFIDENCE["validated"], rule=rule, text=change.text
            )
            return [*activate(state, memory, rule), promoted, *_close(state, memory, "promotion")]
        case "merge":
            kept, folded = merging(memory, state.memories[change.other_id or ""])
            return _fold(state, folded, kept, rule)
        case "revert":
            return revert(state, change.revert or gov.RevertTerms(), rule, change.text)
        case "evidence_refresh" | "dispute":
            return []


def activate(state: State, draft: Memory, rule: str) -> list[Event]:
    """The replaced memory retires in the same entry, so one of the two is always current."""
    if draft.standing != "draft":
        return []
    _check_free(draft)
    events: list[Event] = [gov.MemoryActivated(memory_id=draft.id, rule=rule)]
    events += _close(state, draft, "draft")
    for old in state.replaced_by(draft):
        if old.superseded_by:  # Not named: the caller may not see it.
            raise Refused(
                f"Draft {draft.name} would replace {old.name}, which has since been replaced.",
                hint=f"Reject it. If it is right, supersede what `alaya show {old.name}` names.",
                code="ALREADY_SUPERSEDED",
            )
        if old.is_live:
            events += retire(state, old, "superseded", rule, successor=draft.id)
        if _hands_on_lock(old, draft):
            events += _lock(state, draft, rule)
    # The reviewer saw the drafts that repeat it, and need not decide each of them.
    for item, twin in state.paired(draft.id, "merge") if rule == "review" else ():
        is_plain = not twin.supersedes and not state.open_items(twin.id, "lock")
        was_compared = item.change.pair and item.change.pair.basis == "comparison"
        if twin.standing == "draft" and is_plain and was_compared:
            events += _fold(state, twin, draft, rule)
    return _once(*events)


def retire(
    state: State,
    memory: Memory,
    how: Retirement,
    rule: str,
    *,
    successor: str | None = None,
    reason: str | None = None,
) -> list[Event]:
    retired = gov.MemoryRetired(
        memory_id=memory.id, how=how, rule=rule, successor=successor, text=reason
    )
    # A request to erase still stands: retiring keeps the words.
    waiting = [item for item in state.open_items(memory.id) if item.change.kind != "erasure"]
    closed = ItemDecided(item_id="", verdict="expired" if how == "expired" else "superseded")
    return [retired, *(closed.model_copy(update={"item_id": item.id}) for item in waiting)]


def settle(
    state: State, dispute: ItemOpened, winner: Memory | None, reason: str | None
) -> list[Event]:
    """With no winner both stand, and the narrower is an exception to the broader."""
    later, earlier = state.memories[dispute.object_id], state.memories[dispute.other_id or ""]
    narrower = dispute.pair and dispute.pair.narrower
    if winner is None:
        narrow, broad = (later, earlier) if narrower == later.id else (earlier, later)
        if narrower:
            return (
                [] if _is_excuse(state, narrow, broad) else [_agreed(narrow, broad, "exception_to")]
            )
        return [_agreed(later, earlier, "recalls")]  # So that recall stops taking them for rivals.
    loser = earlier if winner is later else later
    if loser.is_shared and not winner.is_shared:
        raise Refused(
            f"Only you can see {winner.name}, so it cannot retire {loser.name}, which is shared.",
            hint=f"Run `alaya supersede {loser.name} TEXT`, or settle it with `--keep both`.",
            code="NOT_SHARED",
        )
    _check_free(winner)
    events = activate(state, winner, "review")
    if any(subject_of(event) == loser.id for event in events):  # The winner replaced it anyway.
        return events
    if loser.standing == "draft" or loser is later:
        how: Retirement = "rejected" if loser.standing == "draft" else "retracted"
        return _once(*events, *retire(state, loser, how, "review", reason=reason))
    events += retire(state, loser, "superseded", "review", successor=winner.id, reason=reason)
    if _hands_on_lock(loser, winner) and winner.standing != "locked":
        events += _lock(state, winner, "review")
    return _once(*events)


def exception(narrower: Memory, broader: Memory) -> Event:
    """As comparing finds it. It counts only while the narrower memory is active or locked, and
    the broader is no lock."""
    return _agreed(narrower, broader, "exception_to").model_copy(update={"unreviewed": True})


def _is_excuse(state: State, narrow: Memory, broad: Memory) -> bool:
    """No reviewer can see a personal memory, so it cannot excuse anybody from a team's lock."""
    return state.policy == "team" and broad.is_shared and not narrow.is_shared


def _agreed(source: Memory, target: Memory, edge_type: EdgeType) -> Event:
    return gov.EdgeAdded(
        edge_id=ids.derive(edge_type, source.id, target.id),
        source=source.id,
        target=target.id,
        edge_type=edge_type,
        confidence=1,
    )


def merging(later: Memory, earlier: Memory) -> tuple[Memory, Memory]:
    """Which is kept and which is folded into it: a merge never lowers a standing."""
    is_higher = _WORTH[later.standing] > _WORTH[earlier.standing]
    return (later, earlier) if is_higher else (earlier, later)


def support(
    state: State, memory: Memory, source: str | None, person: str, **terms: str | float | None
) -> list[Event]:
    """The same source counts once, and a quarantined agent not at all."""
    if (
        state.is_held
        or source is None
        or source == memory.source
        or source in state.supports.get(memory.id, {})
    ):
        return []
    fields = {"memory_id": memory.id, "source": source, "person": person, **terms}
    return [gov.MemorySupported.model_validate(fields)]


def move(memory: Memory, presence: Presence) -> list[Event]:
    """Presence is maintenance's to change, so governance asks. A lock never leaves recall."""
    if memory.presence == presence or (memory.standing == "locked" and presence != "hot"):
        return []
    return [gov.PresenceRequested(memory_id=memory.id, presence=presence)]


def revert(state: State, terms: gov.RevertTerms, rule: str, reason: str | None) -> list[Event]:
    events: list[Event] = [EdgeRemoved(edge_id=e, source=s, target=t) for e, s, t in terms.edges]
    standings = {id: state.memories[id].standing for id in terms.named}
    # A draft is accepted again as any draft is, which replaces what it had replaced.
    for to in sorted(terms.restorations, key=lambda one: not one.is_an_acceptance):
        memory, standings[to.memory_id] = state.memories[to.memory_id], to.standing
        if (
            memory.standing != to.was
            or memory.forgotten
            or to.reworded_from not in (None, memory.text)
        ):
            raise Refused(
                f"Memory {memory.name} has changed since the revert was planned.",
                hint="Reject any item that waits for it, and run `alaya revert` again.",
                code="CHANGED",
            )
        if to.standing == "retired":
            if memory.id not in map(subject_of, events):
                events += retire(state, memory, "retracted", rule, reason=reason)
            continue
        events += activate(state, memory, rule) if to.is_an_acceptance else []
        events.append(MemoryRestored(memory_id=memory.id, restoration=to, rule=rule, text=reason))
        if to.standing == "locked" != to.was:
            events += (
                _lock(state, memory, rule)
                if to.is_an_acceptance
                else [MemoryLocked(memory_id=memory.id, rule=rule)]
            )
        if to.standing == "draft" != to.was:
            events.append(ItemReopened(item_id=memory.id, object_id=memory.id))
        events += move(memory, to.presence) if to.presence else []
    for id, later, earlier in terms.disputes:
        if "retired" not in (standings[later], standings[earlier]):
            events.append(ItemReopened(item_id=id, object_id=later, other_id=earlier))
    return _once(*events)


def _check_free(memory: Memory) -> None:
    if memory.quarantined:
        raise Refused(
            f"Memory {memory.name} rests on an agent that is in quarantine.",
            hint="State it in your own words, or run `alaya quarantine lift AGENT` first.",
            code="QUARANTINED",
        )


def _fold(state: State, folded: Memory, kept: Memory, rule: str) -> list[Event]:
    _check_free(kept)
    events = retire(state, folded, "merged", rule, successor=kept.id)
    further = state.supports.get(folded.id, {}).items()
    for source, person in ((folded.source, folded.person), *further):
        events += support(state, kept, source, person)
    return events


def _link(state: State, change: ItemOpened) -> list[Event]:
    """Two memories that are agreed to contradict each other are in dispute."""
    assert change.edge and change.other_id
    source, target = state.memories[change.object_id], state.memories[change.other_id]
    is_excuse = change.edge.type == "exception_to" and _is_excuse(state, source, target)
    if is_excuse and target.standing == "locked":
        raise Refused(
            f"Only you can see {source.name}, so it is no exception to the lock {target.name}.",
            hint="Reject the link, and state the exception with the scope `project`.",
            code="NOT_SHARED",
        )
    edge = gov.EdgeAdded(
        edge_id=change.item_id,
        source=change.object_id,
        target=change.other_id,
        edge_type=change.edge.type,
        confidence=change.edge.confidence,
        unreviewed=is_excuse,
    )
    rivals = {one.id for _, one in state.paired(edge.source, "dispute")}
    if edge.edge_type not in OPPOSING_EDGES or edge.target in rivals:
        return [edge]
    later, earlier = by_age(source, target)
    dispute = ItemOpened(
        item_id=ids.derive(change.item_id, "dispute"),
        kind="dispute",
        object_id=later.id,
        other_id=earlier.id,
        pair=gov.PairTerms(basis="report"),
    )
    return [edge, dispute]


def by_age(one: Memory, other: Memory) -> tuple[Memory, Memory]:
    """The later first."""
    is_earlier = one.created_at and other.created_at and one.created_at < other.created_at
    return (other, one) if is_earlier else (one, other)


def _hands_on_lock(old: Memory, new: Memory) -> bool:
    """One person's own lock never becomes the team's unasked."""
    return old.standing == "locked" and (old.is_shared or not new.is_shared)


def _lock(state: State, memory: Memory, rule: str) -> list[Event]:
    _check_free(memory)
    locked = MemoryLocked(memory_id=memory.id, rule=rule)
    return [locked, *move(memory, "hot"), *_close(state, memory, "lock", "stale")]


def _update(memory: Memory, terms: gov.UpdateTerms, revised: str | None) -> list[Event]:
    updated = gov.MemoryUpdated(
        memory_id=memory.id, text=revised, confidence=terms.confidence, retention=terms.retention
    )
    presence: Presence | None = terms.tier
    if terms.retention in ("archived", "tombstoned"):
        presence = "dormant"
    return [updated, *(move(memory, presence) if presence else [])]


def _close(state: State, memory: Memory, *kinds: ItemKind) -> list[Event]:
    """Close the memory's open items that this change has overtaken: these kinds, or all."""
    waiting = state.open_items(memory.id, *kinds)
    return [ItemDecided(item_id=item.id, verdict="superseded") for item in waiting]


def _once(*events: Event) -> list[Event]:
    """Two steps of a change may each close the same item."""
    return list(dict.fromkeys(events))
