"""An index of statements by their terms, which finds the few that are worth comparing."""

import zlib
from collections.abc import Iterator
from functools import cache

from sqlalchemy import (
    Column,
    ColumnElement,
    ForeignKey,
    Integer,
    Table,
    bindparam,
    func,
    literal_column,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.postgres.changes import Change, put
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.tables import WORDED, Id, words
from alaya.runtime.texts import Words
from alaya_governance.lookup import Those
from alaya_governance.rules import comparing
from alaya_governance.tables import metadata, objects

# The most memories read for one term. A term that more have says little, and weighs little.
_COMMON = 100
_AT_MOST = literal_column(str(_COMMON), Integer)  # So that one plan serves every call.

# A term is kept as a number, so that neither the index nor its statistics hold a word.
clues = Table(
    "clues",
    metadata,
    Column("term", Integer, primary_key=True, autoincrement=False, info=WORDED),
    Column("text", Id, ForeignKey(words.c.id, ondelete="CASCADE"), primary_key=True, index=True),
)


def _numbers(text: str) -> list[int]:
    terms = (term.encode(errors="replace") for term in comparing.terms(text))
    return sorted({zlib.crc32(term) >> 1 for term in terms})


def derive(text_id: str, body: Words) -> Iterator[Change]:
    for number in _numbers(body.get("text") or ""):
        yield put(clues, term=number, text=text_id)


async def closest(db: AsyncConnection, text: str, among: Those, limit: int) -> dict[str, str]:
    """The words of the memories that share the rarest terms with `text`, by id, best first."""
    rows = await _closest(among.condition, limit)(db, terms=_numbers(text), **among.values)
    return {id: body for id, body in rows if body}


@cache
def _closest(among: ColumnElement[bool], limit: int) -> Planned:
    asked = func.unnest(bindparam("terms", type_=ARRAY(Integer))).table_valued("term")
    asked = asked.render_derived("asked")
    # Each limit also keeps the planner to the indexes, whatever its statistics say.
    memory = (
        select(objects.c.id).where(objects.c.text == clues.c.text, among.is_(True)).correlate(clues)
    )
    held = memory.limit(_AT_MOST).lateral("held")
    having = (
        select(held.c.id, clues.c.text)
        .select_from(clues.join(held, true()))
        .where(clues.c.term == asked.c.term)
        .correlate(asked)
        .limit(_AT_MOST)
        .lateral("sharing")
    )
    rarity = func.ln(3.0 * _COMMON / func.count().over(partition_by=asked.c.term)).label("rarity")
    hits = select(having, rarity).select_from(asked.join(having, true())).subquery()
    score = func.sum(hits.c.rarity).label("score")
    best = select(hits.c.id, hits.c.text, score).group_by(hits.c.id, hits.c.text)
    chosen = best.order_by(score.desc(), hits.c.id).limit(literal_column(str(limit))).subquery()
    said = select(words.c.body["text"].astext).where(words.c.id == chosen.c.text).scalar_subquery()
    return Planned(select(chosen.c.id, said).order_by(chosen.c.score.desc(), chosen.c.id))
