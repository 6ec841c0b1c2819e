"""Serving decisions on the queue, and who makes them when."""

from alaya.errors import AlayaError, Forbidden, Invalid, NotFound, Refused
from alaya.events import Event
from alaya.events.governance import Forgotten, ItemOpened, MemoryRetired
from alaya.operations import proposals as soul
from alaya.operations import review as ops
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.vocabulary import Verdict
from alaya_governance.erasure import forgetting
from alaya_governance.identity import roster
from alaya_governance.lookup import Lookup, item_of
from alaya_governance.review import suggestions
from alaya_governance.review.listings import matching_edges
from alaya_governance.rules import pairs, queue, waiting
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Item, Memory, State
from alaya_governance.statements import stating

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


@routes.command(ops.DECIDE)
async def decide_many(at: Decision, request: ops.DecideMany) -> ops.ManyDecided:
    """In one entry, where each decision sees those before it."""
    lookup, verdict = await Lookup.open(at), _VERDICTS[request.verdict]
    decided, refused = [], []
    for index, given in enumerate(request.ids):
        try:
            item = await lookup.item(given)
            decided.append(await _decide(at, lookup, item, verdict, request.reason))
        except (Invalid, Forbidden, NotFound, Refused) as error:
            refused.append(_refusal(index, error))
    return ops.ManyDecided(decided=decided, refused=refused)


def _refusal(index: int, error: AlayaError) -> ops.Refusal:
    return ops.Refusal(index=index, status=error.status, **error.as_json()["error"])


@routes.command(ops.SETTLE)
async def settle(at: Decision, request: ops.Settle) -> ops.Decided:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id, "dispute")
    state = await lookup.state(item.ends, [item])
    winner = queue.kept_of(state, item, request.keep)
    reason = at.note(item.ends, reason=request.reason)
    outcome = queue.settle(state, lookup.act, item.id, winner, reason)
    return await _record(at, lookup, state, item, outcome, winner)


@routes.command(ops.ASSIGN)
async def assign(at: Decision, request: ops.Assign) -> ops.Assigned:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id)
    tokens = await roster.working_here(at)
    reviewers = {one.person for one in tokens if one.role != "agent" and not one.limits.read_only}
    state = await lookup.state(item.ends)
    event = waiting.assign(state, lookup.act, item, request.person, request.deadline, reviewers)
    at.events.append(event)
    return ops.Assigned(id=item.id, assignee=event.assignee, deadline=event.deadline)


@routes.command(ops.DEFER)
async def defer(at: Decision, request: ops.Defer) -> ops.Deferred:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.id)
    reason = at.note(item.ends, reason=request.reason)
    at.events.append(event := waiting.defer(lookup.act, item, request.until, reason))
    return ops.Deferred(id=item.id, until=event.until)


@routes.command(soul.REVIEW_PROPOSAL)
async def review_proposal(at: Decision, request: soul.ReviewProposal) -> soul.ProposalReviewed:
    lookup = await Lookup.open(at)
    item = await lookup.item(request.proposal_id)
    queue.check_open(item)
    decided = await _decide(at, lookup, item, _VERDICTS[request.verdict], request.reason)
    return soul.ProposalReviewed(proposal_id=item.id, resolution_state=decided.verdict)


@routes.command(soul.REVIEW_EDGES)
async def review_edges(at: Decision, request: soul.ReviewEdges) -> soul.EdgesReviewed:
    lookup = await Lookup.open(at)
    verdict, reviewed, refusal = _VERDICTS[request.verdict], [], None
    for row in (await at.db.execute(matching_edges(lookup, request.filter))).mappings().all():
        try:
            reviewed.append(await _decide(at, lookup, item_of(row), verdict, request.reason))
        except (Forbidden, Refused) as error:
            refusal = error  # The reviewer's own proposals stay for somebody else.
    if refusal and not reviewed:
        raise refusal
    return soul.EdgesReviewed(
        accepted_count=sum(one.verdict == "accepted" for one in reviewed),
        rejected_count=sum(one.verdict == "rejected" for one in reviewed),
        reviewed_proposal_ids=[one.id for one in reviewed],
    )


async def _decide(
    at: Decision, lookup: Lookup, item: Item, verdict: Verdict, reason: str | None
) -> ops.Decided:
    state = await lookup.state(item.ends, [item])
    revised, found = None, list[Event]()
    if item.change.kind == "update" and verdict == "accepted" and not item.verdict:
        revised, found = await _revised(at, lookup, state.memories[item.change.object_id], item)
        rivals = [id for one in found if isinstance(one, ItemOpened) for id in Item(one, "").ends]
        state = await lookup.state([*item.ends, *rivals], [item])
    elif (
        item.change.kind == "erasure" and verdict == "accepted" and not state.items[item.id].verdict
    ):
        if item.change.garden:
            await suggestions.check_erasure(at, item.change.object_id, item.change.garden.seen)
        else:
            found = await forgetting.along_with(at, lookup, item.change.object_id)
    note = at.note(item.ends, reason=reason)
    outcome = queue.decide(
        state, lookup.act, item.id, verdict, reason=note, revised=revised, found=found
    )
    return await _record(at, lookup, state, item, outcome)


async def _record(
    at: Decision,
    lookup: Lookup,
    state: State,
    item: Item,
    outcome: Outcome,
    winner: Memory | None = None,
) -> ops.Decided:
    if disputes := await stating.unpaired_locks(at, lookup, state, outcome.events):
        at.record(disputes)  # The item waits until they are settled.
        state, outcome = await lookup.state(item.ends, [item]), Outcome(waiting=item.id)
    at.record(outcome.events)
    state = state.after(lookup.act, outcome.events)
    memory = state.memories[winner.id if winner else item.change.object_id]
    retired = (one.memory_id for one in outcome.events if isinstance(one, MemoryRetired))
    erases = any(isinstance(one, Forgotten) for one in outcome.events)
    return ops.Decided(
        erasure_id=at.call.command if erases else None,
        id=item.id,
        kind=item.change.kind,
        verdict=state.items[item.id].verdict or "pending",
        object_id=memory.id,
        standing=memory.standing,
        approvals_needed=outcome.approvals_needed,
        conflicts_with=list(stating.conflicts(lookup, state, memory.id).values()),
        retired=[id for id in retired if pairs.may_see(lookup.viewer, state.memories[id])],
    )


async def _revised(
    at: Decision, lookup: Lookup, memory: Memory, item: Item
) -> tuple[str | None, list[Event]]:
    """The memory's words as they are now, with the proposal's worked in; and what they dispute."""
    said = await words.read(at.db, [memory.text, item.change.text])
    said |= {text.id: text.words for text in at.texts}  # An earlier update in the same batch.
    changes = said.get(item.change.text, {}).get("changes", {})
    new = {word: changes[name] for name, word in _WORDED_CHANGES.items() if name in changes}
    if not new or memory.text not in said:
        return None, []
    # A capsule no longer quotes its members, and a structure may no longer be what is said.
    new |= {"covers": None, "structure": None} if "text" in new else {}
    revised = at.write({**said[memory.text], **new}, about=[memory.id]).id
    if "text" not in new:
        return revised, []
    found = await stating.disputes_of(at, lookup, memory, new["text"], as_lock=False, afresh=True)
    return revised, found
