"""What taking back an import does to each thing that it brought, and who may revert what."""

from alaya.events import Event
from alaya.events.governance import UNDO, Forgotten, ItemDecided, ItemOpened, RevertTerms
from alaya_governance.rules import policy, queue, statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State

REVERT = "revert"  # The rule under which a span's turns leave recall.


def put_back(state: State, act: Act, lead: str, terms: RevertTerms, reason: str | None) -> Outcome:
    """The policy has the say that it has on any change, so a revert is no way round a review."""
    memory, first = state.memories[lead], next(iter(terms.restorations), None)
    if first and first.standing == "retired" and terms == RevertTerms(restorations=(first,)):
        is_free = policy.at_once(state, act.actor, "retraction", memory)
        if memory.standing == "draft" and lead in state.items and not is_free:
            return queue.decide(state, act, lead, "rejected", reason=reason)
        return statements.change_standing(state, act, memory, "retraction", reason)
    others = (id for id in terms.named if id != lead and state.memories[id].is_shared)
    named = {"item_id": act.new_id("item"), "object_id": lead, "other_id": next(others, None)}
    change = ItemOpened.model_validate({"kind": "revert", "revert": terms, "text": reason, **named})
    return queue.request(state, act, change)


def take_back(state: State, act: Act, memory: Memory, *, vouched: bool) -> Outcome:
    """What nobody vouched for is the importer's own, under any policy, and goes at once. What
    somebody did vouch for keeps its history."""
    if vouched:
        own = Act(act.actor, act.now, act.new_id(memory.id))
        return statements.change_standing(state, own, memory, "retraction")
    events: list[Event] = [Forgotten(object_id=memory.id, rule=UNDO)]
    waiting = state.open_items(memory.id) if memory.standing == "draft" else ()
    return Outcome(events + [ItemDecided(item_id=one.id, verdict="superseded") for one in waiting])
