"""Keeping a capsule true to its members, in the same entry as whatever changes one of them."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, exists, or_, select

from alaya import ids
from alaya.errors import Refused
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.garden import CAPSULE, PRUNED, CapsuleFilled, GistWanted
from alaya.events.repair import MemoryRestored
from alaya.runtime import tables, words
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.tables import among, mentions
from alaya.vocabulary import ACCEPTED, AGREEING_EDGES
from alaya_governance.lookup import Lookup
from alaya_governance.rules import capsules as rules
from alaya_governance.rules import effects, undoing
from alaya_governance.rules.state import Memory, subject_of
from alaya_governance.tables import items, objects, sources

_Capsule = Row[*tuple[Any, ...]]  # With its words as `body`.
_ANY = Planned(
    select(exists().where(objects.c.workspace == bindparam("here"), objects.c.members.is_not(None)))
)
_TEXTS = select(objects.c.id, objects.c.text)


async def _around(at: Reading, some: Collection[str]) -> Sequence[_Capsule]:
    """The capsules among these, and those that any of them was ever a member of."""
    citing = select(sources.c.object_id).where(among(sources.c.source, some))
    query = (
        select(*objects.c["id", "standing", "members", "text"], tables.words.c.body)
        .join(tables.words, tables.words.c.id == objects.c.text)
        .where(objects.c.workspace == at.workspace, objects.c.members.is_not(None))
        .where(among(objects.c.id, some) | objects.c.id.in_(citing))
    )
    return (await at.db.execute(query.order_by(objects.c.id))).all() if some else ()


def _so_far(at: Reading) -> Sequence[Event]:
    """A batch of decisions is one entry, and each must see those before it."""
    return at.events if isinstance(at, Decision) else ()


async def _pruned(at: Reading, row: _Capsule) -> set[str]:
    gone = select(objects.c.id).where(among(objects.c.id, row.members), objects.c.forgotten)
    going = (one for one in _so_far(at) if isinstance(one, gov.Forgotten) and one.rule == PRUNED)
    return {*await at.db.scalars(gone), *(one.object_id for one in going)}.intersection(row.members)


async def _must_stay(at: Reading, row: _Capsule, leaving: Collection[str]) -> bool:
    pruned = await _pruned(at, row)
    return row.standing != "retired" and rules.is_last_copy(row.body, leaving, pruned)


async def quoting_the_pruned(at: Reading, those: ColumnElement[bool]) -> list[str]:
    """The capsules that hold the words of such memories as the garden has deleted."""
    gone = select(objects.c.id).where(
        objects.c.workspace == at.workspace, objects.c.forgotten, those
    )
    pruned = set(await at.db.scalars(gone.where(objects.c.dimension.is_not(None))))
    return [row.id for row in await _around(at, pruned) if not pruned.isdisjoint(row.members)]


async def going_with(at: Reading, some: Collection[str]) -> list[str]:
    """The capsules that are forgotten when these are."""
    return [
        row.id
        for row in await _around(at, some)
        if not set(row.members).isdisjoint(some) and not await _must_stay(at, row, some)
    ]


async def check_not_quoted(at: Reading, memory: Memory) -> None:
    """Or forgetting what the garden has pruned would seem to work, and leave its words."""
    for row in await _around(at, [memory.id]) if memory.forgotten else ():
        if memory.id in row.members:
            raise Refused(
                f"{memory.name} is gone, and its words live on in capsule {ids.short(row.id)}.",
                hint=f"Run `alaya forget {ids.short(row.id)}`, and state anew what should stay.",
                code="IN_A_CAPSULE",
            )


async def follow(at: Decision) -> None:
    events = list(at.events)
    shaken = set(rules.unsettled(events))
    accepted = {one.memory_id for one in events if isinstance(one, gov.MemoryActivated)}
    opened = {o.object_id for o in events if isinstance(o, gov.ItemOpened) and o.kind == "dispute"}
    if not (shaken or accepted or opened) or not (await _ANY(at.db, here=at.workspace))[0][0]:
        return
    state = await (await Lookup.open(at)).state(accepted | opened)
    shaken.update(rules.disputed(state, accepted | opened))
    forgotten = {one.object_id for one in events if isinstance(one, gov.Forgotten)} & shaken
    for row in await _around(at, shaken | accepted):
        if row.id in forgotten:
            continue
        await _erase_earlier_words(at, row, forgotten)
        if leaving := shaken.intersection(row.members):
            await _let_go(at, row, leaving, forgotten)
        elif wording := _new_wording(events, row.id):
            await _refill(at, row, wording)
        elif row.id in accepted:
            await _rewire(at, row)


def _new_wording(events: Sequence[Event], id: str) -> str | None:
    for event in reversed(events):
        if isinstance(event, gov.MemoryUpdated) and event.memory_id == id and event.text:
            return event.text
        if isinstance(event, MemoryRestored) and event.memory_id == id:
            return event.restoration.wording
    return None


async def _refill(at: Decision, row: _Capsule, wording: str) -> None:
    """A revert may bring back a line, and a gist quotes nobody."""
    said = await words.read(at.db, [wording]) | {text.id: text.words for text in at.texts}
    covers = tuple(rules.lines(said.get(wording, {})))
    if not (await _pruned(at, row)).intersection(rules.lines(row.body)) <= set(covers):
        raise Refused(
            f"Capsule {ids.short(row.id)} alone holds the words of members that were deleted.",
            hint=f"Reject the change, or run `alaya supersede {ids.short(row.id)} TEXT`.",
            code="LAST_COPY",
        )
    members = tuple(dict.fromkeys((*row.members, *covers)))
    at.events.append(CapsuleFilled(memory_id=row.id, members=members, covers=covers))


async def _erase_earlier_words(at: Decision, row: _Capsule, forgotten: set[str]) -> None:
    """A member may have left the capsule long ago, and still be in its history."""
    cited = select(sources.c.source).where(sources.c.object_id == row.id)
    members = cited.join(objects, objects.c.id == sources.c.source).where(
        objects.c.dimension.is_not(None), among(objects.c.id, forgotten)
    )
    if forgotten and (going := (await at.db.scalars(members)).all()):
        its = select(mentions.c.text_id).where(mentions.c.object_id == row.id)
        for text in await at.db.scalars(its):
            if text != row.text or not forgotten.isdisjoint(row.members):
                at.link(text, about=going)


async def _let_go(at: Decision, row: _Capsule, leaving: set[str], forgotten: set[str]) -> None:
    """Its members are still there, so it can simply go, unless the garden has pruned some."""
    lookup = await Lookup.open(at)
    state = await lookup.state([row.id])
    standing = state.memories[row.id].standing
    if standing == "locked" and not leaving & forgotten:  # Only people change the locks.
        at.record(undoing.shake(state, lookup.act, [(row.id, min(leaving))]))
    elif await _must_stay(at, row, leaving):
        texts = dict(
            (await at.db.execute(_TEXTS.where(among(objects.c.id, leaving)))).tuples().all()
        )
        said = await words.read(at.db, texts.values())
        body = rules.without(row.body, {id: said.get(text, {}) for id, text in texts.items()})
        at.events.append(gov.MemoryUpdated(memory_id=row.id, text=at.write(body, [row.id]).id))
        kept = tuple(body["covers"])
        at.events.append(CapsuleFilled(memory_id=row.id, members=kept, covers=kept))
    elif leaving & forgotten:
        erasure = gov.ItemOpened(item_id=row.id, kind="erasure", object_id=row.id)
        at.record(effects.apply(state, erasure, CAPSULE))
    elif standing != "retired":
        at.record(effects.retire(state, state.memories[row.id], "retracted", CAPSULE))


async def _rewire(at: Decision, row: _Capsule) -> None:
    """It takes over its members' links to others. They keep theirs, in case it goes."""
    kind = items.c.change["edge"]["type"].astext
    theirs = select(items.c.object_id, items.c.other_id, kind).where(
        or_(among(items.c.object_id, row.members), among(items.c.other_id, row.members)),
        items.c.verdict == "accepted",
        kind.in_(AGREEING_EDGES),
    )
    links = {(row.id, id, "derives_from") for id in row.members}
    for *ends, edge_type in await at.db.execute(theirs):
        source, target = (row.id if end in row.members else end for end in ends)
        links |= {(source, target, edge_type)} if source != target else set()
    named = {id for source, target, _ in links for id in (source, target)}
    placed = await (await Lookup.open(at)).placed(named)
    fit = {id for id, one in placed.items() if one.memory.is_live and one.memory.is_shared}
    for source, target, edge_type in sorted(links):
        if {source, target} <= fit:
            edge = {"source": source, "target": target, "edge_type": edge_type, "confidence": 1}
            id = ids.derive(edge_type, source, target)
            at.events.append(gov.EdgeAdded.model_validate({"edge_id": id, **edge}))
    if row.body.get("covers"):
        task_id = at.new_id("gist", row.id)
        at.events.append(GistWanted(task_id=task_id, memory_id=row.id, wording=row.text))


async def holds_the_words_of(at: Reading, memory: Memory) -> bool:
    said = (await words.of(at.db, memory.text)).get("text", "")
    changing = set(map(subject_of, _so_far(at)))
    return any(
        rules.lines(row.body).get(memory.id) == rules.line(said)
        for row in await _around(at, [memory.id])
        if row.standing in ACCEPTED and row.id not in changing
    )
