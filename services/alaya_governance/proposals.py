"""Serving proposals for updates and edges."""

from sqlalchemy import select

from alaya.events import governance as gov
from alaya.operations import proposals as ops
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya_governance import stating
from alaya_governance.lookup import Lookup
from alaya_governance.resolutions import find_delivery
from alaya_governance.rules import queue, sensitivity, statements
from alaya_governance.tables import items

routes = Routes()


@routes.command(ops.PROPOSE_UPDATE)
async def propose_update(at: Decision, request: ops.ProposeUpdate) -> ops.UpdateProposed:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.target_object_id)
    statements.check_live(memory)
    changes = request.proposed_changes
    proposal = {"reason": request.reason, "changes": changes.model_dump(exclude_none=True)}
    text = at.write(proposal, about=[memory.id])
    content = text.words["changes"].get("content") or ""
    sources = await stating.cited(lookup, changes.evidence_refs or ())
    level = sensitivity.of(at.actor, "public", content, sources)
    sensitivity.check_fits(level, memory, replacing=False)
    change = gov.ItemOpened(
        item_id=at.new_id("item"),
        kind="update",
        object_id=memory.id,
        text=text.id,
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
    if outcome.waiting:
        return ops.EdgeProposed(proposal_id=outcome.waiting, status="pending")
    (edge,) = (one for one in outcome.events if isinstance(one, gov.EdgeAdded))  # By a rule.
    return ops.EdgeProposed(proposal_id=edge.edge_id, status="accepted")
