"""Reading memories with all that is around them, in a few queries however many there are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Row, or_, select, true

from alaya.paths import Path
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, condemned, mentions, quarantines
from alaya.runtime.texts import Words
from alaya.trust import CREDIBLE, Record
from alaya.vocabulary import AGREEING_EDGES, OPPOSING_EDGES, Symptom
from alaya_maintenance.garden import tables as t
from alaya_maintenance.rules.auditor import Finding, Subject
from alaya_maintenance.rules.memories import Loss, Memory

_EDGES = (*AGREEING_EDGES, *OPPOSING_EDGES, "supersedes", "exception_to")
# An answer to a review item that amounts to "keep it".
_SPARING = {("evidence_refresh", "accepted"), ("erasure", "rejected")}
_VOTES = 30  # The latest that are read of each memory.
_OWN = [one.name for one in fields(Memory) if one.name in t.memories.c]
_MEMORIES = (
    select(*t.memories.c[tuple(_OWN)], t.uses.c.count, t.keeps.c.time)
    .outerjoin(t.uses, t.uses.c.id == t.memories.c.id)
    .outerjoin(t.keeps, t.keeps.c.id == t.memories.c.id)
)


async def bare(at: Reading, some: Iterable[str]) -> dict[str, Memory]:
    """With nothing of what is around them."""
    if not (wanted := list(some)):
        return {}
    query = _MEMORIES.where(among(t.memories.c.id, wanted), t.memories.c.workspace == at.workspace)
    return {
        row[0]: Memory(**dict(zip(_OWN, row, strict=False)), uses=row[-2] or 0, kept_at=row[-1])
        for row in await at.db.execute(query)
    }


async def ties_of(at: Reading, some: Collection[str], *kinds: str) -> Sequence[Row[Any]]:
    query = select(t.ties).where(or_(among(t.ties.c.source, some), among(t.ties.c.target, some)))
    query = query.where(among(t.ties.c.kind, kinds)) if kinds else query
    return (await at.db.execute(query.order_by(t.ties.c.id))).all() if some else ()


async def paths_of(at: Reading, some: Collection[str]) -> dict[str, Path]:
    about = or_(among(t.paths.c.source, some), among(t.paths.c.target, some))
    rows = await at.db.execute(select(*t.paths.c["id", "body"]).where(about)) if some else ()
    return {id: Path.model_validate(body) for id, body in rows}


async def with_dependents(at: Reading, some: Collection[str]) -> set[str]:
    """These, and the memories whose place or findings a change to them may change."""
    about = or_(*(among(column, some) for column in t.ties.c["id", "source", "target"]))
    query = select(*t.ties.c["source", "target"])
    query = query.where(about, t.ties.c.kind.not_in(("neighbour", "said")))
    return {*some, *(id for row in await at.db.execute(query) for id in row if id)}


async def words_of(at: Reading, texts: Collection[str]) -> dict[str, Words]:
    """From the text store. Maintenance keeps no words, so it has none to scrub."""
    if not texts:
        return {}
    erased = set(await at.db.scalars(condemned.where(among(mentions.c.text_id, texts))))
    return await at.store.read([id for id in dict.fromkeys(texts) if id not in erased])


async def governed(at: Reading, some: Collection[str]) -> dict[str, Memory]:
    """Those that are active or locked."""
    found = {id: one for id, one in (await bare(at, some)).items() if one.is_governed}
    ties = await ties_of(at, found)
    others = {id for tie in ties if tie.kind != "said" for id in (tie.source, tie.target)}
    known = found | await bare(at, others - found.keys())
    cited = {tie.target for tie in ties if tie.kind in ("cites", "derives_from")}
    lost = select(t.losses).where(among(t.losses.c.id, cited))
    losses = {row.id: Loss(*row) for row in await at.db.execute(lost)} if cited else {}
    for tie in ties:
        for id, other in ((tie.source, tie.target), (tie.target, tie.source)):
            if id in found:
                _tie(found[id], tie, known.get(other), losses.get(other))
    for path in (await paths_of(at, found)).values():
        for memory in filter(None, map(found.get, (path.source, path.target))):
            memory.paths = (*memory.paths, path)
    await _count_votes(at, {id: one for id, one in found.items() if one.rivals})
    # A reference to a file or a page is a word, and so is not in the log.
    doubtful = [one for one in found.values() if not (one.has_source or one.reinforcements)]
    said = await words_of(at, [one.text for one in doubtful])
    for memory in doubtful:
        memory.cites = bool(said.get(memory.text, {}).get("evidence"))
    return found


async def trust_in(at: Reading) -> Callable[[str | None], float]:
    """By an agent's name, or None for a person."""
    held = select(quarantines.c.agent).where(quarantines.c.workspace == at.workspace)
    known = await t.records.of_all(at) | dict.fromkeys(await at.db.scalars(held), Record(fixed=0))
    return lambda agent: known.get(agent, Record()).trust if agent else 1


async def _count_votes(at: Reading, memories: Mapping[str, Memory]) -> None:
    """Back to the last time that somebody credible used or upheld each."""
    if not memories:
        return
    latest = select(t.votes).where(t.votes.c.object_id == t.memories.c.id)
    votes = latest.order_by(t.votes.c.seq.desc()).limit(_VOTES).lateral()
    query = (
        select(votes).join_from(t.memories, votes, true()).where(among(t.memories.c.id, memories))
    )
    rows = (await at.db.execute(query.order_by(votes.c.seq.desc()))).all()
    if all(row.object_id in row.used for row in rows):
        return
    trust = await trust_in(at)
    for row in rows:
        memory = memories[row.object_id]
        if memory.upheld_at or trust(row.agent) < CREDIBLE:
            continue
        if memory.id in row.used:
            memory.upheld_at = row.time
        else:
            memory.passed_for.update(row.used)


def _tie(memory: Memory, tie: Row[Any], other: Memory | None, loss: Loss | None) -> None:
    is_source, kind = tie.source == memory.id, tie.kind
    live = other if other and other.is_governed and not other.quarantined else None
    if kind == "said":
        memory.said += 1
    elif (kind, tie.verdict) in _SPARING:
        memory.kept_at = max(tie.ended_at, memory.kept_at or tie.ended_at)
    elif kind == "evidence_refresh" and not tie.ended_at:
        memory.question = tie.id
    elif kind == "neighbour" and live:
        memory.neighbours = (*memory.neighbours, live)
    elif kind in ("cites", "derives_from") and is_source:
        memory.cites = True
        memory.losses = (*memory.losses, loss) if loss and not memory.members else memory.losses
    elif kind == "cites" and live:
        memory.has_edges = True
        if memory.id in (live.covers or ()) and live.presence != "dormant":
            memory.capsule = live.id
    is_opposed = kind in OPPOSING_EDGES or (kind == "dispute" and not tie.ended_at)
    memory.is_disputed |= is_opposed and bool(other and other.standing != "retired")
    memory.has_edges |= kind in _EDGES and bool(live)
    is_replaced = kind == "supersedes" and not is_source
    # Or one person's own memory could silence the team's.
    peer = live if live and live.audience == memory.audience else None
    if peer and (is_replaced or (is_opposed and peer.created_at > memory.created_at)):
        memory.rivals = (*memory.rivals, peer)


async def subjects(at: Reading, some: Collection[str]) -> dict[str, Subject]:
    """For the Auditor."""
    memories = await governed(at, some)
    await _count_votes(at, {id: o for id, o in memories.items() if o.neighbours and not o.rivals})
    found = {id: Subject(id, memories.get(id)) for id in some}
    if others := [id for id in some if id not in memories]:
        id = t.uses.c.id
        used = select(id, t.uses.c.count).where(among(id, others))
        for column in (t.memories.c.id, t.keeps.c.id, t.losses.c.id):
            used = used.where(~select(column).where(column == id).exists())
        is_stated = select(t.ties.c.id).join(t.memories, t.memories.c.id == t.ties.c.source)
        is_stated = is_stated.where(t.ties.c.target == id, t.ties.c.kind == "cites")
        used = used.where(~is_stated.where(t.memories.c.vouched).exists())
        found |= {row[0]: Subject(row[0], None, row[1]) for row in await at.db.execute(used)}
    return found


async def findings_of(at: Reading, some: Collection[str]) -> dict[str, dict[Symptom, Finding]]:
    known = defaultdict[str, dict[Symptom, Finding]](dict)
    for row in await at.db.execute(select(t.findings).where(among(t.findings.c.object_id, some))):
        known[row.object_id][row.symptom] = Finding(row.at, row.cleared_at)
    return known
