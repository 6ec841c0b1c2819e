"""How events change governance's tables."""

from collections.abc import Iterable, Iterator
from typing import Any

from alaya import ids
from alaya.access import audience
from alaya.events import Entry, Event, garden
from alaya.events import governance as gov
from alaya.events.judging import ComparisonFinished, ComparisonPutOff, VerdictWeighed
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import Observed, PairJudged, SignalEmitted, TurnCaptured
from alaya.events.privacy import TextMasked
from alaya.events.recall import Delivered, DomainJoined, ExcerptOffered, FeedbackGiven, ReceiptGiven
from alaya.events.repair import AgentQuarantined
from alaya.runtime.postgres.changes import Change, patch, put
from alaya.runtime.projections import Projection
from alaya.runtime.todos import close_todo, open_todo, origin_of
from alaya_governance.identity import projection as identity
from alaya_governance.oauth import projection as oauth
from alaya_governance.repair import journal
from alaya_governance.review import triage
from alaya_governance.statements import clues, structures
from alaya_governance.tables import (
    deliveries,
    drawings,
    exceptions,
    imports,
    items,
    merges,
    metadata,
    objects,
    records,
    revisions,
    sources,
    supports,
    terms,
    writings,
)

_MANY = 200  # Events in one entry of an import, past which nobody waits for its drafts.


def project(entry: Entry, event: Event) -> Iterator[Change]:
    import_id = event.import_id if isinstance(event, TurnCaptured | SignalEmitted) else None
    if import_id and event is entry.events[0]:
        yield _import(entry, import_id)
    # A domain's name is a setting: forgetting it would make the workspace leave the domain.
    if entry.texts and event is entry.events[0] and not isinstance(event, DomainJoined):
        texts = [ref.id for ref in entry.texts if ref.digest]
        whose = {"workspace": entry.workspace, "person": entry.actor.person}
        yield put(writings, id=entry.id, time=entry.time, texts=texts, **whose)
    match event:
        case TurnCaptured(evidence_id=id):
            yield _evidence(entry, id, event.text, conversation=event.conversation, is_raw=True)
        case ExcerptOffered():
            yield _evidence(entry, event.excerpt_id, event.text, is_raw=True)
        case Observed(observation_id=id):
            yield _evidence(entry, id, event.text, conversation=event.conversation)
        case TextMasked():
            yield put(revisions, id=event.text_id, revision=event.revision)
        case SignalEmitted():
            yield _evidence(entry, event.signal_id, event.text)
            if event.source:
                yield put(sources, object_id=event.signal_id, source=event.source)
            if event.triage == "draft":
                bulk = bool(import_id and (entry.cause or len(entry.events) > _MANY))
                yield open_todo(
                    entry,
                    "signal",
                    event.signal_id,
                    bulk=bulk,
                    event=event.stored(),
                    **origin_of(entry),
                )
        case gov.SignalMerged():
            yield close_todo(event.signal_id)
            if event.memory_id:
                yield put(merges, id=event.signal_id, memory_id=event.memory_id)
        case PairJudged():
            origin = origin_of(entry)
            yield open_todo(entry, "verdict", event.task_id, event=event.stored(), **origin)
        case VerdictWeighed():
            yield close_todo(event.task_id)
        case ComparisonPutOff(memory_id=id):
            origin = origin_of(entry)
            yield open_todo(
                entry, "reading", ids.derive("read", id), bulk=True, memory=id, **origin
            )
        case ComparisonFinished():
            yield close_todo(ids.derive("read", event.memory_id))
        case Delivered():
            yield put(
                deliveries,
                id=event.delivery_id,
                workspace=entry.workspace,
                agent=entry.actor.name,
                person=entry.actor.person,
                session=entry.session,
                objects=[*event.objects, *event.constraints],
                borrowed=event.borrowed,
                seq=entry.seq,
            )
        case gov.PolicySet():
            yield put(terms, id=entry.workspace, body=event.terms.model_dump(mode="json"))
        case _:
            yield from _memories(entry, event)
            yield from _queue(entry, event)
            yield from journal.project(entry, event)
            yield from records.project(entry, event)
            yield from _garden(entry, event)
            yield from triage.project(entry, event)
            yield from identity.project(entry, event)
            yield from oauth.project(entry, event)
    yield from drawings.project(entry, event)


def _memories(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.MemoryDrafted():
            yield put(
                objects,
                id=event.memory_id,
                workspace=entry.workspace,
                standing="draft",
                person=entry.actor.person,
                audience=audience(entry.actor.person, event.scope, event.sensitivity),
                dimension=event.dimension,
                scope=event.scope,
                sensitivity=event.sensitivity,
                supersedes=event.supersedes,
                text=event.text,
                author=entry.actor.name,
                by_agent=not entry.actor.is_person,
                source=entry.session,
                origin=event.origin,
                confidence=event.confidence,
                evidence=event.evidence,
                valid_from=event.valid_from,
                valid_until=event.valid_until,
                created_at=entry.time,
            )
            for id in event.evidence:
                yield put(sources, object_id=event.memory_id, source=id)
            if entry.cause:
                yield close_todo(event.memory_id)
        case gov.MemoryCompared():
            yield patch(objects, id=event.memory_id, neighbours=event.neighbours)
        case gov.MemorySupported():
            yield put(supports, seq=entry.seq, **event.model_dump(exclude={"similarity"}))
        case gov.MemoryPromoted():
            yield patch(
                objects, id=event.memory_id, origin="validated", confidence=event.confidence
            )
        case gov.EdgeAdded(edge_type="exception_to"):
            yield put(exceptions, narrower=event.source, broader=event.target)
            yield patch(objects, id=event.source, overrides=True)
        case ReceiptGiven():
            yield from (patch(objects, id=id, used=True) for id in event.used)
        case gov.MemoryActivated():
            approval = {"approved_by": entry.actor.name, "vouched": True}
            yield patch(objects, id=event.memory_id, standing="active", **approval)
        case gov.MemoryUnlocked():
            yield patch(objects, id=event.memory_id, standing="active")
        case gov.MemoryLocked():
            yield patch(objects, id=event.memory_id, standing="locked")
        case gov.MemoryUpdated() if event.text:
            yield patch(objects, id=event.memory_id, text=event.text)
        case gov.MemoryRetired():
            yield patch(
                objects, id=event.memory_id, standing="retired", superseded_by=event.successor
            )
        case gov.Forgotten():
            gone = {"forgotten": True, "expired": event.rule == gov.RETENTION, "text": None}
            yield patch(objects, id=event.object_id, standing="retired", **gone)
        case PresenceChanged():
            yield patch(objects, id=event.memory_id, presence=event.presence)


def _garden(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case garden.Suggested(suggestion_id=id):
            yield open_todo(entry, "suggestion", id, event=event.stored(), cause=entry.id)
        case garden.SuggestionWithdrawn(suggestion_id=id):
            yield open_todo(entry, "withdrawal", ids.derive(entry.id, id), item=id, cause=entry.id)
        case garden.GistWritten(task_id=id, text=str()):
            yield open_todo(entry, "gist", id, event=event.stored(), **origin_of(entry))
        case garden.SuggestionWeighed():
            yield close_todo(event.suggestion_id)
        case garden.CapsuleFilled():
            yield patch(objects, id=event.memory_id, members=event.members)
        case garden.RetentionChanged() | gov.MemoryUpdated() if event.retention:
            yield patch(objects, id=event.memory_id, retention=event.retention)
    for id in _stirred(event):
        yield patch(objects, id=id, stirred=entry.seq)


def _stirred(event: Event) -> Iterable[str]:
    match event:
        case ReceiptGiven():
            return event.uses
        case FeedbackGiven(verdict="used") | garden.Kept():
            return [event.object_id]
        case (
            gov.MemorySupported() | gov.MemoryUpdated() | gov.MemoryPromoted() | gov.MemoryLocked()
        ):
            return [event.memory_id]
        case gov.EdgeAdded():
            return [event.source, event.target]
        case gov.MemoryDrafted():
            return event.evidence
    return ()


def _queue(entry: Entry, event: Event) -> Iterator[Change]:
    match event:
        case gov.ItemOpened():
            yield put(
                items,
                id=event.item_id,
                workspace=entry.workspace,
                kind=event.kind,
                object_id=event.object_id,
                other_id=event.other_id,
                change=event.model_dump(mode="json"),
                author=entry.actor.name,
                person=entry.actor.person,
                session=entry.session,
                created_at=entry.time,
                opened=entry.seq,
                due=event.due,
                expires=event.expires,
            )
        case gov.ItemDecided():
            by = {"decided_by": entry.actor.name, "decided_at": entry.time, "decision": entry.id}
            yield patch(items, id=event.item_id, verdict=event.verdict, decided=entry.seq, **by)
        case gov.ItemAssigned():
            since = entry.time if event.assignee else None
            yield patch(
                items,
                id=event.item_id,
                assignee=event.assignee,
                assigned_at=since,
                deadline=event.deadline,
            )
        case gov.ItemDeferred():
            yield patch(items, id=event.item_id, due=event.until)
        case gov.ItemApproved():
            yield patch(items, id=event.item_id, approvers=event.approvers, keep=event.keep)


def _import(entry: Entry, import_id: str) -> Change:
    brought = [one.evidence_id for one in entry.events if isinstance(one, TurnCaptured)]
    brought += [one.signal_id for one in entry.events if isinstance(one, SignalEmitted)]
    whose = {"workspace": entry.workspace, "person": entry.actor.person}
    return put(imports, id=entry.id, import_id=import_id, objects=brought, **whose)


def _evidence(entry: Entry, id: str, said: str | None, **values: Any) -> Change:
    """Governance needs to know only that it exists, whose it is, and where its words are."""
    person = entry.actor.person
    return put(
        objects,
        id=id,
        workspace=entry.workspace,
        standing="evidence",
        person=person,
        audience=audience(person),
        said=said,
        author=entry.actor.name,
        source=entry.session,
        created_at=entry.time,
        **values,
    )


PROJECTION = Projection(
    "governance",
    12,
    metadata,
    project,
    keeps=(
        SignalEmitted,
        gov.MemoryDrafted,
        gov.MemoryUpdated,
        gov.ItemOpened,
        garden.GistWritten,
        AgentQuarantined,
        *identity.KEEPS,
        *oauth.KEEPS,
    ),
    derive=lambda id, body: (*clues.derive(id, body), *structures.derive(id, body)),
)
