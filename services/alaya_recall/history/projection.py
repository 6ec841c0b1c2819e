"""How events add to the past."""

from collections.abc import Iterable, Iterator
from typing import Any

from alaya import ids
from alaya.events import Entry, Event, Worded
from alaya.events import governance as gov
from alaya.events import repair as fix
from alaya.events.code import AnchorsChanged
from alaya.events.garden import Kept
from alaya.events.judging import ItemTriaged
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import ExtractionSet, SignalEmitted, TurnCaptured
from alaya.events.recall import Delivered, EmbeddingsSet, FeedbackGiven, ReceiptGiven
from alaya.runtime.postgres.changes import Change, merge, put
from alaya.vocabulary import Happening
from alaya_recall.history.tables import happenings, revisions
from alaya_recall.tables import objects

# The columns that a search reads, and that can change.
REVISED = (
    *("text", "searchable", "standing", "presence", "vouched", "origin", "confidence"),
    *("superseded_by", "approved_under", "reviewer", "reviewed", "restated", "supported"),
    *("retired_as", "quarantined", "last_used_at", "uses", "harms", "covers"),
)

_KINDS: dict[type[Event], Happening] = {
    **dict.fromkeys((SignalEmitted, gov.MemoryDrafted, gov.MemorySupported), "statement"),
    **dict.fromkeys((gov.MemoryActivated, gov.MemoryLocked, gov.MemoryUnlocked), "decision"),
    **dict.fromkeys((gov.MemoryUpdated, gov.MemoryPromoted, gov.EdgeAdded), "decision"),
    **dict.fromkeys((gov.PresenceRequested, PresenceChanged, Kept), "decision"),
    **dict.fromkeys((gov.MemoryRetired, gov.Forgotten), "correction"),
    **dict.fromkeys((fix.MemoryRestored, fix.EdgeRemoved), "correction"),
    **dict.fromkeys((gov.ItemOpened, gov.ItemDecided, gov.ItemApproved, ItemTriaged), "review"),
    **dict.fromkeys((gov.ItemAssigned, gov.ItemDeferred, fix.ItemReopened), "review"),
    **dict.fromkeys((fix.AgentQuarantined, fix.AgentReleased), "quarantine"),
    **dict.fromkeys((fix.MemoryHeld, fix.MemoryReleased), "quarantine"),
    **dict.fromkeys((FeedbackGiven, gov.DeliveryResolved), "feedback"),
    **dict.fromkeys((gov.PolicySet, gov.TrustSet, EmbeddingsSet, ExtractionSet), "policy"),
}
# Told only in a memory's story.
_DETAILS = (SignalEmitted, fix.MemoryHeld, fix.MemoryReleased, PresenceChanged)
_FACTS = {
    *("rule", "how", "extractor", "verdict", "resolution", "edge_type", "presence"),
    *("agent", "score", "preset", "assignee", "until", "model", "opinion", "abstained"),
    *("restoration", "why", "embeddings", "mode"),
}
# Their words are reasons.
KEEPS: tuple[type[Worded], ...] = (
    *(gov.ItemOpened, gov.ItemDecided, gov.ItemApproved, gov.ItemDeferred, ItemTriaged),
    *(gov.MemoryPromoted, gov.DeliveryResolved, FeedbackGiven),
    *(fix.MemoryRestored, fix.AgentQuarantined, fix.AgentReleased),
)


def project(entry: Entry, event: Event, changes: Iterable[Change]) -> Iterator[Change]:
    """`changes` is what the event does to the present."""
    if type(event) is TurnCaptured:
        if event is entry.events[0]:
            count = sum(type(one) is TurnCaptured for one in entry.events)
            facts = {"count": count, "import_id": None if event.live else event.import_id}
            yield _happening(entry, event, "capture", facts=facts)
        return
    # A forgotten object has no words, and so is in no past.
    for change in merge(changes) if not isinstance(event, gov.Forgotten) else ():
        sets = {name: change.row[name] for name in REVISED if name in change.row}
        if change.table is objects and sets:
            when = {"seq": entry.seq, "place": entry.place_of(event), "time": entry.time}
            yield put(revisions, object_id=change.row["id"], sets=sets, **when)
    match event:
        case Delivered():
            if event.objects or event.constraints or event.corrections:
                yield _happening(entry, event, "delivery")
        case ReceiptGiven():
            yield from (_happening(entry, event, "delivery", object_id=id) for id in event.used)
        case gov.Forgotten(rule=gov.RETENTION):
            pass
        case PresenceChanged() if event.why in (None, "idle", "ended"):
            pass  # Whoever asked for it is on record, and a change of tier is no news.
        case AnchorsChanged(person=None, news=str()):
            facts = {"moved": event.news, "commit": event.commit}
            yield _happening(entry, event, "correction", object_id=event.memory_id, facts=facts)
        case _ if kind := _KINDS.get(type(event)):
            yield _happening(entry, event, kind, **_about(entry, event))


def _about(entry: Entry, event: Event) -> dict[str, Any]:
    def first(*names: str) -> str | None:
        return next(filter(None, map(vars(event).get, names)), None)

    facts = event.model_dump(mode="json", include=_FACTS, exclude_none=True)
    reason = (
        first("text") if isinstance(event, (*KEEPS, gov.MemoryRetired, gov.Forgotten)) else None
    )
    match event:
        case gov.MemoryDrafted():
            facts["by_person"] = entry.actor.is_person and not entry.cause
        case gov.ItemDeferred():
            facts["ended"] = event.until <= entry.time
        case gov.MemoryUpdated():
            facts["reworded"] = bool(event.text)
        case gov.MemoryActivated(rule="review"):  # The reviewer's reason is on the draft's item.
            decided = (one for one in entry.events if isinstance(one, gov.ItemDecided))
            reason = next((one.text for one in decided if one.item_id == event.memory_id), None)
    return {
        "object_id": first("memory_id", "object_id", "signal_id", "source"),
        "other_id": first("other_id", "successor", "supersedes", "target"),
        "item_id": first("item_id"),
        "text": reason,
        "facts": facts,
    }


def _happening(entry: Entry, event: Event, kind: Happening, **values: Any) -> Change:
    place = entry.place_of(event)
    if entry.imported:
        values["facts"] = {**values.get("facts", {}), "imported_by": entry.imported.person}
    return put(
        happenings,
        id=ids.derive(entry.id, place, values.get("object_id") or ""),
        seq=entry.seq,
        place=place,
        decision=entry.id,
        workspace=entry.workspace,
        time=entry.time,
        type=event.TYPE,
        kind=kind,
        in_feed=not isinstance(event, _DETAILS),
        agent=entry.actor.name,
        person=entry.actor.person,
        session=entry.session,
        **{"facts": {}, **values},
    )
