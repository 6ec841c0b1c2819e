"""The plan for forgetting one object: its provenance, and what repeats it with no link to it."""

from sqlalchemy import select

from alaya.likeness import fingerprint
from alaya.runtime import tables, words
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among
from alaya.runtime.texts import Words
from alaya_governance import writings
from alaya_governance.erasure.provenance import Found, Plan, Trail
from alaya_governance.lookup import Lookup
from alaya_governance.rules import erasing
from alaya_governance.tables import objects
from alaya_governance.tables import writings as written

# Texts that are searched, around when the object was stored. The workspace waits meanwhile, and a
# phrase is the way to search them all.
_NEAREST = 1000
# An agent chooses a draft's words. If they are in more texts than this, they may be bait, and
# accepting the draft's erasure does not take those.
_FEW = 3


async def plan_for(at: Reading, lookup: Lookup, id: str, *, is_approved: bool = False) -> Plan:
    trail = Trail(at, lookup, None)
    found = await trail.find(objects.c.id == id)
    if is_approved:
        trail.carry(found, "named", "review")
    else:
        trail.ask(found, "named")
    if id not in trail.plan.going:
        return trail.plan
    (named,) = found
    near, most = await _near(at, named), _FEW if is_approved and not named.vouched else _NEAREST
    body = near.pop(named.words, {})
    await (_copies(trail, named, body, near, most) if named.dimension else trail.down())
    plan = await trail.finish()
    going = plan.texts | await plan.texts_about(at.db)
    staying = {id: one for id, one in near.items() if id not in going}
    if len(remnants := erasing.remnants(body.get("text") or "", staying)) <= most:
        plan.texts.update(remnants)
    return plan


async def _near(at: Reading, named: Found) -> dict[str, Words]:
    time, then = written.c.time, named.created_at
    theirs = writings.held(at, among(written.c.person, {named.person, at.actor.person}))
    theirs = theirs.add_columns(time).limit(_NEAREST)
    sides = (
        theirs.where(time >= then).order_by(time),
        theirs.where(time < then).order_by(time.desc()),
    )
    rows = [row for side in sides for row in await at.db.execute(side)]
    near = (row.id for row in sorted(rows, key=lambda row: abs(row.time - then))[:_NEAREST])
    wanted = {*near, *filter(None, [named.words])}
    kept = {id: one for id, one in (await words.read(at.db, wanted)).items() if id}
    return kept | await at.store.read(list(wanted - kept.keys()))


async def _copies(
    trail: Trail, memory: Found, body: Words, near: dict[str, Words], most: int
) -> None:
    """Nothing links an agent's `remember` to the turn that asked for it, except the words."""
    if not body.get("text"):
        return
    same = select(tables.words.c.id).where(tables.words.c.fingerprint == fingerprint(body))
    twins = await trail.find(objects.c.text.in_(same))
    trail.ask((row for row in twins if memory.vouched or not row.vouched), "copy")
    trail.keep(twins)
    phrase = erasing.as_phrase(body["text"])
    quoting = [id for id, one in near.items() if phrase and phrase in erasing.all_of(one)]
    if len(quoting) <= most:
        holders = await trail.holders(quoting)
        trail.carry((row for row in holders if not row.dimension), "copy")
        trail.ask((row for row in holders if not row.vouched), "copy")
        trail.keep(holders)  # Somebody vouched for a longer statement, which says something else.
