"""The Librarian's tasks on paths: learning them, moving them, and proposing the strong ones."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import select

from alaya.events.garden import PathsChanged
from alaya.paths import PROPOSED, Path, id_of
from alaya.runtime.tables import among
from alaya.vocabulary import AGREEING_EDGES
from alaya_maintenance.garden import loading
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.planning import Idea, Look, Plan, groups, suggest
from alaya_maintenance.rules import learning
from alaya_maintenance.rules.learning import Receipt


def _changes(before: Mapping[str, Path], after: Mapping[str, Path]) -> Plan:
    changed = tuple(one for id, one in sorted(after.items()) if before.get(id) != one)
    return Plan([PathsChanged(paths=changed)] if changed else [])


async def _by_id(look: Look, some: set[str]) -> dict[str, Path]:
    rows = await look.at.db.execute(
        select(*t.paths.c["id", "body"]).where(among(t.paths.c.id, some))
    )
    stored = {id: Path.model_validate(body) for id, body in rows}
    return stored | {id: look.learned[id] for id in some & look.learned.keys()}


async def learn(look: Look, given: Sequence[str]) -> Plan:
    at = look.at
    query = select(t.receipts).where(among(t.receipts.c.id, given)).order_by(t.receipts.c.seq)
    rows = (await at.db.execute(query)).all()
    trust = await loading.trust_in(at)
    receipts = [
        Receipt(
            row.seq,
            row.time,
            row.agent,
            trust(None if row.by_person else row.agent),
            row.lead,
            row.used,
            row.fresh,
            row.skipped,
            row.passed,
        )
        for row in rows
    ]
    before = await _by_id(look, {id for one in receipts for id in one.path_ids})
    paths = dict(before)
    for receipt in receipts:
        learning.learn(paths, receipt)
    return _changes(before, paths)


async def rewire(look: Look, changed: Sequence[str]) -> Plan:
    """A successor and a capsule are given copies, so that a revert finds the old paths there."""
    its = t.memories.c
    is_heir = its.successor.is_not(None) | (its.members.is_not(None) & (its.standing == "active"))
    query = select(its.id, its.successor, its.members).where(among(its.id, changed), is_heir)
    heirs = {row.id: row for row in await look.at.db.execute(query)}
    before, after = dict[str, Path](), dict[str, Path]()
    for row in (heirs[id] for id in changed if id in heirs):
        olds, new = ([row.id], row.successor) if row.successor else (row.members, row.id)
        before |= (theirs := await look.paths_of([*olds, new]))
        copies: dict[str, Path] = {}
        for copy in _copies({**theirs, **after}, olds, new):
            copies[copy.id] = learning.joined(copy, copies.get(copy.id))
        for id, copy in copies.items():
            after[id] = learning.inheriting(after.get(id) or before.get(id), copy, row.id)
    said_no = select(*t.suggestions.c["memories", "decided_at"]).where(
        among(t.suggestions.c.id, changed),
        t.suggestions.c.kind == "path",
        t.suggestions.c.verdict == "rejected",
    )
    rows = await look.at.db.execute(said_no)
    if rejected := {id_of("together", *ends): time for ends, time in rows}:
        before |= (paths := await _by_id(look, set(rejected)))
        for id, one in paths.items():
            if not (one.revived_at and one.revived_at >= rejected[id]):
                after[id] = learning.barred(one)
    return _changes(before, after)


def _copies(paths: Mapping[str, Path], olds: Sequence[str], new: str) -> Iterator[Path]:
    for _, path in sorted(paths.items()):
        ends = [end for end in (path.source, path.target) if end in olds]
        if len(ends) == 1 and (copy := learning.moved(path, ends[0], new)):
            yield copy


async def propose(look: Look, changed: Sequence[str]) -> Plan:
    paths = [
        one
        for one in (await look.paths_of(changed)).values()
        if one.kind == "together" and one.supports >= PROPOSED and not one.is_barred
    ]
    ends = {id for one in paths for id in (one.source, one.target)}
    memories, plan = await loading.bare(look.at, ends), Plan()
    free = {id for id, one in memories.items() if one.is_governed and not one.quarantined}
    edges = await loading.ties_of(look.at, ends, *AGREEING_EDGES)
    linked = {id_of("together", tie.source, tie.target) for tie in edges}
    capsules = await groups(look, ends, "capsule")  # One item then stands for all of its pairs.
    ideas = (
        Idea("path", (one.source, one.target), one.weight_at(look.now))
        for one in paths
        if {one.source, one.target} <= free
        if not any({one.source, one.target} <= members for members in capsules)
        if one.id not in linked and not one.is_retired(look.now)
    )
    await suggest(look, plan, ideas)
    return plan
