"""Reading what memories rest on, and what rests on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, Text, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, words
from alaya_governance.rules.holding import Footing
from alaya_governance.tables import (
    deliveries,
    drawings,
    items,
    objects,
    sources,
    speakers,
    supports,
)


def derivations(
    *, of: Iterable[str] = (), to: Iterable[str] = ()
) -> CompoundSelect[*tuple[Any, ...]]:
    """An object and its source, for what comes `of` some sources, or leads `to` some objects."""
    cites = select(sources.c.object_id, sources.c.source)
    # Anybody may propose a link. Until it is accepted, only a memory's author knows its source.
    is_own = (items.c.author == objects.c.author) & items.c.verdict.is_distinct_from("rejected")
    links = (
        select(items.c.object_id, items.c.other_id)
        .join(objects, objects.c.id == items.c.object_id)
        .where(items.c.change["edge"]["type"].astext == "derives_from")
        .where((items.c.verdict == "accepted") | is_own)
    )
    shown = drawings.pairs
    of, to = list(of), list(to)
    return cites.where(among(sources.c.source, of) | among(sources.c.object_id, to)).union(
        links.where(among(items.c.other_id, of) | among(items.c.object_id, to)),
        select(shown).where(among(shown.c.source, of) | among(shown.c.object_id, to)),
    )


async def of(at: Reading, those: ColumnElement[bool]) -> dict[str, Footing]:
    """Whoever may see them. The turns that they cite come too."""
    columns = objects.c["id", "author", "by_agent", "origin"]
    query = select(*columns).where(objects.c.workspace == at.workspace)
    rows = (await at.db.execute(query.where(objects.c.dimension.is_not(None), those))).all()
    named, cited = [row.id for row in rows], defaultdict[str, set[str]](set)
    for id, source in await at.db.execute(derivations(to=named)):
        cited[id].add(source)
    is_cited = among(objects.c.id, {id for some in cited.values() for id in some})
    turns = await at.db.execute(query.where(objects.c.dimension.is_(None), is_cited))
    voices, wordings = await _voices(at, named), await _wordings(at, named)
    return {row.id: Footing(row.author) for row in turns} | {
        row.id: Footing(
            row.author,
            row.by_agent,
            frozenset(voices[row.id]),
            row.origin == "validated",
            frozenset(cited[row.id]),
            wordings.get(row.id),
        )
        for row in rows
    }


async def _voices(at: Reading, named: Collection[str]) -> dict[str, set[str]]:
    said = select(supports.c.memory_id, supports.c.seq, *speakers.c["agent", "is_person"])
    said = said.join(speakers, speakers.c.id == supports.c.source)
    rows = (await at.db.execute(said.where(among(supports.c.memory_id, named)))).all()
    given: dict[tuple[str, str], int] = {}
    if agents := [row for row in rows if not row.is_person]:
        each = select(*deliveries.c["agent", "seq"], func.unnest(deliveries.c.objects).label("id"))
        handed = each.where(
            deliveries.c.workspace == at.workspace,
            among(deliveries.c.agent, {row.agent for row in agents}),
            deliveries.c.objects.overlap(literal([row.memory_id for row in agents], ARRAY(Text))),
        ).subquery()
        first = select(*handed.c["agent", "id"], func.min(handed.c.seq))
        found = await at.db.execute(first.group_by(*handed.c["agent", "id"]))
        given = {(row[0], row[1]): row[2] for row in found}
    voices = defaultdict[str, set[str]](set)
    for row in rows:
        if row.seq <= given.get((row.agent, row.memory_id), row.seq):
            voices[row.memory_id].add(row.agent)
    return voices


async def _wordings(at: Reading, named: Collection[str]) -> dict[str, str]:
    """For each memory that reads as an accepted update proposed, who proposed that."""
    proposed, present = words.alias("proposed"), words.alias("present")
    query = (
        select(items.c.object_id, items.c.author)
        .join(objects, objects.c.id == items.c.object_id)
        .join(proposed, proposed.c.id == items.c.change["text"].astext)
        .join(present, present.c.id == objects.c.text)
        .where(items.c.kind == "update", items.c.verdict == "accepted")
        .where(proposed.c.body["changes"]["content"] == present.c.body["text"])
        .where(among(items.c.object_id, named))
    )
    return {row[0]: row[1] for row in await at.db.execute(query.order_by(items.c.created_at))}
