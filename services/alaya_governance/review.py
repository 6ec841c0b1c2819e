"""Serving decisions on the queue, and the choice of policy."""

from alaya.errors import Forbidden
from alaya.events.governance import PolicySet
from alaya.operations import review as ops
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.vocabulary import Verdict
from alaya_governance.listings import matching_edges
from alaya_governance.lookup import Lookup, item_of
from alaya_governance.rules import queue
from alaya_governance.rules.effects import standing_after
from alaya_governance.rules.state import Item, Memory

routes = Routes()

_VERDICTS: dict[str, Verdict] = {"accept": "accepted", "reject": "rejected"}
_WORDED_CHANGES = {"content": "text", "domain_tags": "tags", "evidence_refs": "evidence"}


@routes.command(ops.ACCEPT)
async def accept(at: Decision, request: ops.Accept) -> ops.Decided:
    lookup = await Lookup.open(at)
    return await _decide(at, lookup, await lookup.item(request.id), "accepted", request.reason)


@routes.command(ops.REJECT)
async def reject(at: Decision, request: ops.Reject) -> ops.Decided:
    lookup = await Lookup.open(at)
    return await _decide(at, lookup, await lookup.item(request.id), "rejected", request.reason)


@routes.command(ops.REVIEW_PROPOSAL)
async def review_proposal(at: Decision, request: ops.ReviewProposal) -> ops.ProposalReviewed:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.proposal_id)
    if item.verdict:
        raise queue.already_decided(item)
    decided = await _decide(at, lookup, item, _VERDICTS[request.verdict], request.reason)
    return ops.ProposalReviewed(proposal_id=item.id, resolution_state=decided.verdict)


@routes.command(ops.REVIEW_EDGES)
async def review_edges(at: Decision, request: ops.ReviewEdges) -> ops.EdgesReviewed:
    lookup = await Lookup.open(at)
    verdict, reviewed, refusal = _VERDICTS[request.verdict], [], None
    for row in (await at.db.execute(matching_edges(lookup, request.filter))).mappings().all():
        try:
            reviewed.append((await _decide(at, lookup, item_of(row), verdict, request.reason)).id)
        except Forbidden as error:
            refusal = error  # The reviewer's own proposals stay for somebody else.
    if refusal and not reviewed:
        raise refusal
    return ops.EdgesReviewed(
        accepted_count=len(reviewed) if verdict == "accepted" else 0,
        rejected_count=len(reviewed) if verdict == "rejected" else 0,
        reviewed_proposal_ids=reviewed,
    )


@routes.command(ops.SET_POLICY)
async def set_policy(at: Decision, request: ops.SetPolicy) -> ops.PolicyChosen:
    at.events.append(PolicySet(preset=request.preset))
    return ops.PolicyChosen(preset=request.preset)


async def _decide(
    at: Decision, lookup: Lookup, item: Item, verdict: Verdict, reason: str | None
) -> ops.Decided:
    named = [id for id in (item.change.object_id, item.change.other_id) if id]
    state = await lookup.state(named, [item])
    memory = state.memories[item.change.object_id]
    events = queue.decide(
        state,
        lookup.act,
        item.id,
        verdict,
        reason=at.note(named, reason=reason),
        revised=await _revised(at, memory, item) if item.change.kind == "update" else None,
    )
    at.record(events)
    return ops.Decided(
        id=item.id,
        kind=item.change.kind,
        verdict=verdict,
        object_id=memory.id,
        standing=standing_after(memory, events),
    )


async def _revised(at: Decision, memory: Memory, item: Item) -> str | None:
    """The memory's words as they are now, with the proposal's worked in."""
    said = await words.read(at.db, [memory.text, item.change.text])
    changes = said.get(item.change.text, {}).get("changes", {})
    new = {word: changes[name] for name, word in _WORDED_CHANGES.items() if name in changes}
    if not new or memory.text not in said:
        return None
    return at.write({**said[memory.text], **new}, about=[memory.id]).id
