"""How events change recall's tables of code."""

from collections.abc import Iterator

from alaya.events import Entry, Event
from alaya.events.code import AnchorsChecked, CodeChanged, FileDropped, FileRead
from alaya.events.governance import Forgotten
from alaya.events.perception import TaskFinished
from alaya.events.privacy import TextMasked
from alaya.events.recall import AxisOpened
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.tables import WORKSPACE_ITSELF, words
from alaya.runtime.texts import Words
from alaya.runtime.todos import close_todo, open_todo
from alaya_recall.graph.tables import axes, codebases, digests, files, maskings, trunks

_CONCERNED = {FileRead, FileDropped, CodeChanged, AnchorsChecked, Forgotten, TextMasked}
_CONCERNED |= {AxisOpened, TaskFinished}


def project(entry: Entry, event: Event) -> Iterator[Change]:
    if type(event) not in _CONCERNED:
        return
    match event:
        case FileRead():
            yield put(
                files,
                id=event.file_id,
                workspace=entry.workspace,
                person=event.person or WORKSPACE_ITSELF,
                agent=entry.actor.name,
                seq=entry.seq,
                added_by=None if event.replaces else event.change_id,
                **event.model_dump(include={"project", "text", "gone"}),
            )
            yield from [drop(words, id=event.replaces)] * bool(event.replaces)
        case FileDropped():
            yield from (drop(files, id=event.file_id), drop(words, id=event.replaces))
        case CodeChanged():
            yield put(codebases, id=entry.workspace, seq=entry.seq)
            if event.commit:
                yield put(
                    trunks, id=event.project, commit=event.commit, committed_at=event.committed_at
                )
            read = (one for one in entry.events if isinstance(one, FileRead))
            versions = [(one.replaces, one.text) for one in read]
            whose = event.model_dump(include={"change_id", "person"})
            yield open_todo(entry, "anchors", entry.id, cause=entry.id, versions=versions, **whose)
        case AnchorsChecked():
            yield close_todo(event.cause_id)
        case Forgotten():
            yield patch(codebases, id=entry.workspace, seq=entry.seq)
        case TextMasked():
            yield put(maskings, id=entry.workspace, seq=entry.seq)
        case AxisOpened():
            yield put(
                axes, id=event.task_id, **event.model_dump(include={"question", "text", "expires"})
            )
        case TaskFinished():
            yield drop(axes, id=event.task_id)


def derive(text: str, body: Words) -> Iterator[Change]:
    if "reader" in body:
        yield put(
            digests, text=text, **{name: body.get(name) for name in ("path", "digest", "reader")}
        )
