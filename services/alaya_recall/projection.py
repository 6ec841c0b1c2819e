"""How events change recall's tables."""

from collections.abc import Iterator
from typing import Any

from alaya.access import audience
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.code import AnchorsChanged, FileRead
from alaya.events.garden import CapsuleFilled, PathsChanged, RetentionChanged
from alaya.events.maintenance import PresenceChanged
from alaya.events.perception import Observed, Pruned, SignalEmitted, TaskFinished, TurnCaptured
from alaya.events.privacy import TextMasked
from alaya.events.recall import (
    Delivered,
    DomainJoined,
    DomainLeft,
    EmbeddingsSet,
    ExcerptOffered,
    FeedbackGiven,
    OverrideApplied,
    RecallMissed,
    ReceiptGiven,
)
from alaya.events.repair import (
    EdgeRemoved,
    ItemReopened,
    MemoryHeld,
    MemoryReleased,
    MemoryRestored,
)
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.projections import Projection
from alaya.runtime.texts import Words
from alaya.vocabulary import ACCEPTED, Standing
from alaya_recall import delivering
from alaya_recall.graph import projection as graph
from alaya_recall.history import projection as history
from alaya_recall.rules import gist, notices
from alaya_recall.rules.disputes import is_persons_word
from alaya_recall.tables import (
    ACTIONS,
    anchoring,
    asked,
    citations,
    deliveries,
    disputes,
    domains,
    drawings,
    edges,
    gists,
    metadata,
    objects,
    overrides,
    paths,
    supports,
    switches,
    unembedded,
    verdicts,
    waiting_excerpts,
)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    changes = list(_present(entry, event))
    yield from changes
    yield from drawings.project(entry, event)
    yield from anchoring.project(entry, event)
    yield from graph.project(entry, event)
    yield from history.project(entry, event, changes)


def _present(entry: Entry, event: Event) -> Iterator[Change]:
    def change(id: str, **values: Any) -> Change:
        return patch(objects, id=id, changed=entry.seq, **values)

    def decided(id: str, standing: Standing, **values: Any) -> Change:
        return change(id, standing=standing, decided_at=entry.time, **values)

    match event:
        case TurnCaptured():
            is_action = event.live and event.role == "tool"
            yield from _object(
                entry,
                event.evidence_id,
                event.text,
                created_at=event.said_at,
                # On a thread of their own, so that a question stays next to its answer.
                conversation=event.conversation + ACTIONS * is_action,
                notable=is_action and not event.routine,
                role=event.role,
                place=entry.place_of(event),
            )
        case Observed():
            yield from _object(entry, event.observation_id, event.text, searchable=event.stated)
        case Pruned():
            yield from (change(id, searchable=False) for id in event.turns)
        case SignalEmitted():
            searchable = event.triage == "evidence"
            yield from _object(entry, event.signal_id, event.text, searchable=searchable)
        case ExcerptOffered():
            yield from _object(entry, event.excerpt_id, event.text, searchable=False)
            yield put(
                waiting_excerpts,
                id=event.excerpt_id,
                workspace=entry.workspace,
                person=entry.actor.person,
                expires=event.expires,
                text=event.text,
            )
        case TaskFinished():
            yield drop(waiting_excerpts, id=event.task_id)
        case gov.MemoryDrafted():
            yield from _object(
                entry,
                event.memory_id,
                standing="draft",
                audience=audience(entry.actor.person, event.scope, event.sensitivity),
                persons_word=is_persons_word(event.origin, by_person=entry.actor.is_person),
                # Until it is accepted, its turn says the same, with who said it and when.
                searchable=not event.quotes_import,
                **event.model_dump(exclude={"memory_id", "quotes_import"}),
            )
            yield from (
                put(citations, source=id, object_id=event.memory_id) for id in event.evidence
            )
        case gov.MemoryActivated():
            approval = {"approved_by": entry.actor.name, "approved_under": event.rule}
            yield decided(
                event.memory_id,
                "active",
                vouched=True,
                searchable=True,
                correction=None,
                **approval,
            )
            if event.rule == "review":
                yield change(event.memory_id, reviewer=entry.actor.person, reviewed=entry.seq)
        case gov.MemoryPromoted():
            yield change(event.memory_id, origin="validated", confidence=event.confidence)
        case gov.MemorySupported():
            yield put(
                supports,
                object_id=event.memory_id,
                source=event.source,
                person=event.person,
                time=entry.time,
            )
            yield patch(objects, id=event.memory_id, supported=True)
        case gov.ItemOpened() | gov.ItemDecided() | ItemReopened():
            yield from _item(entry, event)
        case MemoryHeld() | MemoryReleased():
            is_held = isinstance(event, MemoryHeld)
            yield change(event.memory_id, quarantined=is_held, corrected=entry.seq)
        case MemoryRestored(restoration=to):
            yield decided(event.memory_id, to.standing, **_restored(entry, to))
            if to.wording:  # The model may have changed since it was last in use.
                yield put(unembedded, text=to.wording, workspace=entry.workspace, priority=0)
            if to.standing == "evidence":  # It must take its old place in its conversation.
                yield change(event.memory_id, masked=entry.seq)
        case EdgeRemoved():
            yield patch(asked, id=event.edge_id, verdict="rejected")
            yield patch(edges, id=event.edge_id, removed_at=entry.time)
            yield change(event.source, masked=entry.seq)
        case DomainJoined():
            made = {"workspace": entry.workspace, "author": entry.actor.name, "time": entry.time}
            yield put(domains, id=event.membership_id, text=event.text, **made)
        case DomainLeft():
            yield drop(domains, id=event.membership_id)
        case EmbeddingsSet():
            yield put(switches, id=entry.workspace, is_off=event.embeddings == "off", seq=entry.seq)
        case gov.MemoryLocked():
            yield decided(event.memory_id, "locked", restated=entry.seq)
        case gov.MemoryUnlocked():
            yield decided(event.memory_id, "active")
        case gov.MemoryUpdated():
            yield change(
                event.memory_id,
                **event.model_dump(include={"text", "confidence", "retention"}, exclude_none=True),
            )
            if event.text:
                yield change(event.memory_id, restated=entry.seq)
                yield put(unembedded, text=event.text, workspace=entry.workspace, priority=0)
        case gov.MemoryRetired():
            yield decided(
                event.memory_id,
                "retired",
                retired_as=event.how,
                retired_by=entry.actor.name,
                superseded_by=event.successor,
                reason=event.text,
            )
            if event.how in notices.FINAL:
                yield change(event.memory_id, correction=event.how, corrected=entry.seq)
        case gov.Forgotten():
            retirement = {"retired_by": entry.actor.name, "reason": event.text}
            yield decided(event.object_id, "retired", **retirement)
            yield change(event.object_id, correction="forgotten", corrected=entry.seq)
        case TextMasked():
            yield from (change(id, masked=entry.seq) for id in event.objects)
            yield put(unembedded, text=event.text_id, workspace=entry.workspace, priority=1)
        case PresenceChanged():
            yield change(event.memory_id, presence=event.presence)
        case RetentionChanged():
            yield patch(objects, id=event.memory_id, retention=event.retention)
        case CapsuleFilled():
            yield change(event.memory_id, members=event.members, covers=event.covers)
        case PathsChanged():
            when = {"workspace": entry.workspace, "seq": entry.seq, "time": entry.time}
            for path in event.paths:
                yield put(paths, id=path.id, body=path.model_dump(mode="json"), **when)
        case gov.EdgeAdded():
            ends = {"source": event.source, "target": event.target, "unreviewed": event.unreviewed}
            where = {"workspace": entry.workspace, "seq": entry.seq, "time": entry.time}
            yield put(
                edges,
                id=event.edge_id,
                type=event.edge_type,
                confidence=event.confidence,
                **ends,
                **where,
            )
            yield change(event.source)  # If it is global, every workspace's index must hear of it.
        case Delivered():
            yield from delivering.delivered(entry, event)
        case RecallMissed():
            counts = event.model_dump(include={"terms", "unknown_terms", "lexical"})
            yield patch(deliveries, id=event.delivery_id, miss=event.reason, **counts)
        case FeedbackGiven():
            yield put(
                verdicts,
                id=event.feedback_id,
                workspace=entry.workspace,
                object_id=event.object_id,
                agent=entry.actor.name,
                session=entry.session,
                verdict=event.verdict,
                time=entry.time,
            )
            yield change(event.object_id, uses=event.uses, harms=event.harms)
            if event.verdict == "used":
                yield change(event.object_id, last_used_at=entry.time)
        case ReceiptGiven():
            yield from delivering.reported(entry, event)
            for id, total in event.uses.items():
                yield change(id, uses=total, last_used_at=entry.time)
        case OverrideApplied():
            fields = event.model_dump(exclude={"override_id"})
            yield put(overrides, id=event.override_id, session=entry.session, **fields)


def _item(entry: Entry, event: gov.ItemOpened | gov.ItemDecided | ItemReopened) -> Iterator[Change]:
    id, where = event.item_id, {"workspace": entry.workspace, "seq": entry.seq}
    if isinstance(event, gov.ItemDecided):
        yield from (
            drop(disputes, id=id),
            patch(asked, id=id, is_open=False, verdict=event.verdict),
        )
        return
    sides = {"later": event.object_id, "earlier": event.other_id}
    if isinstance(event, ItemReopened):
        yield patch(asked, id=id, is_open=True, verdict=None)
        yield from [put(disputes, id=id, **where, **sides)] if event.other_id else ()
        return
    is_found = event.is_found
    about = event.model_dump(include={"kind", "object_id", "other_id"})
    about["reporter"] = None if is_found else entry.actor.name
    about["edge_type"] = event.edge and event.edge.type
    yield put(asked, id=id, person=entry.actor.person, is_found=is_found, **where, **about)
    if event.kind == "dispute":
        yield put(disputes, id=id, **where, **sides)


def _restored(entry: Entry, to: gov.Restoration) -> dict[str, Any]:
    values = to.model_dump(include={"origin", "confidence"}, exclude_none=True)
    values |= dict.fromkeys(("retired_as", "retired_by", "superseded_by", "reason"))
    values |= {"restated": entry.seq, "vouched": to.standing in ACCEPTED}
    if to.wording:
        values |= {"text": to.wording, "reworded": entry.seq, "corrected": entry.seq}
    if to.standing == "draft":
        values |= dict.fromkeys(("approved_by", "approved_under", "reviewer", "reviewed"))
    if to.was != to.standing and not {to.was, to.standing} <= {"active", "locked"}:
        is_unaccepted = to.standing == "draft" and to.was != "retired"
        values |= {"correction": "unaccepted" if is_unaccepted else None, "corrected": entry.seq}
    return values


def _object(entry: Entry, id: str, text: str | None, **values: Any) -> Iterator[Change]:
    """Evidence, unless the values say otherwise."""
    row = {
        "workspace": entry.workspace,
        "standing": "evidence",
        "audience": audience(entry.actor.person),
        "author": entry.actor.name,
        "person": entry.actor.person,
        "created_at": entry.time,
        "recorded_at": entry.time,
        "seq": entry.seq,
        "changed": entry.seq,
        **values,
    }
    yield put(objects, id=id, text=text, **row)
    if row.get("searchable", True) or row["standing"] == "draft":
        # A new memory does not wait behind a long import.
        priority = int(row["standing"] == "evidence")
        yield put(unembedded, text=text, workspace=entry.workspace, priority=priority)


def derive(text: str, body: Words) -> Iterator[Change]:
    if "text" in body:
        yield put(gists, text=text, version=gist.VERSION, **gist.of(body["text"])._asdict())
    else:
        yield from graph.derive(text, body)


PROJECTION = Projection(
    "recall",
    13,
    metadata,
    project,
    keeps=(
        TurnCaptured,
        SignalEmitted,
        Observed,
        ExcerptOffered,
        OverrideApplied,
        DomainJoined,
        FileRead,
        AnchorsChanged,
        gov.MemoryDrafted,
        gov.MemoryUpdated,
        gov.MemoryRetired,
        gov.Forgotten,
        *history.KEEPS,
    ),
    derive=derive,
)
