"""Choosing what is worth scoring: the best matches by words, and the nearest in meaning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.tables import among, words
from alaya_recall import terms
from alaya_recall.filters import Filter
from alaya_recall.index import Hit, WordIndex
from alaya_recall.projection import objects, vectors
from alaya_recall.rules.ranking import Candidate

if TYPE_CHECKING:
    from alaya_recall.model import Vector

_BY_WORDS = 60
_BY_MEANING = 30


@dataclass(frozen=True, slots=True)
class Probe:
    """The query, in the forms that the lanes need."""

    terms: Mapping[str, str]
    vector: "Vector | None"
    model: str


async def gather(
    db: AsyncConnection, index: WordIndex, probe: Probe, only: Filter
) -> list[Candidate]:
    wanted, allowed = only.request.max_results, only.clause
    hits = index.search(list(probe.terms), only, _BY_WORDS + wanted)
    query = select(
        *objects.c["id", "standing", "uses", "evidence", "seq"],
        words.c.body["speaker"].astext.label("speaker"),
    ).join(words, words.c.id == objects.c.text)
    nearest: dict[str, tuple[float, int]] = {}
    if probe.vector is not None:
        distance = vectors.c.vector.cosine_distance(probe.vector).label("distance")
        near = (
            select(objects.c.id, vectors.c.passage, distance)
            .join(vectors, vectors.c.text == objects.c.text)
            .where(allowed, vectors.c.model == probe.model)
        )
        lanes = near.order_by(distance).limit(_BY_MEANING + wanted)
        for row in await db.execute(lanes.union_all(near.where(among(objects.c.id, hits)))):
            found = (1 - row.distance, row.passage)
            nearest[row.id] = max(nearest.get(row.id, found), found)
    rows = (await db.execute(query.where(allowed, among(objects.c.id, {*hits, *nearest})))).all()
    speakers = {row.speaker for row in rows if row.speaker}
    named = {name for name in speakers if not terms.of_text(name).isdisjoint(probe.terms)}
    return [_candidate(row, named, hits.get(row.id), nearest.get(row.id)) for row in rows]


def _candidate(
    row: Row[*tuple[Any, ...]], named: set[str], hit: Hit | None, near: tuple[float, int] | None
) -> Candidate:
    similarity, passage = near or (0.0, 0)
    return Candidate(
        id=row.id,
        standing=row.standing,
        passage=hit.passage if hit else passage,
        bm25=hit.bm25 if hit else 0.0,
        similarity=similarity,
        names_speaker=row.speaker in named,
        uses=row.uses,
        evidence=row.evidence,
        seq=row.seq,
    )
