"""Turning signals into drafts, unless they repeat what is known."""

from dataclasses import replace

from sqlalchemy import Integer, cast, literal, select

from alaya import ids
from alaya.access import audience
from alaya.events import governance as gov
from alaya.events.envelope import read_event
from alaya.events.perception import SignalEmitted
from alaya.runtime import tables, words
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import mentions
from alaya.runtime.texts import Words
from alaya.runtime.todos import Todo
from alaya_governance.lookup import Lookup
from alaya_governance.rules import clues, memorability, statements
from alaya_governance.rules.memorability import Choice
from alaya_governance.tables import objects

_COMPARED = 50  # The memories that share the most words with a statement.


async def draft_from_signal(service: Service, todo: Todo) -> None:
    """Done in the emitter's name, so it sees what they see. It only ever makes a draft."""
    signal = read_event(todo.data["event"])
    assert isinstance(signal, SignalEmitted)
    call = todo.call_as_origin()
    await service.decide(call, lambda at: _draft(at, signal), Done, cause=todo.data["cause"])


async def _draft(at: Decision, signal: SignalEmitted) -> Done:
    lookup = await Lookup.open(at)
    said = (await words.read(at.db, [signal.text])).get(signal.text)
    if not said or not signal.text:
        at.events.append(gov.SignalMerged(signal_id=signal.signal_id, memory_id=None))
        return Done()
    choice = await _choose(at, lookup, signal, said)
    if choice.action == "skip":
        memory = await lookup.memory(choice.of or "")
        at.events.append(gov.SignalMerged(signal_id=signal.signal_id, memory_id=memory.id))
        # The signal repeats the memory, so forgetting the memory must erase it and its source.
        source = select(mentions.c.text_id).where(mentions.c.object_id == signal.signal_id)
        for text_id in await at.db.scalars(source):
            at.link(text_id, about=[memory.id])
    else:
        cited = [await lookup.maybe(label) for label in said["evidence"] if ids.is_prefix(label)]
        draft = gov.MemoryDrafted(
            memory_id=signal.signal_id,
            text=signal.text,
            dimension=signal.dimension,
            scope=signal.scope,
            origin=signal.origin,
            confidence=signal.confidence,
            evidence=tuple(dict.fromkeys(found.id for found in cited if found)),
            supersedes=choice.of,
            quotes_import=bool(signal.extractor and signal.import_id),
        )
        memory = statements.drafted(draft, lookup.act)
        state = await lookup.state()
        at.record(statements.state_memory(state, lookup.act, draft, reviewed=True).events)
    links = {(kind, found) for kind, id in signal.links if (found := await lookup.maybe(id))}
    state = await lookup.state([memory.id])
    state = replace(state, memories={**state.memories, memory.id: memory})
    for edge_type, target in sorted(links, key=lambda link: (link[0], link[1].id)):
        if target.is_live and target.id != memory.id:
            terms = gov.EdgeTerms(
                type=edge_type,
                confidence=signal.confidence,
                trigger="candidate_signal_ref",
                signal_id=signal.signal_id,
            )
            at.record(
                statements.propose_edge(state, lookup.act, memory, target, terms, None).events
            )
    return Done()


async def _choose(at: Decision, lookup: Lookup, signal: SignalEmitted, said: Words) -> Choice:
    """What somebody chose to flag or to import is skipped only if it is there word for word."""
    readers = audience(at.actor.person, signal.scope)
    if twin := await lookup.saying(said, readers):
        return Choice("skip", twin.id)
    if signal.replaces and (old := await lookup.maybe(signal.replaces)) and old.is_live:
        return Choice("update", old.id)
    if not signal.extractor:
        return Choice("store")
    text = tables.words.c.body["text"].astext
    has = (cast(text.icontains(clue, autoescape=True), Integer) for clue in clues.of(said["text"]))
    shared = sum(has, literal(0)).label("shared")
    near = (
        lookup.live.with_only_columns(objects.c.id, text, shared)
        .where(objects.c.audience == readers)
        .order_by(shared.desc(), objects.c.standing == "draft", objects.c.id)
    )
    known = {row[0]: row[1] for row in await at.db.execute(near.limit(_COMPARED)) if row.shared}
    return memorability.choose(said["text"], known, corrects=signal.corrects)
