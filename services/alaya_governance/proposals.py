"""Serving proposals for updates and edges, and turning signals into drafts."""

from dataclasses import replace

from sqlalchemy import select

from alaya import ids
from alaya.access import Actor, audience
from alaya.events import governance as gov
from alaya.events.envelope import read_event
from alaya.events.perception import SignalEmitted
from alaya.operations import review as ops
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import mentions
from alaya.runtime.todos import Todo
from alaya_governance.lookup import Lookup
from alaya_governance.projection import items
from alaya_governance.resolutions import find_delivery
from alaya_governance.rules import queue, statements

routes = Routes()


@routes.command(ops.PROPOSE_UPDATE)
async def propose_update(at: Decision, request: ops.ProposeUpdate) -> ops.UpdateProposed:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.target_object_id)
    statements.check_live(memory)
    changes = request.proposed_changes
    proposal = {"reason": request.reason, "changes": changes.model_dump(exclude_none=True)}
    change = gov.ItemOpened(
        item_id=at.new_id("item"),
        kind="update",
        object_id=memory.id,
        text=at.write(proposal, about=[memory.id]).id,
        update=gov.UpdateTerms(
            tier=changes.storage_tier,
            confidence=changes.confidence,
            retention=changes.retention_state,
        ),
        deliveries=tuple(
            [(await find_delivery(at, id)).id for id in request.source_delivery_ids or []]
        ),
    )
    at.record(queue.request(await lookup.state([memory.id]), lookup.act, change).events)
    return ops.UpdateProposed(proposal_id=change.item_id)


@routes.command(ops.PROPOSE_EDGE)
async def propose_edge(at: Decision, request: ops.ProposeEdge) -> ops.EdgeProposed:
    lookup = await Lookup.open(at)
    source = await lookup.memory(request.source_memory_id)
    target = await lookup.memory(request.target_memory_id)
    accepted = select(items.c.id).where(
        items.c.object_id == source.id,
        items.c.other_id == target.id,
        items.c.verdict == "accepted",
        items.c.change["edge"]["type"].astext == request.edge_type,
    )
    if edge_id := await at.db.scalar(accepted):
        return ops.EdgeProposed(proposal_id=edge_id, status="accepted")
    outcome = statements.propose_edge(
        await lookup.state([source.id, target.id]),
        lookup.act,
        source,
        target,
        gov.EdgeTerms(type=request.edge_type, confidence=request.confidence),
        at.note([source.id, target.id], reason=request.reason),
    )
    at.record(outcome.events)
    assert outcome.waiting
    return ops.EdgeProposed(proposal_id=outcome.waiting, status="pending")


async def draft_from_signal(service: Service, todo: Todo) -> None:
    """Done in the emitter's name, so it sees what they see. It only ever makes a draft."""
    signal = read_event(todo.data["event"])
    assert isinstance(signal, SignalEmitted)
    call = todo.call(Actor(**todo.data["actor"]), todo.data["session"])
    await service.decide(call, lambda at: _draft(at, signal), Done, cause=todo.data["cause"])


async def _draft(at: Decision, signal: SignalEmitted) -> Done:
    lookup = await Lookup.open(at)
    said = (await words.read(at.db, [signal.text])).get(signal.text)
    if not said or not signal.text:
        at.events.append(gov.SignalMerged(signal_id=signal.signal_id, memory_id=None))
        return Done()
    if memory := await lookup.saying(said, audience(at.actor.person, signal.scope)):
        at.events.append(gov.SignalMerged(signal_id=signal.signal_id, memory_id=memory.id))
        # The signal repeats the memory, so forgetting the memory must erase it and its source.
        source = select(mentions.c.text_id).where(mentions.c.object_id == signal.signal_id)
        for text_id in await at.db.scalars(source):
            at.link(text_id, about=[memory.id])
    else:
        cited = [await lookup.maybe(label) for label in said["evidence"] if ids.is_prefix(label)]
        draft = gov.MemoryDrafted(
            memory_id=signal.signal_id,
            text=signal.text,
            dimension=signal.dimension,
            scope=signal.scope,
            origin="transcript" if signal.task_id else "agent_inferred",
            confidence=signal.confidence,
            evidence=tuple(dict.fromkeys(found.id for found in cited if found)),
        )
        memory = statements.drafted(draft, lookup.act)
        state = await lookup.state()
        at.record(statements.state_memory(state, lookup.act, draft, reviewed=True).events)
    links = {(kind, found) for kind, id in signal.links if (found := await lookup.maybe(id))}
    state = await lookup.state([memory.id])
    state = replace(state, memories={**state.memories, memory.id: memory})
    for edge_type, target in sorted(links, key=lambda link: (link[0], link[1].id)):
        if target.is_live and target.id != memory.id:
            terms = gov.EdgeTerms(
                type=edge_type,
                confidence=signal.confidence,
                trigger="candidate_signal_ref",
                signal_id=signal.signal_id,
            )
            at.record(
                statements.propose_edge(state, lookup.act, memory, target, terms, None).events
            )
    return Done()
