"""What every decision must pass, and what follows from it in the same entry."""

from sqlalchemy import select

from alaya.errors import Refused
from alaya.events.governance import ItemDecided, ItemOpened, MemoryRetired
from alaya.events.repair import MemoryRestored
from alaya.runtime import words
from alaya.runtime.decision import Decision
from alaya.runtime.tables import among
from alaya_governance.identity import confinement
from alaya_governance.lookup import Lookup, is_live
from alaya_governance.repair import footings
from alaya_governance.review import capsules
from alaya_governance.rules import undoing
from alaya_governance.rules.state import Item
from alaya_governance.statements import stating
from alaya_governance.tables import items, moves, objects


async def follow(at: Decision) -> None:
    await confinement.check(at)
    await capsules.follow(at)
    retired = [one for one in at.events if isinstance(one, MemoryRetired)]
    if wrong := [one for one in retired if one.how in ("rejected", "retracted", "superseded")]:
        await _question_the_derived(at, wrong)
    restored = [one for one in at.events if isinstance(one, MemoryRestored)]
    if back := [one.memory_id for one in restored if one.restoration.was == "retired"]:
        await _reassure_the_derived(at, back)
    for event in restored:
        to = event.restoration
        if to.standing != "evidence" and (to.was == "retired" or to.wording):
            await _compare_again(at, event.memory_id)


async def _question_the_derived(at: Decision, wrong: list[MemoryRetired]) -> None:
    named = [one.memory_id for one in wrong]
    folded = select(moves.c.memory_id).join(objects, objects.c.id == moves.c.memory_id)
    folded = folded.where(
        among(objects.c.superseded_by, named), moves.c.event["how"].astext == "merged"
    )
    links = footings.derivations(of=[*named, *await at.db.scalars(folded)]).subquery()
    derived = select(links).join(objects, objects.c.id == links.c.object_id)
    derived = derived.where(is_live, objects.c.workspace == at.workspace)
    derived = derived.where(objects.c.members.is_(None))  # A capsule has let go of it.
    if rows := (await at.db.execute(derived.order_by(*links.c))).all():
        lookup = await Lookup.open(at)
        state = await lookup.state(row.object_id for row in rows)
        pairs = [(row.object_id, row.source) for row in rows]
        at.record(undoing.shake(state, lookup.act, pairs))


async def _reassure_the_derived(at: Decision, back: list[str]) -> None:
    """Unless another of its sources is retired too."""
    asked = select(items.c.id, items.c.object_id).where(
        items.c.workspace == at.workspace,
        items.c.verdict.is_(None),
        among(items.c.change["shaken_by"].astext, back),
    )
    closed = {one.item_id for one in at.events if isinstance(one, ItemDecided)}
    if rows := [row for row in await at.db.execute(asked) if row.id not in closed]:
        links = (await at.db.execute(footings.derivations(to=(one[1] for one in rows)))).all()
        sources = (await (await Lookup.open(at)).state(link.source for link in links)).memories
        shaky = {link.object_id for link in links if sources[link.source].standing == "retired"}
        sound = (row.id for row in rows if row.object_id not in shaky)
        at.record(ItemDecided(item_id=id, verdict="superseded") for id in sorted(sound))


async def _compare_again(at: Decision, id: str) -> None:
    """What was stated while it was away has never been compared with it."""
    lookup = await Lookup.open(at)
    memory = (await lookup.state([id])).memories[id]
    if not memory.is_live:
        return
    if not (said := await words.read(at.db, [memory.text])):
        raise Refused(
            f"The words that {memory.name} would go back to have been forgotten.",
            hint="Reject the revert, and supersede the memory instead.",
            code="CHANGED",
        )
    text, as_lock = said[memory.text]["text"], memory.standing == "locked"
    for event in await stating.disputes_of(at, lookup, memory, text, as_lock=as_lock, afresh=False):
        if not (isinstance(event, ItemOpened) and event.kind == "dispute"):
            continue
        other = Item(event, "").opposite(id)
        rival = (await lookup.state([other])).memories[other]
        undoing.check_comeback(memory, rival)
        at.record([event] * rival.is_live)
