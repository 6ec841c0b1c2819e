"""Asking pgvector: which objects are nearest to a query, and for the vectors of a few."""

from functools import lru_cache
from typing import Any

import numpy as np
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    Text,
    bindparam,
    cast,
    exists,
    func,
    literal,
    literal_column,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.postgres import planned
from alaya.runtime.tables import among, words
from alaya_recall.rules import lanes
from alaya_recall.rules.corpus import NONE, Numbers, Slots
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import Vectors
from alaya_recall.searching.outside import seen
from alaya_recall.tables import is_governed, is_recallable, objects, vectors

_INDEXED_DIMENSIONS = 4000  # pgvector's limit. A larger model is always scanned exactly.
_ALWAYS_EXACT = 600  # Objects. Up to here, a scan is as quick as the index.
# The index passes over what the filter refuses, at about this many times a scanned row's cost.
_INDEX_STEP = 5
_PASSAGES = 8  # Of a longer text, the others are reached only by the lane of vectors.
# Every 16-bit float, by its bits. Looking them up is several times as fast as converting them.
_HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)

# How many vectors there are, as far as Postgres has counted.
STORED: ColumnElement[float] = literal_column(
    "coalesce((SELECT reltuples FROM pg_class WHERE oid = 'vectors'::regclass), 0)"
)
_FETCH = """
    SELECT array_agg(wanted.slot), array_agg(passage), string_agg(halfvec_send(vector), '')
    FROM unnest(string_to_array(%s, ' '), %s::int[], %s::int[], %s::int[])
        AS wanted (text, slot, first, last)
    JOIN vectors ON vectors.text = wanted.text COLLATE "C" AND passage BETWEEN first AND last
    WHERE model = %s
"""


async def ensure_index(db: AsyncConnection, model: str, dimensions: int) -> None:
    """The column has no fixed size, so each model has an index of its own."""
    name = f"vectors_near_{model}"
    found = "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema AND indexname ~ :is"
    present = set(await db.scalars(text(found), {"is": "^vectors_near_"}))
    for other in present - {name}:
        await db.execute(text(f'DROP INDEX IF EXISTS "{other}"'))
    if name not in present and dimensions <= _INDEXED_DIMENSIONS:
        method = f"hnsw ((vector::halfvec({dimensions})) halfvec_ip_ops) WHERE model = '{model}'"
        making = f"CREATE INDEX IF NOT EXISTS {name} ON vectors USING {method}"
        # Before pgvector 0.8.2, a parallel build can overflow a buffer.
        alone = "SET max_parallel_maintenance_workers = 0"
        # Statistics would keep samples of the vectors after they are deleted.
        await db.exec_driver_sql(f"{alone}; {making}; ALTER INDEX {name} ALTER 1 SET STATISTICS 0")


def _passing(workspace: str, only: Filter) -> list[ColumnElement[bool]]:
    """`Filter`, in SQL."""
    conditions = [seen(objects, workspace, only), is_recallable]
    if only.held:
        conditions.append(objects.c.dimension.is_not(None) | ~among(objects.c.author, only.held))
    if only.governed_only:
        conditions.append(is_governed)
    if only.walk != "any":
        conditions.append(exists().where(words.c.id == objects.c.text, _on_walk(only)))
    if only.scope:
        conditions.append(objects.c.scope == only.scope)
    if only.dimension:
        conditions.append(objects.c.dimension == only.dimension)
    if only.tags:
        tagged = words.c.body["tags"].has_any(array(only.tags))
        conditions.append(exists().where(words.c.id == objects.c.text, tagged))
    if only.since:
        conditions.append(objects.c[only.time_field] >= only.since)
    if only.until:
        conditions.append(objects.c[only.time_field] <= only.until)
    return conditions


def _on_walk(only: Filter) -> ColumnElement[bool]:
    """With a slash after each folder, one path is within another that it starts with."""
    its = func.coalesce(func.nullif(words.c.body["path"].astext, "", type_=Text) + "/", "")
    asked = literal(only.path and f"{only.path}/", Text)
    if only.walk == "exact":
        return its == asked
    return func.starts_with(*((asked, its) if only.walk == "ancestors" else (its, asked)))


@lru_cache(maxsize=256)
def _nearest(
    workspace: str, only: Filter, model: str, size: int, exact: bool
) -> Select[*tuple[Any, ...]]:
    query = cast(bindparam("query", type_=Text), HALFVEC(size))
    stored = vectors.c.vector if exact else cast(vectors.c.vector, HALFVEC(size))
    distance = stored.max_inner_product(query).label("distance")
    passing = select(objects.c.id).where(
        objects.c.text == vectors.c.text, *_passing(workspace, only)
    )
    if exact:
        chosen = passing.add_columns(vectors.c.passage, distance)
    else:
        # The limit keeps it a subquery, so that the index leads whatever the statistics say.
        owner = passing.limit(1).lateral()
        chosen = select(owner.c.id, vectors.c.passage, distance).join_from(
            vectors, owner, text("true")
        )
    limit = bindparam("limit", type_=Integer)
    return chosen.where(vectors.c.model == model).order_by(distance).limit(limit)


async def nearest(
    db: AsyncConnection, workspace: str, found: Matches, model: str, query: Numbers, stored: float
) -> dict[int, tuple[float, int]]:
    """By slot, nearest first: the cosine and the passage. `stored` is what `STORED` gave."""
    few = max(_ALWAYS_EXACT, (_INDEX_STEP * lanes.NEAREST * max(stored, 0)) ** 0.5)
    given = {"query": f"[{','.join(map(str, query.astype(float).round(4).tolist()))}]"}
    for exact in (True,) if found.count <= few else (False, True):
        statement = _nearest(workspace, found.only, model, len(query), exact)
        rows = (await db.execute(statement, {**given, "limit": lanes.NEAREST})).all()
        if len(rows) == lanes.NEAREST:  # Or else the index gave up before it had found enough.
            break
    near: dict[int, tuple[float, int]] = {}
    for id, passage, distance in sorted(rows, key=lambda row: row[2]):
        for slot in found.passing(found.corpus.slots_of([id])):
            near.setdefault(slot, (-distance, passage))
    return near


async def around(
    db: AsyncConnection, found: Matches, slots: Slots, also: dict[int, int], model: str, size: int
) -> Vectors:
    """Of these objects, of the passages in `also`, and of the turn on each side of each."""
    beside = np.concatenate((found.step(slots, "before"), found.step(slots, "after")))
    wanted = [
        *((slot, 0, _PASSAGES - 1) for slot in slots.tolist()),
        *((slot, 0, 0) for slot in np.setdiff1d(beside, [NONE, *slots]).tolist()),
        *((slot, passage, passage) for slot, passage in also.items() if passage >= _PASSAGES),
    ]
    texts = " ".join(found.corpus.items[slot].text for slot, _, _ in wanted)
    columns = (f"{{{','.join(str(one[n]) for one in wanted)}}}" for n in range(3))
    # In binary, which SQLAlchemy cannot ask for: as text they would take most of a search's time.
    ((owners, passages, data),) = await planned.run(
        db, _FETCH, (texts, *columns, model), binary=True
    )
    rows = np.frombuffer(data or b"", ">u2").reshape(-1, size + 2)[:, 2:]  # After its header.
    return Vectors(np.array(owners or [], int), np.array(passages or [], int), _HALVES.take(rows))
