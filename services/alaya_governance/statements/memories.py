"""Serving the operations that state a memory, or ask to change its standing."""

from alaya import ontology
from alaya.errors import NotFound, Refused
from alaya.operations import memories as ops
from alaya.places import Place
from alaya.runtime import texts, words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.validity import Validity
from alaya_governance.lookup import Lookup
from alaya_governance.rules import pairs, queue, statements, structures
from alaya_governance.rules.pairs import Placed
from alaya_governance.rules.state import Memory
from alaya_governance.rules.statements import Change, Way, place_of
from alaya_governance.statements import neighbours, stating
from alaya_governance.statements.stating import Statement

routes = Routes()
_Stating = ops.Remember | ops.Lock | ops.Supersede


def _way(propose: bool) -> Way:
    return queue.ask if propose else queue.request


async def _compare_ahead(service: Service, call: Call, request: _Stating) -> None:
    if request.text:
        await neighbours.prepare(service, call, request.text.strip())


def _validity(at: Decision, request: _Stating) -> Validity:
    binds, replaces = isinstance(request, ops.Lock), isinstance(request, ops.Supersede)
    given = request.valid_from, request.valid_until
    return statements.validity_of(*given, at.now, binds=binds, replaces=replaces)


@routes.command(ops.REMEMBER, _compare_ahead)
async def remember(at: Decision, request: ops.Remember) -> ops.Remembered:
    predicate, structure = request.predicate or "", None
    if predicate:
        structure = structures.checked(predicate, request.named, is_new=request.new_predicate)
    said = Statement(
        request.text,
        request.dimension or "fact",
        place_of(request.scope, request.path, request.domain),
        request.sensitivity or "public",
        request.origin,
        request.evidence,
        way=_way(request.propose),
        is_distinct=request.distinct,
        validity=_validity(at, request),
        structure=structure,
    )
    reply = await stating.say(at, await Lookup.open(at), said)
    is_own = predicate and not ontology.known(predicate)
    return (
        reply.model_copy(update={"suggested_predicates": ontology.suggestions(predicate)})
        if is_own
        else reply
    )


@routes.command(ops.LOCK, _compare_ahead)
async def lock(at: Decision, request: ops.Lock) -> ops.Remembered:
    lookup, way = await Lookup.open(at), _way(request.propose)
    if request.text:
        said = Statement(
            request.text,
            request.dimension or "constraint",
            place_of(request.scope, request.path, request.domain),
            origin=request.origin,
            evidence=request.evidence,
            wanted="lock",
            way=way,
            validity=_validity(at, request),
        )
        return await stating.say(at, lookup, said)
    memory = await lookup.memory(request.object_id or "")
    await stating.compare_again(at, lookup, memory)
    return await _change(at, lookup, memory, "lock", way=way)


@routes.command(ops.UNLOCK)
async def unlock(at: Decision, request: ops.Unlock) -> ops.Remembered:
    lookup = await Lookup.open(at)
    if request.object_id:
        memory = await lookup.memory(request.object_id)
    elif found := await lookup.saying(
        texts.prepare({"text": request.text}, None, at.masking).words
    ):
        memory = found
    else:
        raise NotFound("No memory has exactly those words.", hint="Give the lock's id instead.")
    return await _change(at, lookup, memory, "unlock", way=_way(request.propose))


@routes.command(ops.SUPERSEDE, _compare_ahead)
async def supersede(at: Decision, request: ops.Supersede) -> ops.Remembered:
    lookup = await Lookup.open(at)
    old = await _placed(lookup, request.object_id)
    path = old.place.path if request.path is None else request.path
    said = Statement(
        request.text,
        request.dimension or old.memory.dimension or "fact",
        place_of(old.place.scope, path, old.place.domain),
        old.memory.sensitivity,
        request.origin,
        request.evidence,
        replaces=old.memory,
        validity=_validity(at, request),
        way=_way(request.propose),
    )
    return await stating.say(at, lookup, said)


@routes.command(ops.RETRACT)
async def retract(at: Decision, request: ops.Retract) -> ops.Changed:
    lookup = await Lookup.open(at)
    memory = await lookup.memory(request.object_id)
    reason = at.note([memory.id], reason=request.reason)
    return _brief(await _change(at, lookup, memory, "retraction", reason, _way(request.propose)))


@routes.command(ops.PROMOTE)
async def promote(at: Decision, request: ops.Promote) -> ops.Remembered:
    lookup = await Lookup.open(at)
    old = await _placed(lookup, request.object_id)
    memory = old.memory
    if not (request.scope or request.domain):
        reason = at.note([memory.id], reason=request.reason)
        return await _change(at, lookup, memory, "promotion", reason)
    # More people will be bound by it, so it is stated anew, and the policy for that applies.
    keeps_path = request.scope == "project" and memory.scope == "personal"
    place = place_of(request.scope, old.place.path if keeps_path else None, request.domain)
    _check_wider(old, place)
    body = await words.of(at.db, memory.text)
    said = Statement(
        body["text"],
        memory.dimension or "fact",
        place,
        origin="stated" if at.actor.is_person else "agent_inferred",
        replaces=memory,
        validity=memory.validity,
        structure=ontology.Structure.in_words(body),
        wanted="lock" if memory.standing == "locked" else "draft",
    )
    return await stating.say(at, lookup, said)


def _check_wider(old: Placed, place: Place) -> None:
    if old.memory.sensitivity != "public":
        raise Refused(
            f"Memory {old.memory.name} is {old.memory.sensitivity}, so it cannot be shared.",
            hint="State what may be shared with `alaya remember`.",
            code="NOT_SHARED",
        )
    if not old.place.narrows(place):
        raise Refused(
            f"That scope is no wider than {old.memory.name}'s own, which is {old.place.scope}.",
            hint="Name a wider scope, or none to mark it as checked.",
            code="NOT_WIDER",
        )


@routes.command(ops.CONTRADICT)
async def contradict(at: Decision, request: ops.Contradict) -> ops.Remembered:
    lookup = await Lookup.open(at)
    one, other = [await _placed(lookup, id) for id in (request.object_id, request.other_id)]
    named = [one.memory.id, other.memory.id]
    reason = at.note(named, reason=request.reason)
    outcome = pairs.contradict(await lookup.state(named), lookup.act, one, other, reason)
    at.record(outcome.events)
    return await stating.remembered(at, lookup, one.memory.id, outcome)


@routes.command(ops.MERGE)
async def merge(at: Decision, request: ops.Merge) -> ops.Changed:
    lookup = await Lookup.open(at)
    one, other = [await _placed(lookup, id) for id in (request.object_id, request.other_id)]
    named = [one.memory.id, other.memory.id]
    state = await lookup.state(named)
    outcome = pairs.merge(state, lookup.act, one, other, at.note(named, reason=request.reason))
    at.record(outcome.events)
    kept = pairs.kept(one.memory, other.memory)
    return ops.Changed(object_id=kept.id, standing=kept.standing, review_id=outcome.waiting)


async def _placed(lookup: Lookup, given: str) -> Placed:
    memory = await lookup.memory(given)
    statements.check_live(memory)
    return (await lookup.placed([memory.id]))[memory.id]


async def _change(
    at: Decision,
    lookup: Lookup,
    memory: Memory,
    kind: Change,
    reason: str | None = None,
    way: Way = queue.request,
) -> ops.Remembered:
    state = await lookup.state([memory.id])
    outcome = statements.change_standing(state, lookup.act, memory, kind, reason, way=way)
    at.record(outcome.events)
    return await stating.remembered(at, lookup, memory.id, outcome)


def _brief(reply: ops.Remembered) -> ops.Changed:
    return ops.Changed(**reply.model_dump(include=set(ops.Changed.model_fields)))
