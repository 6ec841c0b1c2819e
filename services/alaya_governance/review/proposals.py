"""Serving proposals for updates and edges."""

from collections.abc import Callable

from sqlalchemy import select

from alaya.events import governance as gov
from alaya.operations import proposals as ops
from alaya.operations.memories import CONNECT, Connect, Connected
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya_governance.lookup import Lookup
from alaya_governance.review.resolutions import find_delivery
from alaya_governance.rules import origins, queue, sensitivity, statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State
from alaya_governance.statements import stating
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
    ends = (request.source_memory_id, request.target_memory_id)
    terms = gov.EdgeTerms(type=request.edge_type, confidence=request.confidence)
    id, waits = await _link(at, ends, terms, request.reason, statements.propose_edge)
    return ops.EdgeProposed(proposal_id=id, status="pending" if waits else "accepted")


@routes.command(CONNECT)
async def connect(at: Decision, request: Connect) -> Connected:
    terms = gov.EdgeTerms(
        type=request.edge_type, confidence=origins.of(at.actor, None, replaces=False)[1]
    )
    ends = (request.object_id, request.other_id)
    id, waits = await _link(at, ends, terms, request.reason, statements.connect)
    return Connected(edge_id=id, review_id=id if waits else None)


async def _link(
    at: Decision,
    ends: tuple[str, str],
    terms: gov.EdgeTerms,
    reason: str | None,
    ask: Callable[[State, Act, Memory, Memory, gov.EdgeTerms, str | None], Outcome],
) -> tuple[str, bool]:
    """The edge's id, and whether it waits for review."""
    lookup = await Lookup.open(at)
    source, target = [await lookup.memory(id) for id in ends]
    accepted = select(items.c.id).where(
        items.c.object_id == source.id,
        items.c.other_id == target.id,
        items.c.verdict == "accepted",
        items.c.change["edge"]["type"].astext == terms.type,
    )
    if edge_id := await at.db.scalar(accepted):
        return edge_id, False
    state, note = (
        await lookup.state([source.id, target.id]),
        at.note([source.id, target.id], reason=reason),
    )
    outcome = ask(state, lookup.act, source, target, terms, note)
    at.record(outcome.events)
    if outcome.waiting:
        return outcome.waiting, True
    (edge,) = (one for one in outcome.events if isinstance(one, gov.EdgeAdded))
    return edge.edge_id, False
