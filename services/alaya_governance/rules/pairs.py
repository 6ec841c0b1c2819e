"""What follows when two memories conflict, or say the same.

Comparing only finds such pairs. Their places, the policy and the reviewers say who wins.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from alaya.access import Viewer
from alaya.errors import Invalid, Refused
from alaya.events import Event
from alaya.events.governance import ItemOpened, MemoryCompared, PairDoubted, PairTerms
from alaya.places import Place
from alaya.vocabulary import Basis, ItemKind
from alaya_governance.rules import effects, policy, queue
from alaya_governance.rules.comparing import Neighbour
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Memory, State
from alaya_governance.rules.statements import check_live

_MOST = 3  # Of each relation. A reviewer reads no more, and one bad statement floods nothing.


@dataclass(frozen=True, slots=True)
class Placed:
    memory: Memory
    place: Place


@dataclass(frozen=True, slots=True)
class Near(Placed):
    found: Neighbour


def may_see(viewer: Viewer, memory: Memory) -> bool:
    is_open = viewer.sees_all_drafts or memory.vouched or memory.person == viewer.actor.person
    return is_open and memory.audience in viewer.audiences


def sees(viewer: Viewer, memory: Memory) -> bool:
    """One that is held is as good as hidden: nothing is folded into it, or warned against it."""
    return may_see(viewer, memory) and not memory.quarantined


def twin(viewer: Viewer, new: Placed, near: Sequence[Near]) -> Near | None:
    """The memory that a statement repeats: no guess, the best standing, then the closest."""
    same = [one for one in _alike(viewer, new, near) if one.found.relation == "duplicate"]
    return min(same, key=lambda one: (one.memory.is_guess, _by_standing(one)), default=None)


def _by_standing(one: Near) -> int:
    return ("locked", "active", "draft").index(one.memory.standing)


def displaced(viewer: Viewer, new: Placed, near: Sequence[Near]) -> Memory | None:
    """The one memory that a statement gives another value. If it could mean either of two, none."""
    rivals = [one.memory for one in _alike(viewer, new, near) if one.found.displaces]
    return _only([one for one in rivals if one.vouched] or rivals)


def corrected(viewer: Viewer, new: Placed, near: Sequence[Near]) -> Memory | None:
    """What a person's announced correction replaces: one memory of their own, and never a lock."""
    old = displaced(viewer, new, near)
    return old if old and old.person == viewer.actor.person and old.standing != "locked" else None


def _only(memories: Sequence[Memory]) -> Memory | None:
    return memories[0] if len(memories) == 1 else None


def _alike(viewer: Viewer, new: Placed, near: Sequence[Near]) -> list[Near]:
    return [one for one in near if _is_beside(new, one) and sees(viewer, one.memory)]


def _is_beside(new: Placed, old: Placed) -> bool:
    ours, theirs = new.memory, old.memory
    return (ours.audience, ours.validity, new.place) == (
        theirs.audience,
        theirs.validity,
        old.place,
    )


def _coincide(one: Memory, other: Memory) -> bool:
    return one.validity.stated_at(one.created_at).overlaps(
        other.validity.stated_at(other.created_at)
    )


def compared(
    state: State,
    act: Act,
    new: Placed,
    near: Sequence[Near],
    *,
    as_lock: bool = False,
    settled: Collection[str] = (),
) -> list[Event]:
    """Drafts that the author may not see are paired too, so no later acceptance has to look again.
    They take none of the places of those that it may see, or it could count them."""
    memory, viewer = new.memory, Viewer(act.actor, state.policy)
    replaced = {memory.id, *(old.id for old in state.replaced_by(memory))}
    near = [
        one
        for one in near
        if one.memory.id not in replaced
        and one.memory.supersedes != memory.id
        and one.place.meets(new.place)
        and _coincide(one.memory, memory)
    ]

    def those(relation: str, *, seen: bool = True) -> list[Near]:
        found = (one for one in near if one.found.relation == relation)
        found = (one for one in found if sees(viewer, one.memory) == seen)
        return sorted(found, key=_by_standing)[:_MOST]

    events: list[Event] = []
    for old in (*those("conflict"), *those("conflict", seen=False)):
        if old.memory.id not in settled:
            events += _conflict(state, act, new, old, as_lock)
    for old in those("duplicate", seen=False):
        if _is_beside(new, old) and old.memory.id not in settled:
            merge = _pair(act, "merge", new, old, "comparison", old.found.similarity)
            events += queue.ask(state, act, merge).events
    if agreeing := [
        one.memory.id for kind in ("duplicate", "unsure", "related") for one in those(kind)
    ]:
        events.append(MemoryCompared(memory_id=memory.id, neighbours=tuple(agreeing[:_MOST])))
    return events + _doubt(act, new, those("unsure"))


def _conflict(state: State, act: Act, new: Placed, old: Near, as_lock: bool) -> list[Event]:
    """The narrower rule wins, but against a lock only once a reviewer has said so."""
    for narrow, broad in ((new, old), (old, new)):
        is_lock = broad.memory.standing == "locked" or state.awaits_lock(broad.memory)
        if narrow.place.narrows(broad.place) and not (is_lock or (as_lock and broad is new)):
            return [effects.exception(narrow.memory, broad.memory)]
    dispute = _pair(act, "dispute", new, old, "comparison", old.found.similarity)
    return queue.ask(state, act, dispute).events


def _doubt(act: Act, new: Placed, unsure: Sequence[Near]) -> list[Event]:
    """The closest hard pair, if the author's agents may read both of its sides."""
    for old in unsure:
        ours, theirs = new.memory, old.memory
        is_open = theirs.vouched or theirs.person == ours.person
        is_public = ours.sensitivity == theirs.sensitivity == "public"
        if is_open and is_public and _is_beside(new, old) and ours.text and theirs.text:
            doubted = PairDoubted(
                task_id=act.new_id("doubt", ours.id),
                memory_id=ours.id,
                other_id=theirs.id,
                texts=(ours.text, theirs.text),
            )
            return [doubted]
    return []


def contradict(
    state: State, act: Act, one: Placed, other: Placed, reason: str | None, basis: Basis = "report"
) -> Outcome:
    """Of two locks, the later is unlocked, if the caller could do that alone."""
    _check_pair(one.memory, other.memory)
    dispute = _pair(act, "dispute", one, other, basis, reason=reason)
    outcome = queue.ask(state, act, dispute)
    later = state.memories[dispute.object_id]
    rule = policy.at_once(state, act.actor, "unlock", later)
    if rule and basis == "report" and one.memory.standing == other.memory.standing == "locked":
        unlock = ItemOpened(item_id=act.new_id("item"), kind="unlock", object_id=later.id)
        return Outcome([*outcome.events, *effects.apply(state, unlock, rule)], outcome.waiting)
    return outcome


def merge(
    state: State, act: Act, one: Placed, other: Placed, reason: str | None, basis: Basis = "report"
) -> Outcome:
    check_alike(one, other)
    change = _pair(act, "merge", one, other, basis, reason=reason)
    return (queue.request if basis == "report" else queue.ask)(state, act, change)


def check_alike(one: Placed, other: Placed) -> None:
    _check_pair(one.memory, other.memory)
    if not _is_beside(one, other):
        raise Refused(
            f"{one.memory.name} and {other.memory.name} differ in scope, path, sensitivity "
            "or period.",
            hint="Retract the one that is not needed.",
            code="NOT_ALIKE",
        )


def kept(one: Memory, other: Memory) -> Memory:
    return effects.merging(*effects.by_age(one, other))[0]


def _check_pair(one: Memory, other: Memory) -> None:
    if one.id == other.id:
        raise Invalid(f"Both ids name {one.name}.", hint="Name two different memories.")
    check_live(one)
    check_live(other)


def _pair(
    act: Act,
    kind: ItemKind,
    one: Placed,
    other: Placed,
    basis: Basis,
    similarity: float | None = None,
    reason: str | None = None,
) -> ItemOpened:
    later, earlier = effects.by_age(one.memory, other.memory)
    narrower = (a.memory.id for a, b in ((one, other), (other, one)) if a.place.narrows(b.place))
    return ItemOpened(
        item_id=act.new_id(kind, later.id, earlier.id),
        kind=kind,
        object_id=later.id,
        other_id=earlier.id,
        pair=PairTerms(basis=basis, similarity=similarity, narrower=next(narrower, None)),
        text=reason,
    )
