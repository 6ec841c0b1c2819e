"""Taking things back: who may revert what, what that puts in doubt, and what an undo does."""

from collections.abc import Iterable

from alaya.errors import Refused
from alaya.events import Event
from alaya.events.governance import UNDO, Forgotten, ItemDecided, ItemOpened, RevertTerms
from alaya_governance.rules import policy, queue, statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State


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


def check_comeback(memory: Memory, rival: Memory) -> None:
    """For one that a revert or a lift brings back into a dispute."""
    if memory.standing == rival.standing == "locked" and not (
        memory.quarantined or rival.quarantined
    ):
        raise Refused(
            f"The lock {memory.name} would come back, and it opposes the lock {rival.name}.",
            hint="Unlock or retract one of them, and try again.",
            code="LOCK_CONFLICT",
        )


def shake(state: State, act: Act, derived: Iterable[tuple[str, str]]) -> list[Event]:
    """Each memory, whose source was retired, goes back to review: does it still hold?"""
    asked: dict[str, Event] = {}
    for id, source in derived:
        memory, refreshes = state.memories[id], state.open_items(id, "evidence_refresh")
        is_asked = any(item.change.shaken_by for item in refreshes)
        if memory.is_live and memory.supersedes != source and not is_asked:
            named = {"item_id": act.new_id("shaken", id), "object_id": id, "shaken_by": source}
            asked.setdefault(id, ItemOpened.model_validate({"kind": "evidence_refresh", **named}))
    return list(asked.values())


def take_back(state: State, act: Act, memory: Memory, *, vouched: bool) -> Outcome:
    """What nobody vouched for is the importer's own, under any policy, and goes at once. What
    somebody did vouch for keeps its history."""
    if vouched:
        own = Act(act.actor, act.now, act.new_id(memory.id))
        return statements.change_standing(state, own, memory, "retraction")
    events: list[Event] = [Forgotten(object_id=memory.id, rule=UNDO)]
    waiting = state.open_items(memory.id) if memory.standing == "draft" else ()
    return Outcome(events + [ItemDecided(item_id=one.id, verdict="superseded") for one in waiting])
