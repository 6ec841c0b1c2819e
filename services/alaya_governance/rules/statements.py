"""Stating a memory, and asking to change its standing."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from alaya.errors import Forbidden, Invalid, Refused
from alaya.events import Event
from alaya.events.governance import (
    EdgeTerms,
    ItemOpened,
    MemoryActivated,
    MemoryDrafted,
    MemoryLocked,
    MemoryUpdated,
)
from alaya.places import Place
from alaya.validity import Validity
from alaya.vocabulary import Scope, Sensitivity
from alaya_governance.rules import effects, policy, queue
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State

# The terms for edges are those of the `soul.*` tools.
EDGE_CONFIDENCE_CAP = 0.5
EDGE_LIFE = timedelta(days=30)

Wanted = Literal["draft", "lock"]
Change = Literal["lock", "unlock", "retraction", "erasure", "promotion"]
# `queue.request` for a caller's own word, `offer` for what was extracted, `ask` for a proposal.
Way = Callable[[State, Act, ItemOpened], Outcome]


def place_of(scope: Scope | None, path: str | None, domain: str | None) -> Place:
    place = Place(scope or ("global_domain" if domain else "project"), path or "", domain or "")
    if place.path and place.scope not in ("personal", "project"):
        raise Invalid(
            "A global memory has no path.", hint="Leave `path` out, or use the scope `project`."
        )
    if place.domain and place.scope != "global_domain":
        raise Invalid(
            "Only the scope `global_domain` has a domain.", hint="Leave `domain` or `scope` out."
        )
    return place


def validity_of(
    start: datetime | None, end: datetime | None, now: datetime, *, binds: bool, replaces: bool
) -> Validity:
    if start and end and end <= start:
        raise Invalid(
            "`valid_until` is not after `valid_from`.", hint="Swap them, or leave one out."
        )
    if binds and end and end <= now:
        raise Invalid("The lock would have ended already.", hint="Give a later `valid_until`.")
    if replaces and start and start > now:
        raise Invalid(
            "The old memory would retire now, and the new one would hold only later.",
            hint="Supersede it with its own words and `valid_until`, and remember the new one.",
        )
    return Validity(start, end)


def check_writer(act: Act, sensitivity: Sensitivity) -> None:
    if sensitivity == "sensitive" and not act.actor.is_person:
        raise Forbidden(
            "An agent cannot write a sensitive memory.",
            hint="Ask the person to state it, or use `private`.",
        )


def state_memory(
    state: State,
    act: Act,
    draft: MemoryDrafted,
    found: Sequence[Event] = (),
    *,
    wanted: Wanted = "draft",
    way: Way = queue.request,
) -> Outcome:
    """Every memory starts as a draft. `found` is what comparing it with its neighbours gave."""
    check_writer(act, draft.sensitivity)
    # The item shares the draft's id, so a reviewer has one id to type.
    change = ItemOpened(item_id=draft.memory_id, kind=wanted, object_id=draft.memory_id)
    outcome = way(state.after(act, [draft, *found]), act, change)
    return Outcome([draft, *found, *outcome.events], outcome.waiting)


def restate(
    state: State,
    act: Act,
    memory: Memory,
    *,
    wanted: Wanted = "draft",
    way: Way = queue.request,
    words: str | None = None,
    similarity: float | None = None,
) -> Outcome:
    """Saying it again makes no second memory, and adds a source. From a person, it accepts a draft
    or wakes one. `words` are given if they differ from the memory's, or cite something."""
    events = effects.support(
        state, memory, act.session, act.actor.person, text=words, similarity=similarity
    )
    if wanted == "lock":
        outcome = change_standing(state, act, memory, "lock", way=way)
    elif memory.standing == "draft":
        change = ItemOpened(item_id=act.new_id("item"), kind="draft", object_id=memory.id)
        outcome = way(state, act, change)
    else:
        wakes = act.actor.is_person and way is queue.request
        outcome = Outcome(effects.move(memory, "hot") if wakes else [])
    if words and any(isinstance(one, MemoryActivated | MemoryLocked) for one in outcome.events):
        # A person vouches for what they said, and not for whatever was found to be like it.
        events.append(MemoryUpdated(memory_id=memory.id, text=words))
    return Outcome([*events, *outcome.events], outcome.waiting)


def change_standing(
    state: State,
    act: Act,
    memory: Memory,
    kind: Change,
    reason: str | None = None,
    *,
    way: Way = queue.request,
) -> Outcome:
    match kind, memory.standing:
        case "erasure", _:
            if memory.forgotten:
                return Outcome()
        case ("lock", "locked") | ("unlock", "active") | ("retraction", "retired"):
            return Outcome()  # Commands can arrive twice.
        case "promotion", "active" | "locked" if memory.origin == "validated":
            return Outcome()
        case "unlock", "draft":
            raise Refused(
                f"Memory {memory.name} is a draft, so it is not locked.",
                hint=f"Run `alaya review reject {memory.name}` to drop it.",
                code="NOT_LOCKED",
            )
        case _:
            check_live(memory)
    change = ItemOpened(item_id=act.new_id("item"), kind=kind, object_id=memory.id, text=reason)
    return way(state, act, change)


def propose_edge(
    state: State, act: Act, source: Memory, target: Memory, terms: EdgeTerms, reason: str | None
) -> Outcome:
    capped = terms.model_copy(update={"confidence": min(terms.confidence, EDGE_CONFIDENCE_CAP)})
    return queue.request(state, act, _edge(act, source, target, capped, reason))


def connect(
    state: State, act: Act, source: Memory, target: Memory, terms: EdgeTerms, reason: str | None
) -> Outcome:
    """A person who could state both memories alone can link them alone."""
    outcome = queue.request(state, act, _edge(act, source, target, terms, reason))
    if outcome.waiting and all(
        policy.at_once(state, act.actor, "draft", one) for one in (source, target)
    ):
        decided = queue.decide(state.after(act, outcome.events), act, outcome.waiting, "accepted")
        return Outcome([*outcome.events, *decided.events], decided.waiting)
    return outcome


def _edge(
    act: Act, source: Memory, target: Memory, terms: EdgeTerms, reason: str | None
) -> ItemOpened:
    if source.id == target.id:
        raise Invalid("A memory cannot be linked to itself.", hint="Name two different memories.")
    check_live(source)
    check_live(target)
    return ItemOpened(
        item_id=act.new_id("edge", terms.type, target.id),
        kind="edge",
        object_id=source.id,
        other_id=target.id,
        edge=terms,
        expires=act.now + EDGE_LIFE,
        text=reason,
    )


def check_live(memory: Memory) -> None:
    if memory.standing == "evidence":
        raise Refused(
            f"{memory.name} is evidence of what was said, not a memory.",
            hint="State it with `alaya remember`, or destroy it with `alaya forget`.",
            code="NOT_A_MEMORY",
        )
    if memory.standing == "retired":
        raise Refused(
            f"Memory {memory.name} was {'forgotten' if memory.forgotten else 'retired'}, "
            "so nothing was changed.",
            hint=f"Run `alaya show {memory.name}` to see by whom, and what replaced it. "
            "Change that one, or state it anew.",
            code="RETIRED",
        )
