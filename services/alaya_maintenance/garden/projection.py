"""How events change the garden's tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from alaya import ids
from alaya.access import ALAYA, audience
from alaya.events import Entry, Event, garden
from alaya.events import governance as gov
from alaya.events import repair as fix
from alaya.events.maintenance import PresenceChanged
from alaya.events.recall import FeedbackGiven, ReceiptGiven
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.records import is_judgement
from alaya.vocabulary import ACCEPTED
from alaya_maintenance.garden import tables as t

# Matching a model's class is slow.
_MANY = {"turn.captured", "delivery.made", "signal.emitted", "file.read"}


def project(entry: Entry, event: Event) -> Iterator[Change]:
    if event.TYPE not in _MANY:
        for part in (
            _memory,
            _standing,
            _ties,
            _use,
            _tending,
            t.records.project,
            t.anchoring.project,
        ):
            yield from part(entry, event)


def _touch(entry: Entry, id: str, what: str = "memory") -> Change:
    return put(t.touched, id=id, what=what, workspace=entry.workspace, seq=entry.seq)


def _set(entry: Entry, id: str, **values: Any) -> Iterator[Change]:
    yield patch(t.memories, id=id, **values)
    yield _touch(entry, id)
    if values.get("standing") == "retired" or "quarantined" in values:
        yield _touch(entry, id, "link")


def _stir(entry: Entry, id: str, **values: Any) -> Iterator[Change]:
    yield from _set(entry, id, stirred=entry.seq, stirred_at=entry.time, **values)
    yield from [_vote(entry, id, [id])] * (entry.actor != ALAYA)


def _vote(entry: Entry, id: str, used: Sequence[str]) -> Change:
    agent = None if entry.actor.is_person else entry.actor.name
    return put(t.votes, object_id=id, seq=entry.seq, time=entry.time, agent=agent, used=used)


def _tie(kind: str, source: str, target: str, id: str = "") -> Change:
    id = id or ids.derive(kind, source, target)
    return put(t.ties, id=id, kind=kind, source=source, target=target)


def _memory(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.MemoryDrafted(memory_id=id):
            actor, names = entry.actor, {"dimension", "scope", "origin", "confidence", "text"}
            yield put(
                t.memories,
                id=id,
                workspace=entry.workspace,
                audience=audience(actor.person, event.scope, event.sensitivity),
                author=actor.name,
                person=actor.person,
                by_agent=not actor.is_person,
                endorsed=actor.is_person,
                created_at=entry.time,
                stirred_at=entry.time,
                stirred=entry.seq,
                **event.model_dump(include={*names, "valid_from", "valid_until"}),
            )
            yield put(t.workspaces, id=entry.workspace)
            for source in event.evidence:
                yield from (_tie("cites", id, source), _touch(entry, source))
        case gov.MemoryUpdated(memory_id=id):
            values = event.model_dump(
                include={"text", "confidence", "retention"}, exclude_none=True
            )
            yield from _stir(entry, id, **values)
            if event.text:
                yield put(t.losses, id=id, how="reworded", time=entry.time)
                yield _touch(entry, id, "wording")
        case gov.MemoryPromoted():
            checked = {"origin": "validated", "verified_at": entry.time, "endorsed": True}
            yield from _stir(entry, event.memory_id, confidence=event.confidence, **checked)
        case fix.MemoryHeld() | fix.MemoryReleased():
            yield from _set(entry, event.memory_id, quarantined=isinstance(event, fix.MemoryHeld))
        case garden.CapsuleFilled(memory_id=id):
            yield from _set(entry, id, members=event.members, covers=event.covers)
        case PresenceChanged(memory_id=id):
            moved = {"why": event.why, "moved_at": event.at, "seen": event.seen}
            yield patch(t.memories, id=id, presence=event.presence, **moved)
            if not event.why:  # Somebody asked for it.
                yield from (_stir if event.presence == "hot" else _set)(entry, id)


def _standing(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.MemoryActivated(memory_id=id):
            yield from _stir(entry, id, standing="active", vouched=True)
            yield _touch(entry, id, "wording")
            if is_judgement(entry, event.rule):
                yield patch(t.memories, id=id, endorsed=True)
            elif event.rule == gov.BY_DELIVERY:  # An agent found it right when it was given it.
                yield _tie("said", id, entry.id)
        case gov.MemoryLocked():
            yield from _stir(entry, event.memory_id, standing="locked", endorsed=True)
        case gov.MemoryUnlocked():
            yield from _stir(entry, event.memory_id, standing="active")
        case gov.MemoryRetired(memory_id=id):
            yield from _set(entry, id, standing="retired", successor=event.successor)
            yield patch(t.suggestions, id=id, verdict=event.how)
            if event.how != "merged":
                yield put(t.losses, id=id, how="retired", time=entry.time)
        case gov.Forgotten(object_id=id):
            yield from _set(entry, id, standing="retired", presence="erased")
            is_routine = event.rule in (gov.RETENTION, garden.PRUNED)
            yield put(t.losses, id=id, how="expired" if is_routine else "erased", time=entry.time)
        case fix.MemoryRestored(memory_id=id, restoration=to):
            values = to.model_dump(include={"standing", "origin", "confidence"}, exclude_none=True)
            values |= {"text": to.wording} if to.wording else {}
            values |= {"vouched": to.standing in ACCEPTED, "successor": None}
            yield from _stir(entry, id, **values)
            yield from (drop(t.losses, id=id), _touch(entry, id, "link"))


def _ties(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.MemoryCompared():
            yield from (_tie("neighbour", event.memory_id, id) for id in event.neighbours)
        case gov.MemorySupported():
            yield _tie("said", event.memory_id, event.source)
            yield from _stir(entry, event.memory_id)
        case gov.EdgeAdded() | fix.EdgeRemoved():
            id = ids.derive("edge", event.edge_id)
            if isinstance(event, gov.EdgeAdded):
                yield _tie(event.edge_type, event.source, event.target, id)
            else:
                yield drop(t.ties, id=id)
            for end in (event.source, event.target):
                yield from (_touch(entry, end), _touch(entry, end, "link"))
        case gov.ItemOpened(kind="dispute" | "evidence_refresh"):
            yield _tie(event.kind, event.object_id, event.other_id or "", event.item_id)
            yield _touch(entry, event.item_id)
        case gov.ItemOpened(kind="erasure") if event.garden:
            yield _tie(event.kind, event.object_id, "", event.item_id)
        case gov.ItemDecided(item_id=id):
            yield patch(t.ties, id=id, ended_at=entry.time, verdict=event.verdict)
            yield patch(t.suggestions, id=id, verdict=event.verdict, decided_at=entry.time)
            yield _touch(entry, id)
        case fix.ItemReopened(item_id=id):
            yield patch(t.ties, id=id, ended_at=None, verdict=None)
            yield patch(t.suggestions, id=id, verdict=None, decided_at=None)
            yield _touch(entry, id)


def _use(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case ReceiptGiven():
            totals = event.uses
            yield put(
                t.receipts,
                id=entry.id,
                workspace=entry.workspace,
                seq=entry.seq,
                time=entry.time,
                agent=entry.actor.name,
                by_person=entry.actor.is_person,
                fresh=list(totals),
                **event.model_dump(include={"lead", "used", "skipped", "passed"}),
            )
            yield from (_touch(entry, entry.id, "receipt"), put(t.workspaces, id=entry.workspace))
            for id in event.passed if totals else ():
                yield from (_vote(entry, id, event.used), _touch(entry, id))
        case FeedbackGiven():
            totals = {event.object_id: event.uses} if event.verdict == "used" else {}
            yield from _set(entry, event.object_id, harms=event.harms)
        case _:
            return
    whose = {"workspace": entry.workspace, "person": entry.actor.person}
    for id, count in totals.items():
        if count:
            yield from (put(t.uses, id=id, count=count, **whose), *_stir(entry, id))
            yield from [_touch(entry, id, "wording")] * (count == 1)


def _tending(entry: Entry, event: Event) -> Iterator[Change]:
    here = {"workspace": entry.workspace}
    match event:
        case garden.RetentionChanged(memory_id=id):
            yield patch(t.memories, id=id, retention=event.retention, graded_at=event.at)
        case garden.Kept(object_id=id):
            yield from (put(t.keeps, id=id, time=entry.time), *_stir(entry, id, endorsed=True))
        case garden.CheckpointHeld():
            yield put(t.checkpoints, id=entry.workspace, time=entry.time)
        case garden.Noticed():
            yield put(t.findings, **event.model_dump(), **here)
        case garden.NoticeCleared(object_id=id):
            yield patch(t.findings, object_id=id, symptom=event.symptom, cleared_at=event.at)
        case garden.PathsChanged():
            for one in event.paths:
                ends = {"source": one.source, "target": one.target}
                yield put(t.paths, id=one.id, body=one.model_dump(mode="json"), **ends, **here)
                yield from (_touch(entry, id, "link") for id in ends.values())
        case garden.GraphSnapshot():
            yield from (drop(t.clusters, id=id) for id in event.dissolved)
            yield from (put(t.clusters, **one.model_dump(), **here) for one in event.clusters)
            forms = {id: list[str]() for id in event.dissolved}
            for id, members in (forms | {one.id: [*one.members] for one in event.clusters}).items():
                yield put(t.forms, id=id, seq=entry.seq, time=entry.time, members=members, **here)
            counts = {"changed": len(event.clusters), "dissolved": len(event.dissolved)}
            yield put(t.snapshots, id=entry.id, time=entry.time, **counts, **here)
        case garden.Suggested(suggestion_id=id):
            yield put(t.suggestions, id=id, kind=event.kind, memories=event.memories, **here)
        case garden.SuggestionWithdrawn() | garden.SuggestionWeighed(queued=False):
            yield patch(t.suggestions, id=event.suggestion_id, verdict="dropped")
