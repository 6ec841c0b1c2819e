"""What stands against an object and behind it, as far as the caller may see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    Text,
    any_,
    bindparam,
    exists,
    func,
    literal,
    or_,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY

from alaya import ids
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.visibility import holds_at
from alaya_recall.rules.disputes import Disputes, Side
from alaya_recall.rules.filters import Filter
from alaya_recall.searching.outside import seeing, seen_by_any
from alaya_recall.tables import asked, disputes, objects, supports

SIDES = objects.alias("later"), objects.alias("earlier")  # Making one takes a millisecond.


def is_heard(only: Filter) -> ColumnElement[bool]:
    """Of a dispute: no agent in quarantine reported it."""
    return ~_is_reported_by(literal(list(only.held), ARRAY(Text))) if only.held else true()


def _is_reported_by(agents: ColumnElement[Any]) -> ColumnElement[bool]:
    return exists().where(asked.c.id == disputes.c.id, asked.c.reporter == any_(agents))


def _disputes(*those: ColumnElement[bool]) -> Select[Any]:
    later, earlier = SIDES
    moment = bindparam("moment", type_=objects.c.valid_from.type)
    return (
        select(*(side.c[name] for side in SIDES for name in Side._fields))
        .join_from(disputes, later, later.c.id == disputes.c.later)
        .join(earlier, earlier.c.id == disputes.c.earlier)
        .where(later.c.standing != "retired", earlier.c.standing != "retired")
        .where(*(~side.c.quarantined & holds_at(side, moment) for side in SIDES))
        .where(~_is_reported_by(bindparam("held", type_=ARRAY(Text))), *those)
        .order_by(disputes.c.seq, disputes.c.id)
    )


_ALL_DISPUTES = _disputes(*map(seen_by_any, SIDES))
_SOME_DISPUTES = Planned(
    _disputes(
        *(seen_by_any(side).is_(True) for side in SIDES),
        or_(disputes.c.later == one_of("some"), disputes.c.earlier == one_of("some")),
    )
)


async def disputes_of(at: Reading, only: Filter, some: Collection[str] | None) -> Disputes:
    """The other sides of each one's open disputes. With None, of the whole workspace's."""
    given = seeing(at.workspace, only) | {"moment": only.moment or at.now, "held": list(only.held)}
    rows = await (
        at.db.execute(_ALL_DISPUTES, given)
        if some is None
        else _SOME_DISPUTES(at.db, some=" ".join(some), **given)
    )
    others: dict[str, list[Side]] = defaultdict(list)
    for row in rows:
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


_SEEN = Planned(
    select(objects.c.id).where(objects.c.id == one_of("ids"), seen_by_any(objects).is_(True))
)
_VOICES = Planned(
    select(supports.c.object_id, func.count(), func.array_agg(supports.c.person.distinct()))
    .where(supports.c.object_id == one_of("ids"))
    .group_by(supports.c.object_id)
)


async def visible_among(at: Reading, only: Filter, some: Iterable[str | None]) -> set[str]:
    if not (wanted := {id for id in some if id}):
        return set()
    return {
        row.id for row in await _SEEN(at.db, ids=" ".join(wanted), **seeing(at.workspace, only))
    }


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
    return {row[0]: (row[1], row[2]) for row in await _VOICES(at.db, ids=" ".join(some))}
