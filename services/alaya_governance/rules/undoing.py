"""What taking back an import does to each thing that it brought."""

from alaya.events import Event
from alaya.events.governance import UNDO, Forgotten, ItemDecided
from alaya_governance.rules import statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State


def take_back(state: State, act: Act, memory: Memory, *, vouched: bool) -> Outcome:
    """What nobody vouched for is the importer's own, under any policy, and goes at once. What
    somebody did vouch for keeps its history."""
    if vouched:
        own = Act(act.actor, act.now, act.new_id(memory.id))
        return statements.change_standing(state, own, memory, "retraction")
    events: list[Event] = [Forgotten(object_id=memory.id, rule=UNDO)]
    waiting = state.open_items(memory.id) if memory.standing == "draft" else ()
    return Outcome(events + [ItemDecided(item_id=one.id, verdict="superseded") for one in waiting])
