"""Stating a memory, and asking to change its standing."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from alaya.access import audience
from alaya.errors import Forbidden, Invalid, Refused
from alaya.events.governance import EdgeTerms, ItemOpened, MemoryDrafted
from alaya.vocabulary import Origin
from alaya_governance.rules import effects, queue
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State

# The starting confidences and the terms for edges are those of the `soul.*` tools.
CONFIDENCE: dict[Origin, float] = {"stated": 0.9, "corrected": 0.9, "agent_inferred": 0.6}
EDGE_CONFIDENCE_CAP = 0.5
EDGE_LIFE = timedelta(days=30)


def drafted(draft: MemoryDrafted, act: Act) -> Memory:
    return Memory(
        id=draft.memory_id,
        standing="draft",
        person=act.actor.person,
        audience=audience(act.actor.person, draft.scope, draft.sensitivity),
        dimension=draft.dimension,
        scope=draft.scope,
        sensitivity=draft.sensitivity,
        supersedes=draft.supersedes,
        text=draft.text,
    )


def state_memory(
    state: State,
    act: Act,
    draft: MemoryDrafted,
    *,
    wanted: Literal["draft", "lock"] = "draft",
    reviewed: bool = False,
) -> Outcome:
    """Every memory starts as a draft. `reviewed` sends it to the queue whoever states it."""
    if draft.sensitivity == "sensitive" and not act.actor.is_person:
        raise Forbidden(
            "An agent cannot write a sensitive memory.",
            hint="Ask the person to state it, or use `private`.",
        )
    # The item shares the draft's id, so a reviewer has one id to type.
    change = ItemOpened(item_id=draft.memory_id, kind=wanted, object_id=draft.memory_id)
    if reviewed:
        return Outcome([draft, change], waiting=change.item_id)
    state = replace(state, memories={**state.memories, draft.memory_id: drafted(draft, act)})
    outcome = queue.request(state, act, change)
    return Outcome([draft, *outcome.events], outcome.waiting)


def restate(state: State, act: Act, memory: Memory) -> Outcome:
    """Saying it again makes no second memory. From a person, it accepts a draft or wakes one."""
    if memory.standing == "draft":
        change = ItemOpened(item_id=act.new_id("item"), kind="draft", object_id=memory.id)
        return queue.request(state, act, change)
    return Outcome(effects.move(memory, "hot") if act.actor.is_person else [])


def change_standing(
    state: State,
    act: Act,
    memory: Memory,
    kind: Literal["lock", "unlock", "retraction", "erasure"],
    reason: str | None = None,
) -> Outcome:
    match kind, memory.standing:
        case "erasure", _:
            if memory.forgotten:
                return Outcome()
        case ("lock", "locked") | ("unlock", "active") | ("retraction", "retired"):
            return Outcome()  # Commands can arrive twice.
        case "unlock", "draft":
            raise Refused(
                f"Memory {memory.name} is a draft, so it is not locked.",
                hint=f"Run `alaya review reject {memory.name}` to drop it.",
                code="NOT_LOCKED",
            )
        case _:
            check_live(memory)
    change = ItemOpened(item_id=act.new_id("item"), kind=kind, object_id=memory.id, text=reason)
    return queue.request(state, act, change)


def propose_edge(
    state: State, act: Act, source: Memory, target: Memory, terms: EdgeTerms, reason: str | None
) -> Outcome:
    if source.id == target.id:
        raise Invalid("A memory cannot be linked to itself.", hint="Name two different memories.")
    check_live(source)
    check_live(target)
    change = ItemOpened(
        item_id=act.new_id("edge", terms.type, target.id),
        kind="edge",
        object_id=source.id,
        other_id=target.id,
        edge=terms.model_copy(update={"confidence": min(terms.confidence, EDGE_CONFIDENCE_CAP)}),
        expires=act.now + EDGE_LIFE,
        text=reason,
    )
    return queue.request(state, act, change)


def check_live(memory: Memory) -> None:
    if memory.standing == "evidence":
        raise Refused(
            f"{memory.name} is evidence of what was said, not a memory.",
            hint="State it with `alaya remember`, or destroy it with `alaya forget`.",
            code="NOT_A_MEMORY",
        )
    if memory.standing == "retired":
        raise Refused(
            f"Memory {memory.name} was {'forgotten' if memory.forgotten else 'retired'}.",
            hint=f"Run `alaya show {memory.name}` to see by whom, or state it anew.",
            code="RETIRED",
        )
