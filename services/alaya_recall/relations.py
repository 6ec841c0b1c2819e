"""What stands against an object and behind it, as far as the caller may see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, func, or_, select, true

from alaya import ids
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among
from alaya.runtime.visibility import holds_at
from alaya_recall.outside import seen
from alaya_recall.rules.disputes import Disputes, Side
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import asked, disputes, objects, supports

SIDES = objects.alias("later"), objects.alias("earlier")  # Making one takes a millisecond.


def is_heard(only: Filter) -> ColumnElement[bool]:
    """Of a dispute: no agent in quarantine reported it."""
    is_held = exists().where(asked.c.id == disputes.c.id, among(asked.c.reporter, only.held))
    return ~is_held if only.held else true()


async def disputes_of(at: Reading, only: Filter, some: Collection[str] | None) -> Disputes:
    """The other sides of each one's open disputes. With None, of the whole workspace's."""
    later, earlier = SIDES
    moment = only.moment or at.now
    query = (
        select(*(side.c[name] for side in (later, earlier) for name in Side._fields))
        .join_from(disputes, later, later.c.id == disputes.c.later)
        .join(earlier, earlier.c.id == disputes.c.earlier)
        .where(*(seen(side, at.workspace, only) for side in (later, earlier)))
        .where(later.c.standing != "retired", earlier.c.standing != "retired")
        .where(*(~side.c.quarantined & holds_at(side, moment) for side in (later, earlier)))
        .where(is_heard(only))
        .order_by(disputes.c.seq, disputes.c.id)
    )
    if some is not None:
        query = query.where(or_(among(disputes.c.later, some), among(disputes.c.earlier, some)))
    others: dict[str, list[Side]] = defaultdict(list)
    for row in await at.db.execute(query):
        first, second = Side(*row[:4]), Side(*row[4:])
        if first not in others[second.id]:
            others[first.id].append(second)
            others[second.id].append(first)
    return dict(others)


@dataclass(frozen=True, slots=True)
class Backing:
    evidence: list[str]  # As it was cited: ids here, or references to things elsewhere.
    hidden_evidence: int
    supersedes: str | None
    sources: int
    people: int


async def visible_among(at: Reading, only: Filter, some: Iterable[str | None]) -> set[str]:
    if not (wanted := {id for id in some if id}):
        return set()
    query = select(objects.c.id).where(seen(objects, at.workspace, only))
    return set(await at.db.scalars(query.where(among(objects.c.id, wanted))))


async def backing_of(
    at: Reading, only: Filter, rows: Collection[Row[Any]], known: Collection[str] = ()
) -> dict[str, Backing]:
    """`known` is ids that the caller is known to see, which spares most recalls a query."""
    cited = {row.id: _cited(row) for row in rows}
    named = {id for row in rows for id in (row.supersedes, *cited[row.id].values())}
    shown = {*known, *await visible_among(at, only, named.difference(known))}
    voices = await _voices(at, [row.id for row in rows if row.supported])
    backing = {}
    for row in rows:
        evidence = [ref for ref, id in cited[row.id].items() if id is None or id in shown]
        further, people = voices.get(row.id, (0, ()))
        backing[row.id] = Backing(
            evidence,
            len(cited[row.id]) - len(evidence),
            row.supersedes if row.supersedes in shown else None,
            1 + further,
            len({row.person, *people}),
        )
    return backing


def _cited(row: Row[Any]) -> dict[str, str | None]:
    """Each reference, with the object that it names. Whatever has the form of a whole id is taken
    for one, or citing a guess would tell whether a hidden object has that id."""

    def named(ref: str) -> str | None:
        if not ids.is_prefix(start := ref.strip().lower()):
            return None
        whole = start if len(start) == len(row.id) else None
        return next((id for id in row.evidence if id.startswith(start)), whole)

    return {ref: named(ref) for ref in (row.body or {}).get("evidence") or row.evidence}


async def _voices(at: Reading, some: list[str]) -> Mapping[str, tuple[int, Sequence[str]]]:
    if not some:
        return {}
    query = select(supports.c.object_id, func.count(), func.array_agg(supports.c.person.distinct()))
    query = query.where(among(supports.c.object_id, some)).group_by(supports.c.object_id)
    return {row[0]: (row[1], row[2]) for row in await at.db.execute(query)}
