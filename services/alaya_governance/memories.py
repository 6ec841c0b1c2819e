"""Serving `remember`, `lock`, `unlock`, `supersede`, `retract` and `forget`."""

from typing import Literal

from sqlalchemy import or_, select

from alaya.access import audience
from alaya.errors import NotFound
from alaya.events.governance import MemoryDrafted
from alaya.operations import memories as ops
from alaya.runtime import texts, words
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.vocabulary import OPPOSING_EDGES, Dimension, Origin, Scope, Sensitivity
from alaya_governance.lookup import Lookup
from alaya_governance.rules import statements
from alaya_governance.rules.effects import standing_after
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Memory
from alaya_governance.tables import items

routes = Routes()


@routes.command(ops.REMEMBER)
async def remember(at: Decision, request: ops.Remember) -> ops.Remembered:
    return await _state(
        at,
        await Lookup.open(at),
        request.text,
        request.dimension or "fact",
        request.scope or "project",
        request.sensitivity or "public",
    )


@routes.command(ops.LOCK)
async def lock(at: Decision, request: ops.Lock) -> ops.Remembered:
    lookup = await Lookup.open(at)
    if request.text:
        return await _state(at, lookup, request.text, "constraint", wanted="lock")
    memory = await lookup.memory(request.object_id or "")
    return await _remembered(at, lookup, memory, await _change(at, lookup, memory, "lock"))


@routes.command(ops.UNLOCK)
async def unlock(at: Decision, request: ops.Unlock) -> ops.Remembered:
    lookup = await Lookup.open(at)
    if request.object_id:
        memory = await lookup.memory(request.object_id)
    elif found := await lookup.saying(texts.prepare({"text": request.text}).words):
        memory = found
    else:
        raise NotFound("No memory has exactly those words.", hint="Give the lock's id instead.")
    return await _remembered(at, lookup, memory, await _change(at, lookup, memory, "unlock"))


@routes.command(ops.SUPERSEDE)
async def supersede(at: Decision, request: ops.Supersede) -> ops.Remembered:
    lookup = await Lookup.open(at)
    old = await lookup.memory(request.object_id)
    statements.check_live(old)
    dimension = request.dimension or old.dimension or "fact"
    return await _state(at, lookup, request.text, dimension, old.scope, old.sensitivity, old=old)


@routes.command(ops.RETRACT)
async def retract(at: Decision, request: ops.Retract) -> ops.Changed:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.object_id)
    reason = at.note([memory.id], reason=request.reason)
    return _changed(memory, await _change(at, lookup, memory, "retraction", reason))


@routes.command(ops.FORGET)
async def forget(at: Decision, request: ops.Forget) -> ops.Changed:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.object_id)
    # About the request and not the memory, or it would be erased along with it.
    reason = at.note([at.new_id("item")], reason=request.reason)
    return _changed(memory, await _change(at, lookup, memory, "erasure", reason))


async def _state(
    at: Decision,
    lookup: Lookup,
    statement: str,
    dimension: Dimension,
    scope: Scope = "project",
    sensitivity: Sensitivity = "public",
    *,
    wanted: Literal["draft", "lock"] = "draft",
    old: Memory | None = None,
) -> ops.Remembered:
    memory_id = at.new_id("memory")
    inherited = (await words.read(at.db, [old.text]))[old.text] if old else {}
    text = at.write({"text": statement.strip(), "tags": inherited.get("tags")}, about=[memory_id])
    twin = await lookup.saying(text.words, audience(at.actor.person, scope, sensitivity))
    if twin and old and old.id not in (twin.id, twin.supersedes):
        twin = None  # The old memory must still be replaced.
    if twin and wanted == "lock":
        memory, outcome = twin, await _change(at, lookup, twin, "lock")
    elif twin:
        memory, outcome = twin, statements.restate(await lookup.state([twin.id]), lookup.act, twin)
        at.record(outcome.events)
    else:
        origin: Origin = "stated" if at.actor.is_person else "agent_inferred"
        draft = MemoryDrafted(
            memory_id=memory_id,
            text=text.id,
            dimension=dimension,
            scope=scope,
            sensitivity=sensitivity,
            origin="corrected" if old else origin,
            confidence=statements.CONFIDENCE[origin],
            supersedes=old.id if old else None,
        )
        state = await lookup.state([draft.supersedes])
        memory = statements.drafted(draft, lookup.act)
        outcome = statements.state_memory(state, lookup.act, draft, wanted=wanted)
        at.record(outcome.events)
    return ops.Remembered(
        **dict(_changed(memory, outcome)),
        duplicate_of=twin.id if twin else None,
        conflicts_with=await _conflicts(at, lookup, twin) if twin else [],
        masked=sorted(text.masked),
    )


async def _change(
    at: Decision,
    lookup: Lookup,
    memory: Memory,
    kind: Literal["lock", "unlock", "retraction", "erasure"],
    reason: str | None = None,
) -> Outcome:
    state = await lookup.state([memory.id])
    outcome = statements.change_standing(state, lookup.act, memory, kind, reason)
    at.record(outcome.events)
    return outcome


def _changed(memory: Memory, outcome: Outcome) -> ops.Changed:
    standing = standing_after(memory, outcome.events)
    return ops.Changed(object_id=memory.id, standing=standing, review_id=outcome.waiting)


async def _remembered(
    at: Decision, lookup: Lookup, memory: Memory, outcome: Outcome
) -> ops.Remembered:
    conflicts = await _conflicts(at, lookup, memory)
    return ops.Remembered(**dict(_changed(memory, outcome)), conflicts_with=conflicts)


async def _conflicts(at: Decision, lookup: Lookup, memory: Memory) -> list[str]:
    """The live memories that an accepted link says it contradicts."""
    opposing = select(items.c.object_id, items.c.other_id).where(
        or_(items.c.object_id == memory.id, items.c.other_id == memory.id),
        items.c.verdict == "accepted",
        items.c.change["edge"]["type"].astext.in_(OPPOSING_EDGES),
    )
    ends = {id for row in await at.db.execute(opposing) for id in row} - {memory.id}
    others = [await lookup.maybe(id) for id in sorted(ends)]
    return [other.id for other in others if other and other.is_live]
