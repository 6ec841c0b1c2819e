"""How events change perception's tables."""

from collections.abc import Iterator
from typing import Any

from alaya.access import audience
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.code import CodeChanged, FileDropped, FileRead
from alaya.events.garden import GistWanted, GistWritten
from alaya.events.perception import (
    ExtractionDeferred,
    ExtractionSet,
    Observed,
    Pruned,
    SignalEmitted,
    TaskClaimed,
    TaskFinished,
    TaskOpened,
    TurnCaptured,
)
from alaya.events.recall import AxisOpened, ExcerptOffered
from alaya.events.repair import MemoryHeld, MemoryReleased, MemoryRestored
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.projections import Projection
from alaya.runtime.todos import close_todo, open_todo, origin_of
from alaya.vocabulary import ACCEPTED
from alaya_perception.rules.tasks import DOCUMENT, EXTRACTION, LIFE, RESEARCH
from alaya_perception.tables import (
    doubts,
    files,
    gists,
    memories,
    metadata,
    modes,
    notes,
    observations,
    sessions,
    set_aside,
    tasks,
    trunks,
    turns,
)

_EVENTS_IN_AN_ENTRY = 100_000


_ALL_TASKS = (tasks, doubts, gists)


def project(entry: Entry, event: Event) -> Iterator[Change]:
    yield from _pairs(entry, event)
    match event:
        case TurnCaptured():
            yield from _turn(entry, event)
        case SignalEmitted() if event.note:
            yield put(notes, id=event.signal_id, note=event.note, seq=entry.seq)
        case gov.Forgotten() if event.rule == gov.UNDO:
            yield patch(turns, id=event.object_id, undone=True)
            yield patch(notes, id=event.object_id, undone=True)
        case gov.MemoryRetired(rule=gov.REVERT):
            yield put(set_aside, id=event.memory_id)
        case MemoryRestored():
            yield drop(set_aside, id=event.memory_id)
        case ExcerptOffered(excerpt_id=id):
            yield _task(entry, event, id=id, evidence=id, turn_index=event.turn_index)
        case TaskOpened(extractor="host"):
            kind = DOCUMENT if event.role == "document" else EXTRACTION
            about = event.model_dump(include={"role", "import_id"})
            yield _task(
                entry, event, id=event.task_id, evidence=event.evidence_id, kind=kind, **about
            )
        case AxisOpened(task_id=id):
            yield _task(entry, event, id=id, evidence=id, kind=RESEARCH)
        case TaskOpened():
            yield open_todo(
                entry, "extract", event.task_id, event=event.stored(), **origin_of(entry)
            )
        case ExtractionDeferred():
            said = [one.stored() for one in entry.events if isinstance(one, TurnCaptured)]
            yield open_todo(
                entry, "deferred", event.task_id, bulk=True, turns=said, **origin_of(entry)
            )
        case ExtractionSet(mode="default"):
            yield drop(modes, id=entry.workspace)
        case ExtractionSet():
            yield put(modes, id=entry.workspace, mode=event.mode)
        case TaskClaimed():
            lease = {"claimant": entry.actor.name, "lease_until": event.until}
            yield from (patch(table, id=event.task_id, **lease) for table in _ALL_TASKS)
        case TaskFinished():
            for table in _ALL_TASKS:
                yield patch(table, id=event.task_id, result=event.result)
            yield close_todo(event.task_id)
        case GistWanted(task_id=id):
            whose = {"workspace": entry.workspace, "person": entry.actor.person}
            times = {"created_at": entry.time, "expires": entry.time + LIFE}
            yield put(gists, id=id, memory_id=event.memory_id, text=event.wording, **whose, **times)
            yield open_todo(entry, "gist", id, cause=entry.id)
        case GistWritten():
            yield close_todo(event.task_id)
        case Observed():
            fields = event.model_dump(exclude={"observation_id"})
            yield put(observations, id=event.observation_id, agent=entry.actor.name, **fields)
        case Pruned():
            yield from (patch(turns, id=id, routine=False) for id in event.turns)
        case FileRead():
            fields = event.model_dump(include={"text", "content"})
            yield put(files, id=event.file_id, agent=entry.actor.name, **fields)
        case FileDropped():
            yield drop(files, id=event.file_id)
        case CodeChanged(commit=str()):
            yield put(trunks, id=event.project, commit=event.commit)


def _pairs(entry: Entry, event: Event) -> Iterator[Change]:
    person = entry.actor.person
    match event:
        case gov.MemoryDrafted():
            yield put(
                memories,
                id=event.memory_id,
                workspace=entry.workspace,
                person=person,
                audience=audience(person, event.scope, event.sensitivity),
                dimension=event.dimension,
                scope=event.scope,
                text=event.text,
            )
        case gov.MemoryActivated():
            yield patch(memories, id=event.memory_id, vouched=True)
        case gov.MemoryUpdated() if event.text:
            yield patch(memories, id=event.memory_id, text=event.text)
        case gov.MemoryRetired():
            yield patch(memories, id=event.memory_id, retired=True)
        case gov.Forgotten():
            yield drop(memories, id=event.object_id)
        case MemoryHeld() | MemoryReleased():
            yield patch(memories, id=event.memory_id, quarantined=isinstance(event, MemoryHeld))
        case MemoryRestored(restoration=to):
            vouched, retired = to.standing in ACCEPTED, to.standing == "retired"
            yield patch(memories, id=to.memory_id, vouched=vouched, retired=retired)
            if to.wording:
                yield patch(memories, id=to.memory_id, text=to.wording)
        case gov.PairDoubted():
            yield put(
                doubts,
                id=event.task_id,
                workspace=entry.workspace,
                person=person,
                session=entry.session,
                created_at=entry.time,
                expires=entry.time + LIFE,
                memory_id=event.memory_id,
                other_id=event.other_id,
                text=event.texts[0],
                other_text=event.texts[1],
            )


def _turn(entry: Entry, turn: TurnCaptured) -> Iterator[Change]:
    place = entry.place_of(turn)
    yield put(
        turns,
        id=turn.evidence_id,
        conversation=turn.conversation,
        role=turn.role,
        text=turn.text,
        said=turn.said,
        said_at=turn.said_at,
        place=entry.seq * _EVENTS_IN_AN_ENTRY + place,
        live=turn.live,
        routine=turn.routine,
        agent=entry.actor.name,
    )
    if turn.live:
        whose = {"workspace": entry.workspace, "person": entry.actor.person}
        yield put(
            sessions, id=turn.conversation, agent=entry.actor.name, last_at=turn.said_at, **whose
        )


def _task(entry: Entry, event: ExcerptOffered | TaskOpened | AxisOpened, **values: Any) -> Change:
    return put(
        tasks,
        workspace=entry.workspace,
        person=entry.actor.person,
        agent=entry.actor.name,
        text=event.text,
        session=entry.session,
        created_at=entry.time,
        expires=event.expires,
        **values,
    )


PROJECTION = Projection(
    "perception", 9, metadata, project, keeps=(ExcerptOffered, TaskOpened, Observed, AxisOpened)
)
