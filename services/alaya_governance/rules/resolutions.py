"""The six things that a caller can say about something it was given."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from alaya.errors import Invalid, Refused
from alaya.events import Event
from alaya.events.governance import ItemDecided, ItemOpened, MemoryLocked
from alaya.vocabulary import Verdict
from alaya_governance.rules import effects, policy, queue, statements
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State


@dataclass(frozen=True, slots=True)
class Ruling:
    status: Literal["applied", "deferred", "noop"]
    outcome: Outcome


def not_relevant() -> Ruling:
    return Ruling("noop", Outcome())


def confirm(state: State, act: Act, memory: Memory) -> Ruling:
    """Where the policy wants a reviewer, a confirmation only adds a source."""
    if memory.standing == "evidence":
        return not_relevant()
    statements.check_live(memory)
    if memory.standing != "draft":
        may_wake = state.policy == "solo" or act.actor.is_person
        events = effects.move(memory, "hot") if may_wake else []
        return Ruling("applied" if events else "noop", Outcome(events))
    rule = policy.on_delivery(state, act.actor, memory, accepting=True)
    if rule is None:
        return Ruling("applied", statements.restate(state, act, memory))
    events = effects.activate(state, memory, rule)
    if any(isinstance(event, MemoryLocked) for event in events):  # The quorum has a say.
        return Ruling("applied", queue.decide(state, act, memory.id, "accepted"))
    return Ruling("applied", Outcome(_as(events, memory, "accepted")))


def reject(state: State, act: Act, memory: Memory, reason: str | None) -> Ruling:
    if not memory.is_live:
        return not_relevant()
    rule = memory.standing == "draft" and policy.on_delivery(
        state, act.actor, memory, accepting=False
    )
    if rule:
        events = effects.retire(state, memory, "rejected", rule, reason=reason)
        return Ruling("applied", Outcome(_as(events, memory, "rejected")))
    return Ruling("applied", statements.change_standing(state, act, memory, "retraction", reason))


def stale(state: State, act: Act, memory: Memory, reason: str | None) -> Ruling:
    if memory.standing == "locked":
        raise Refused(
            f"Memory {memory.name} is locked, so it cannot go dormant.",
            hint="Ask for it to be unlocked, or resolve it with `correct`.",
            code="LOCKED",
        )
    if memory.standing != "active" or memory.presence == "dormant":
        return not_relevant()
    change = ItemOpened(item_id=act.new_id("item"), kind="stale", object_id=memory.id, text=reason)
    return Ruling("applied", queue.request(state, act, change))


def defer(state: State, act: Act, memory: Memory, until: datetime, reason: str | None) -> Ruling:
    """Opens an obligation: an item that joins the queue at that time, to ask if this holds."""
    statements.check_live(memory)
    if until <= act.now:
        raise Invalid("`defer_until` is in the past.", hint="Give a time in the future.")
    change = ItemOpened(
        item_id=act.new_id("item"),
        kind="evidence_refresh",
        object_id=memory.id,
        due=until,
        text=reason,
    )
    return Ruling("deferred", queue.request(state, act, change))


def _as(events: list[Event], draft: Memory, verdict: Verdict) -> list[Event]:
    """The draft's own item was decided here, not overtaken."""
    overtaken = ItemDecided(item_id=draft.id, verdict="superseded")
    decided = ItemDecided(item_id=draft.id, verdict=verdict)
    return [decided if event == overtaken else event for event in events]
