"""Turning signals into drafts, unless they repeat what is known."""

from sqlalchemy import exists, select

from alaya.access import within
from alaya.events import governance as gov
from alaya.events.perception import SignalEmitted
from alaya.places import Place
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import among, mentions
from alaya.runtime.texts import Words
from alaya.runtime.todos import Todo
from alaya.vocabulary import Sensitivity
from alaya_governance.lookup import Lookup
from alaya_governance.rules import effects, pairs, queue, sensitivity, statements, waiting
from alaya_governance.rules.erasing import PROVENANCE
from alaya_governance.rules.pairs import Placed
from alaya_governance.rules.state import Memory
from alaya_governance.statements import stating
from alaya_governance.tables import objects


async def draft_from_signal(service: Service, todo: Todo) -> None:
    """Done in the emitter's name, so it sees what they see. It is never the emitter's own word:
    only a reviewer or one of the policy's rules can accept it."""
    signal = todo.event
    assert isinstance(signal, SignalEmitted)
    call = todo.call_as_origin()
    done = await service.decide(call, lambda at: _react(at, signal), _Reacted, cause=todo.cause)
    if done.is_orphaned:
        merged = gov.SignalMerged(signal_id=signal.signal_id, memory_id=None)
        await service.record(
            todo, [merged, gov.Forgotten(object_id=signal.signal_id, rule=PROVENANCE)]
        )


class _Reacted(Done):
    is_orphaned: bool = False  # It was drawn from a turn just as that was forgotten.


async def _react(at: Decision, signal: SignalEmitted) -> _Reacted:
    said = await words.of(at.db, signal.text)
    unused = gov.SignalMerged(signal_id=signal.signal_id, memory_id=None)
    if not said:
        at.events.append(unused)
        return _Reacted()
    is_gone = select(objects.c.forgotten & ~objects.c.expired).where(objects.c.id == signal.source)
    if signal.source and await at.db.scalar(is_gone):
        return _Reacted(is_orphaned=True)
    its = among(objects.c.id, filter(None, (signal.signal_id, signal.source)))
    is_reverted = exists().where(its, objects.c.standing == "retired", ~objects.c.forgotten)
    if await at.db.scalar(select(is_reverted)):
        at.events.append(unused)
        return _Reacted()
    lookup = await Lookup.open(at)
    links = {(kind, found) for kind, id in signal.links if (found := await lookup.maybe(id))}
    cited = await stating.cited(lookup, said["evidence"])
    sources = [*cited, *(found for kind, found in links if kind == "derives_from")]
    level = sensitivity.of(at.actor, "public", said["text"], sources)
    if not within(level, at.actor.sensitivity):
        at.events.append(unused)
        return _Reacted()
    memory = await _draft(at, lookup, signal, said, cited, level)
    for edge_type, target in sorted(links, key=lambda link: (link[0], link[1].id)):
        if target.is_live and target.id != memory.id:
            terms = gov.EdgeTerms(
                type=edge_type,
                confidence=signal.confidence,
                trigger="candidate_signal_ref",
                signal_id=signal.signal_id,
            )
            state = await lookup.state([memory.id, target.id])
            at.record(
                statements.propose_edge(state, lookup.act, memory, target, terms, None).events
            )
    return _Reacted()


async def _draft(
    at: Decision,
    lookup: Lookup,
    signal: SignalEmitted,
    said: Words,
    cited: list[Memory],
    level: Sensitivity,
) -> Memory:
    draft = gov.MemoryDrafted(
        memory_id=signal.signal_id,
        text=signal.text,
        dimension=signal.dimension,
        scope=signal.scope,
        origin=signal.origin,
        confidence=signal.confidence,
        sensitivity=level,
        evidence=tuple(one.id for one in cited),
        quotes_import=bool(signal.extractor and signal.import_id and signal.origin != "document"),
    )
    new = Placed(Memory.drafted(draft, lookup.act), Place(signal.scope, said.get("path", "")))
    if same := await lookup.saying(said, new):
        return await _merge(at, lookup, signal, same)
    near, _ = await stating.around(at, lookup, said["text"], corrects=signal.corrects)
    old = await lookup.maybe(signal.replaces) if signal.replaces else None
    if not (old and old.is_live and old.sensitivity == level):
        if twin := pairs.twin(lookup.viewer, new, near):
            return await _merge(at, lookup, signal, twin.memory, twin.found.similarity)
        # What somebody chose to flag or to import disputes a memory, and does not replace it.
        is_heard = signal.extractor and signal.origin not in ("document", "speculative")
        old = pairs.displaced(lookup.viewer, new, near) if is_heard else None
    draft = draft.model_copy(update={"supersedes": old and old.id})
    way = waiting.for_a_while if signal.origin == "speculative" else queue.offer
    await stating.admit(at, lookup, draft, new.place, near, "draft", way)
    return new.memory


async def _merge(
    at: Decision,
    lookup: Lookup,
    signal: SignalEmitted,
    memory: Memory,
    similarity: float | None = None,
) -> Memory:
    at.events.append(gov.SignalMerged(signal_id=signal.signal_id, memory_id=memory.id))
    state = await lookup.state([memory.id])
    source, person = at.call.session, at.actor.person
    at.record(
        effects.support(state, memory, source, person, text=signal.text, similarity=similarity)
    )
    # The signal repeats the memory, so forgetting the memory must erase it and its source.
    repeating = select(mentions.c.text_id).where(mentions.c.object_id == signal.signal_id)
    for text_id in await at.db.scalars(repeating):
        at.link(text_id, about=[memory.id])
    return memory
