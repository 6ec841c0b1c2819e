"""Weighing what the garden suggests. At most it becomes a review item, like anybody's request."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import exists, select

from alaya.errors import Refused
from alaya.events import Event, garden
from alaya.events import governance as gov
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import among, mentions
from alaya.runtime.todos import Todo
from alaya.signing.history import objects_in
from alaya_governance.lookup import Lookup, is_live, memory_of
from alaya_governance.review import capsules
from alaya_governance.rules import capsules as summing
from alaya_governance.rules import comparing, effects, pairs, queue, sensitivity
from alaya_governance.rules.origins import CONFIDENCE
from alaya_governance.rules.pairs import Placed
from alaya_governance.rules.statements import EDGE_CONFIDENCE_CAP, EDGE_LIFE
from alaya_governance.tables import items, objects, sources, supports

_FEWEST = {"capsule": 5, "template": 3}  # Members.


async def _react(
    service: Service,
    todo: Todo,
    work: Callable[[Decision], Awaitable[Sequence[Event]]],
    *,
    as_origin: bool = False,
) -> None:
    async def decide(at: Decision) -> Done:
        events: Sequence[Event] = ()
        with suppress(Refused):  # It would be refused again, and nobody is there to be told.
            events = await work(at)
        queued = any(isinstance(one, gov.ItemOpened) for one in events)
        at.record([*events, garden.SuggestionWeighed(suggestion_id=todo.id, queued=queued)])
        return Done()

    call = todo.call_as_origin() if as_origin else todo.call()
    await service.decide(call, decide, Done, cause=todo.cause)


async def weigh(service: Service, todo: Todo) -> None:
    idea = todo.event
    assert isinstance(idea, garden.Suggested)
    await _react(service, todo, partial(_weigh, idea))


async def _weigh(idea: garden.Suggested, at: Decision) -> Sequence[Event]:
    lookup = await Lookup.open(at)
    placed = await lookup.placed(idea.memories)
    found = [placed[id] for id in idea.memories if id in placed]
    found = [one for one in found if one.memory.vouched and one.memory.is_live]
    found = [one for one in found if not one.memory.quarantined]
    item = gov.ItemOpened(
        item_id=idea.suggestion_id,
        kind="erasure",
        object_id=idea.memories[0],
        garden=gov.GardenTerms(kind=idea.kind, seen=idea.seen),
        expires=max(idea.at, at.now) + EDGE_LIFE,
    )
    if idea.kind in _FEWEST:
        return await _sum_up(at, lookup, idea, item, found)
    if len(found) < len(idea.memories):
        return ()
    state = await lookup.state(idea.memories)
    if idea.kind == "erasure":
        await check_erasure(at, item.object_id, idea.seen)
        return queue.ask(state, lookup.act, item).events
    later, earlier = effects.by_age(found[0].memory, found[1].memory)
    item = item.model_copy(update={"object_id": later.id, "other_id": earlier.id})
    between = (among(items.c.object_id, idea.memories), among(items.c.other_id, idea.memories))
    if await at.db.scalar(select(exists().where(*between))):
        return ()  # People have spoken on these two, or are about to.
    if idea.kind == "merge":
        said = await words.read(at.db, [later.text, earlier.text])
        if not comparing.may_merge(*(said[one.text]["text"] for one in (later, earlier))):
            return ()
        pairs.check_alike(*found)
        terms = gov.PairTerms(basis="comparison", similarity=idea.strength)
        return [item.model_copy(update={"kind": "merge", "pair": terms})]
    edge = gov.EdgeTerms(
        type="recalls",
        confidence=min(idea.strength, EDGE_CONFIDENCE_CAP),
        trigger="recall_cross_link" if idea.kind == "path" else "system",
    )
    return queue.offer(
        state, lookup.act, item.model_copy(update={"kind": "edge", "edge": edge})
    ).events


async def _sum_up(
    at: Decision, lookup: Lookup, idea: garden.Suggested, item: gov.ItemOpened, found: list[Placed]
) -> Sequence[Event]:
    state, said = (
        await lookup.state(idea.memories),
        await words.read(at.db, (o.memory.text for o in found)),
    )
    found = [
        one
        for one in found
        if one.memory.is_shared and not state.open_items(one.memory.id, "dispute", "erasure")
        if len(said[one.memory.text]["text"]) <= summing.LONGEST_MEMBER
    ]
    # It holds in one place, so its members are those of the commonest.
    places = [place for place, _ in Counter(one.place for one in found).most_common(1)]
    members = [one.memory for one in found if one.place in places]
    if len(members) < _FEWEST[idea.kind]:
        return ()
    bodies = {one.id: said[one.text] for one in members}
    if not (body := (summing.capsule if idea.kind == "capsule" else summing.template)(bodies)):
        return ()
    turns = select(sources.c.source).join(objects, objects.c.id == sources.c.source)
    turns = turns.where(among(sources.c.object_id, bodies), objects.c.dimension.is_(None))
    id = idea.suggestion_id
    draft = gov.MemoryDrafted(
        memory_id=id,
        text=at.write(body, about=[id]).id,
        dimension=summing.dimension(one.dimension for one in members),
        origin="agent_inferred",
        confidence=CONFIDENCE["agent_inferred"],
        evidence=(*bodies, *sorted(set(await at.db.scalars(turns)))),
    )
    covers = tuple(body.get("covers", ()))
    filled = garden.CapsuleFilled(memory_id=id, members=tuple(bodies), covers=covers)
    return [draft, filled, item.model_copy(update={"kind": "draft", "object_id": id})]


async def check_erasure(at: Decision, id: str, seen: int) -> None:
    """By governance's own tables, when the item is opened and again as it is accepted."""
    row = (await at.db.execute(select(objects).where(objects.c.id == id))).one()
    memory = memory_of(row._mapping)
    said = await words.of(at.db, memory.text)
    is_said = await at.db.scalar(select(exists().where(supports.c.memory_id == id)))
    is_unsourced = not (said.get("evidence") or row.evidence or row.used or is_said)
    is_unsourced &= bool(row.by_agent) and row.judged is None and row.origin != "transcript"
    its_texts = select(mentions.c.text_id).where(mentions.c.object_id == id)
    shares_a_turn = exists().where(
        objects.c.workspace == at.workspace,
        objects.c.id.in_(select(mentions.c.object_id).where(mentions.c.text_id.in_(its_texts))),
        objects.c.is_raw & ~objects.c.forgotten,
        objects.c.said.in_(its_texts),
    )
    is_stirred = row.stirred > seen or any(id in objects_in(event) for event in at.events)
    objections = {
        "it is no longer a plain active memory": memory.standing != "active" or memory.quarantined,
        "its kind is never deleted": memory.dimension in ("hazard", "goal", "constraint"),
        "it is canon": row.retention == "canon",
        "it has been used, kept or changed since": is_stirred or row.presence != "dormant",
        "it has a source, and no capsule holds its words": not (
            is_unsourced or await capsules.holds_the_words_of(at, memory)
        ),
        "a turn would go with it": await at.db.scalar(select(shares_a_turn)),
    }
    if why := next((why for why, holds in objections.items() if holds), None):
        raise Refused(
            f"The garden may not delete {memory.name}: {why}.",
            hint=f"Reject the item. To destroy it all the same, run `alaya forget {memory.name}`.",
            code="NOT_DELETABLE",
        )


async def withdraw(service: Service, todo: Todo) -> None:
    async def close(at: Decision) -> Sequence[Event]:
        id = todo.data["item"]
        is_open = select(exists().where(items.c.id == id, items.c.verdict.is_(None)))
        closed = gov.ItemDecided(item_id=id, verdict="superseded")
        return [closed] if await at.db.scalar(is_open) else ()

    await _react(service, todo, close)


async def propose_gist(service: Service, todo: Todo) -> None:
    """As an update, in the name of whoever wrote it: a reviewer reads it before any agent does."""
    gist = todo.event
    assert isinstance(gist, garden.GistWritten)

    async def propose(at: Decision) -> Sequence[Event]:
        same = select(objects).where(objects.c.id == gist.memory_id, objects.c.text == gist.wording)
        row = (await at.db.execute(same.where(is_live))).mappings().first()
        if not (row and (said := await words.of(at.db, gist.text))):
            return ()
        level = sensitivity.of(at.actor, "public", said["changes"]["content"], ())
        sensitivity.check_fits(level, memory_of(row), replacing=False)
        about = {"object_id": gist.memory_id, "text": gist.text, "update": gov.UpdateTerms()}
        return [gov.ItemOpened.model_validate({"item_id": gist.task_id, "kind": "update", **about})]

    await _react(service, todo, propose, as_origin=True)
