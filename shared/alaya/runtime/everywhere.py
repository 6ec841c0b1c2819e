"""What every service projects alike, into the runtime's own tables."""

from collections.abc import Iterator

from alaya.events import Entry, Event
from alaya.events.governance import Forgotten, PolicySet
from alaya.events.privacy import SCRUBBED, PrivacySet, ScrubBegan, TablesScrubbed
from alaya.events.repair import AgentQuarantined, AgentReleased
from alaya.runtime import tables
from alaya.runtime.postgres.changes import Change, drop, put
from alaya.runtime.todos import close_todo, open_todo
from alaya.vocabulary import ServiceName

SCRUB = "scrub"

_CONCERNED = {Forgotten, PolicySet, PrivacySet, ScrubBegan, *SCRUBBED.values()}
_CONCERNED |= {AgentQuarantined, AgentReleased}


def project(service: ServiceName, entry: Entry, event: Event) -> Iterator[Change]:
    if type(event) not in _CONCERNED:  # Most are not, and matching a model's class is slow.
        return
    match event:
        case Forgotten():
            yield put(tables.forgotten, id=event.object_id)
        case PolicySet():
            yield put(tables.policies, id=entry.workspace, preset=event.preset)
        case PrivacySet():
            whose = {
                "workspace": entry.workspace,
                "person": event.person or tables.WORKSPACE_ITSELF,
            }
            yield put(tables.privacy_terms, body=event.terms.model_dump(mode="json"), **whose)
        case AgentQuarantined():
            made = {"time": entry.time, "decided_by": entry.actor.name, "text": event.text}
            yield put(tables.quarantines, workspace=entry.workspace, agent=event.agent, **made)
        case AgentReleased():
            yield drop(tables.quarantines, workspace=entry.workspace, agent=event.agent)
        case ScrubBegan() if service in SCRUBBED:
            yield open_todo(entry, SCRUB, event.scrub_id, cause=entry.id)
        case TablesScrubbed() if service == event.WRITER:
            yield close_todo(event.scrub_id)
