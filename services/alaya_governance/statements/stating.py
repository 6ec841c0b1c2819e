"""The way in for every new statement: compare it with what is known, then apply the policy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import or_, select

from alaya import ids
from alaya.events import Event
from alaya.events.governance import EdgeAdded, ItemOpened, MemoryDrafted, MemoryLocked
from alaya.events.judging import ComparisonPutOff
from alaya.events.repair import MemoryHeld
from alaya.ontology import Structure
from alaya.operations.memories import Remembered
from alaya.places import Place
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.texts import Words
from alaya.validity import ALWAYS, Validity
from alaya.vocabulary import Dimension, Origin, Sensitivity
from alaya_governance.lookup import Lookup, is_pair
from alaya_governance.rules import comparing, origins, pairs, policy, queue, sensitivity, statements
from alaya_governance.rules.pairs import Near, Placed
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Item, Memory, State
from alaya_governance.rules.statements import Wanted, Way
from alaya_governance.statements import neighbours, structures
from alaya_governance.tables import items


@dataclass(frozen=True, slots=True)
class Statement:
    """What a caller says in their own name."""

    text: str
    dimension: Dimension
    place: Place = field(default_factory=Place)
    sensitivity: Sensitivity = "public"
    origin: Origin | None = None
    evidence: Sequence[str] = ()
    replaces: Memory | None = None
    wanted: Wanted = "draft"
    way: Way = queue.request
    is_distinct: bool = False
    validity: Validity = ALWAYS
    structure: Structure | None = None


async def say(at: Decision, lookup: Lookup, said: Statement) -> Remembered:
    statements.check_writer(lookup.act, said.sensitivity)
    memory_id, old = at.new_id("memory"), said.replaces
    inherited = await words.of(at.db, old.text) if old else {}
    body = {
        "text": said.text.strip(),
        "tags": inherited.get("tags"),
        "evidence": list(said.evidence) or None,
        "path": said.place.path or None,
        "domain": said.place.domain or None,
        "structure": structures.storable(at, said.structure, said.text),
    }
    text = at.write(body, about=[memory_id])
    origin, confidence = origins.of(at.actor, said.origin, replaces=old is not None)
    sources = await cited(lookup, said.evidence)
    level = sensitivity.of(at.actor, said.sensitivity, text.words["text"], sources)
    if old:
        sensitivity.check_fits(level, old, replacing=True)
    draft = MemoryDrafted(
        memory_id=memory_id,
        text=text.id,
        dimension=said.dimension,
        scope=said.place.scope,
        sensitivity=level,
        origin=origin,
        confidence=confidence,
        evidence=tuple(one.id for one in sources),
        supersedes=old.id if old else None,
        valid_from=said.validity.start,
        valid_until=said.validity.end,
    )
    # As they are stored: a secret in a path is masked like any other.
    place = replace(said.place, path=text.words.get("path", ""))
    new = Placed(Memory.drafted(draft, lookup.act), place)
    structure = Structure.in_words(text.words)
    restated = None if structure else await _restate(at, lookup, said, new, text.words)
    memory, outcome = restated or (None, None)
    if memory is None or outcome is None:
        corrects = at.actor.is_person and not old and comparing.is_correction(text.words["text"])
        in_haste = not at.actor.is_person and said.wanted != "lock"
        near, is_unread = await around(
            at, lookup, text.words["text"], structure, corrects=corrects, in_haste=in_haste
        )
        twin = None if old or said.is_distinct else pairs.twin(lookup.viewer, new, near)
        if twin and await _would_beat_a_lock(lookup, twin.memory):
            twin = None
        if twin and not _outgrows(at, said, twin.memory):
            memory, outcome = twin.memory, await _paraphrase(at, lookup, said, twin, text.words)
        else:
            if twin:
                draft = draft.model_copy(update={"supersedes": twin.memory.id})
            elif corrects and (wrong := pairs.corrected(lookup.viewer, new, near)):
                draft = draft.model_copy(update={"supersedes": wrong.id, "origin": "corrected"})
            memory = Memory.drafted(draft, lookup.act)
            outcome = await admit(at, lookup, draft, place, near, said.wanted, said.way)
            at.record([ComparisonPutOff(memory_id=memory_id)] * is_unread)
    reply = await remembered(at, lookup, memory.id, outcome)
    twin_id = memory.id if memory.id != memory_id else None
    return reply.model_copy(update={"duplicate_of": twin_id, "masked": sorted(text.masked)})


async def _restate(
    at: Decision, lookup: Lookup, said: Statement, new: Placed, body: Words
) -> tuple[Memory, Outcome] | None:
    """If these very words are there already."""
    twin, old = await lookup.saying(body, new), said.replaces
    if twin is None:
        return None
    if not old and (_outgrows(at, said, twin) or await _would_beat_a_lock(lookup, twin)):
        return None
    if old and (old.id not in (twin.id, twin.supersedes) or twin.dimension != said.dimension):
        return None  # The old memory must still be replaced.
    if said.wanted == "lock":
        await compare_again(at, lookup, twin)
    state = await lookup.state([twin.id])
    cites = await _as_said_now(at, twin, body) if said.evidence and not old else None
    outcome = statements.restate(
        state, lookup.act, twin, wanted=said.wanted, way=said.way, words=cites
    )
    at.record(outcome.events)
    return twin, outcome


async def _as_said_now(at: Decision, memory: Memory, body: Words) -> str:
    """The memory in this statement's words, with the evidence of both."""
    earlier = await words.of(at.db, memory.text)
    labels = dict.fromkeys([*earlier.get("evidence", ()), *body.get("evidence", ())])
    return at.write({**earlier, **body, "evidence": list(labels) or None}, about=[memory.id]).id


def _outgrows(at: Decision, said: Statement, twin: Memory) -> bool:
    """A guess is never injected, so a person's word replaces it, and is not folded into it."""
    is_sure = at.actor.is_person and said.origin != "speculative"
    return is_sure and twin.is_guess and said.wanted != "lock"


async def _would_beat_a_lock(lookup: Lookup, twin: Memory) -> bool:
    """A person who repeats a draft may accept it, and has said nothing of what it replaces."""
    if not (lookup.act.actor.is_person and twin.standing == "draft" and twin.supersedes):
        return False
    state = await lookup.state([twin.id])
    accepts = policy.at_once(state, lookup.act.actor, "draft", twin)
    return bool(accepts) and state.replaces_a_lock(twin)


async def _paraphrase(
    at: Decision, lookup: Lookup, said: Statement, twin: Near, body: Words
) -> Outcome:
    memory = twin.memory
    if said.wanted == "lock":
        await compare_again(at, lookup, memory)
    outcome = statements.restate(
        await lookup.state([memory.id]),
        lookup.act,
        memory,
        wanted=said.wanted,
        way=said.way,
        words=await _as_said_now(at, memory, body),
        similarity=twin.found.similarity,
    )
    at.record(outcome.events)
    return outcome


async def around(
    at: Decision,
    lookup: Lookup,
    text: str,
    structure: Structure | None = None,
    *,
    corrects: bool = False,
    in_haste: bool = False,
) -> tuple[list[Near], bool]:
    """And whether haste left the model out, which was busy."""
    found, is_unread = [], False
    for those in lookup.comparable:
        some, unread = await neighbours.around(
            at, text, those, corrects=corrects, in_haste=in_haste
        )
        is_unread |= unread
        found += await structures.weighed(at, structure, some, those) if structure else some
    placed = await lookup.placed(one.id for one in found) if found else {}
    return [Near(placed[one.id].memory, placed[one.id].place, one) for one in found], is_unread


async def admit(
    at: Decision,
    lookup: Lookup,
    draft: MemoryDrafted,
    place: Place,
    near: Sequence[Near],
    wanted: Wanted,
    way: Way,
) -> Outcome:
    state, act = await lookup.state([draft.supersedes, *_rivals(near)]), lookup.act
    new = Placed(Memory.drafted(draft, act), place)
    as_lock = wanted == "lock" or state.replaces_a_lock(new.memory)
    found = pairs.compared(state.after(act, [draft]), act, new, near, as_lock=as_lock)
    if await _is_held(at, lookup, draft):
        found.insert(0, MemoryHeld(memory_id=draft.memory_id))
    outcome = statements.state_memory(state, act, draft, found, wanted=wanted, way=way)
    at.record(outcome.events)
    return outcome


async def _is_held(at: Decision, lookup: Lookup, draft: MemoryDrafted) -> bool:
    """Another agent's is too, if all that it cites is."""
    if not lookup.held or at.actor.is_person:
        return False
    sources = (await lookup.state(draft.evidence)).memories
    tainted = [
        one.quarantined or (not one.dimension and one.author in lookup.held)
        for one in map(sources.__getitem__, draft.evidence)
    ]
    return lookup.is_held or (bool(tainted) and all(tainted))


async def compare_again(at: Decision, lookup: Lookup, memory: Memory) -> None:
    """Before a memory is locked: what could be an exception to it may not be one to a lock."""
    if memory.standing in ("draft", "active"):
        at.record(await disputes_of(at, lookup, memory, as_lock=True, afresh=False))


async def unpaired_locks(
    at: Decision, lookup: Lookup, state: State, events: Sequence[Event]
) -> list[Event]:
    """Disputes with other locks, for what these events would lock. A statement is paired with only
    a few of its rivals, and any of the others may have been locked since."""
    after, found = state.after(lookup.act, events), list[Event]()
    for memory in (
        state.memories[one.memory_id] for one in events if isinstance(one, MemoryLocked)
    ):
        opened = await disputes_of(at, lookup, memory, as_lock=True, afresh=False)
        for dispute in (one for one in opened if isinstance(one, ItemOpened)):
            id = Item(dispute, "").opposite(memory.id)
            rival = after.memories.get(id) or (await lookup.state([id])).memories[id]
            found += [dispute] * (rival.standing == "locked")
    return found


async def disputes_of(
    at: Decision,
    lookup: Lookup,
    memory: Memory,
    text: str | None = None,
    *,
    as_lock: bool,
    afresh: bool,
) -> list[Event]:
    """For a memory that is there already, in its own words or in `text`. Unless `afresh`, a
    settled pair stays settled."""
    body = await words.of(at.db, memory.text)
    if text is None and not body:  # They were erased.
        return []
    text = body["text"] if text is None else text
    structure = Structure.in_words(body) if body.get("text") == text else None
    near, _ = await around(at, lookup, text, structure)
    near = [one for one in near if one.found.relation == "conflict"]
    if not near:
        return []
    about = or_(items.c.object_id == memory.id, items.c.other_id == memory.id)
    ends = select(items.c.object_id, items.c.other_id).where(about, is_pair)
    settled = set() if afresh else {id for row in await at.db.execute(ends) for id in row}
    state = await lookup.state([memory.id, *_rivals(near)])
    placed = (await lookup.placed([memory.id]))[memory.id]
    return pairs.compared(state, lookup.act, placed, near, as_lock=as_lock, settled=settled)


def _rivals(near: Iterable[Near]) -> list[str]:
    return [one.memory.id for one in near if one.found.relation in ("conflict", "duplicate")]


async def cited(lookup: Lookup, labels: Iterable[str]) -> list[Memory]:
    """What those of the labels that are ids name here."""
    found = [await lookup.maybe(label) for label in labels if ids.is_prefix(label)]
    return list({one.id: one for one in found if one}.values())


async def remembered(at: Decision, lookup: Lookup, memory_id: str, outcome: Outcome) -> Remembered:
    """Where a memory stands once this decision is recorded."""
    state = await lookup.state([memory_id] if not _is_new(at, memory_id) else [])
    memory, disputes = state.memories[memory_id], conflicts(lookup, state, memory_id)
    edges = (one for one in outcome.events if isinstance(one, EdgeAdded))
    broader = [one.target for one in edges if one.source == memory_id]
    replaced = [await lookup.maybe(id) for id in (memory.supersedes, *broader) if id]
    seen = [one.id for one in replaced if one]
    return Remembered(
        object_id=memory_id,
        standing=memory.standing,
        sensitivity=memory.sensitivity,
        quarantined=memory.quarantined or lookup.is_held,
        review_id=outcome.waiting,
        conflicts_with=list(disputes.values()),
        disputes=list(disputes),
        supersedes=memory.supersedes if memory.supersedes in seen else None,
        overrides=[id for id in broader if id in seen],
    )


def _is_new(at: Decision, memory_id: str) -> bool:
    return any(isinstance(one, MemoryDrafted) and one.memory_id == memory_id for one in at.events)


def conflicts(lookup: Lookup, state: State, memory_id: str) -> dict[str, str]:
    """By dispute, the memories that it is in dispute with and that the caller may see."""
    found = state.paired(memory_id, "dispute")
    return {item.id: one.id for item, one in found if pairs.sees(lookup.viewer, one)}
