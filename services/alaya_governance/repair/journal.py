"""How events change the tables that quarantines and reverts go by."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.repair import (
    DecisionUndone,
    EdgeRemoved,
    ItemReopened,
    MemoryHeld,
    MemoryReleased,
    MemoryRestored,
    Reverted,
)
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya_governance.tables import (
    endings,
    exceptions,
    items,
    moves,
    objects,
    reverts,
    speakers,
    undone,
)

_MOVES = {
    *(gov.MemoryDrafted, gov.MemoryActivated, gov.MemoryLocked, gov.MemoryUnlocked),
    *(gov.MemoryUpdated, gov.MemoryPromoted, gov.MemoryRetired, gov.PresenceRequested),
    *(gov.EdgeAdded, MemoryRestored, EdgeRemoved),
}


def project(entry: Entry, event: Event) -> Iterator[Change]:
    if type(event) in _MOVES:
        stored = event.stored()
        yield put(
            moves,
            seq=entry.seq,
            place=entry.place_of(event),
            decision=entry.id,
            time=entry.time,
            agent=entry.actor.name,
            memory_id=stored.get("memory_id") or stored["source"],
            successor=stored.get("successor"),
            event=stored,
        )
    match event:
        case gov.MemoryDrafted() | gov.MemorySupported():
            if entry.session:
                who = {"agent": entry.actor.name, "is_person": entry.actor.is_person}
                yield put(speakers, id=entry.session, **who)
            if until := getattr(event, "valid_until", None):
                yield put(endings, id=event.memory_id, time=until)
        case MemoryHeld() | MemoryReleased():
            yield patch(objects, id=event.memory_id, quarantined=isinstance(event, MemoryHeld))
        case Reverted():
            yield put(reverts, id=entry.id)
        case DecisionUndone():
            yield put(reverts, id=entry.id)
            for decision, id in product((event.decision_id, entry.id), event.memories):
                yield put(undone, decision=decision, memory_id=id)
        case MemoryRestored():
            yield put(reverts, id=entry.id)
            yield patch(objects, id=event.memory_id, **_restored(entry, event.restoration))
        case ItemReopened():
            undecided = dict.fromkeys(
                ("verdict", "decided_by", "decided_at", "decided", "decision", "keep")
            )
            yield patch(items, id=event.item_id, approvers=(), due=entry.time, **undecided)
        case EdgeRemoved():
            yield patch(items, id=event.edge_id, verdict="rejected")
            yield drop(exceptions, narrower=event.source, broader=event.target)


def _restored(entry: Entry, to: gov.Restoration) -> dict[str, Any]:
    values = to.model_dump(include={"standing", "origin", "confidence"}, exclude_none=True)
    values |= {"superseded_by": None, **({"text": to.wording} if to.wording else {})}
    if to.standing == "draft":
        values |= {"vouched": False, "approved_by": None}
    elif to.standing != "evidence" and to.was in ("draft", "retired"):
        values |= {"vouched": True, "approved_by": entry.actor.name}
    return values
