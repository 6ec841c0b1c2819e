"""The word index: BM25 in memory, one for each workspace.

It is a cache of the `objects` table and catches up before each search. It never touches the disk,
so forgetting has no file to scrub.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import tantivy
from sqlalchemy import Row, bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection
from tantivy import Occur, Query

from alaya.runtime.tables import words
from alaya_recall import terms
from alaya_recall.filters import Filter
from alaya_recall.projection import is_recallable, objects
from alaya_recall.rules import passages

_WORKSPACES = 128  # Past this, the least recently used is dropped and built again on demand.
_QUERY_TERMS = 48  # The rarest: the others of a long prompt cost time and move little.
_WRITER_BYTES = 15_000_000  # The least that tantivy accepts.
_PASSAGE_BITS = 16
_KEYWORDS = ("id", "audience", "seen_by", "scope", "dimension", "tag")
_TIMES = ("created_at", "last_used_at")
_ANYONE = "(anyone)"

_CHANGED = (
    select(objects, words.c.body, is_recallable.label("recallable"))
    .outerjoin(words, words.c.id == objects.c.text)
    .where(objects.c.workspace == bindparam("workspace"), objects.c.changed > bindparam("after"))
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("place", fast=True)
    builder.add_text_field("text", tokenizer_name="words", index_option="freq")
    for name in _KEYWORDS:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in _TIMES:
        builder.add_float_field(name, indexed=True, fast=True)
    return builder.build()


_SCHEMA = _schema()


@dataclass(frozen=True, slots=True)
class Hit:
    passage: int
    bm25: float


class WordIndex:
    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._index = tantivy.Index(_SCHEMA)
        self._index.config_reader("manual")
        self._index.register_tokenizer("words", terms.ANALYZER)
        self._ids: list[str] = []
        self._slots: dict[str, int] = {}
        self._position = 0
        self._updating = asyncio.Lock()

    async def catch_up(self, db: AsyncConnection) -> None:
        async with self._updating:
            since = {"workspace": self._workspace, "after": self._position}
            if rows := (await db.execute(_CHANGED, since)).all():
                await asyncio.to_thread(self._write, rows)
                self._position = max(row.changed for row in rows)

    def _write(self, rows: Sequence[Row[Any]]) -> None:
        writer = self._index.writer(_WRITER_BYTES, 1)
        for row in rows:
            if row.id in self._slots:
                writer.delete_documents_by_term("id", row.id)
            if row.recallable and row.body:
                for document in self._documents(row):
                    writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def _documents(self, row: Row[Any]) -> Iterator[tantivy.Document]:
        if row.id not in self._slots:
            self._slots[row.id] = len(self._ids)
            self._ids.append(row.id)
        fields = {
            "id": row.id,
            "audience": row.audience,
            "seen_by": _ANYONE if row.vouched else row.person,
            "scope": row.scope,
            "dimension": row.dimension or [],
            "tag": row.body.get("tags", []),
            **{name: time.timestamp() for name in _TIMES if (time := getattr(row, name))},
        }
        for number, passage in enumerate(passages.split(row.body["text"])):
            place = self._slots[row.id] << _PASSAGE_BITS | number
            said = terms.for_index(f"{row.body.get('speaker', '')} {passage}")
            document = {**fields, "place": place, "text": said}
            yield tantivy.Document.from_dict(document, _SCHEMA)

    def search(self, query_terms: Sequence[str], only: Filter, limit: int) -> dict[str, Hit]:
        """The best passage of each matching object."""
        searcher = self._index.searcher()
        counts = {term: count for term in query_terms if (count := searcher.doc_freq("text", term))}
        rarest = sorted(counts, key=counts.__getitem__)[:_QUERY_TERMS]
        if not rarest:
            return {}
        wanted = [(Occur.Should, Query.term_query(_SCHEMA, "text", t, "freq")) for t in rarest]
        allowed = [(Occur.Must, Query.const_score_query(one, 0)) for one in _conditions(only)]
        query = Query.boolean_query([(Occur.Must, Query.boolean_query(wanted)), *allowed])
        hits: dict[str, Hit] = {}
        # One long turn can hold a thousand passages, so ask again until there are enough objects.
        for wide in (2 * limit, 32 * limit):
            found = searcher.search(query, wide, count=False).hits
            places = searcher.fast_field_values("place", [address for _, address in found])
            for (score, _), place in zip(found, places, strict=True):
                slot, passage = divmod(int(place or 0), 1 << _PASSAGE_BITS)
                if len(hits) < limit:
                    hits.setdefault(self._ids[slot], Hit(passage, score))
            if len(hits) == limit or len(found) < wide:
                break
        return hits


def _conditions(only: Filter) -> Iterator[Query]:
    """`Filter.clause` in tantivy's terms. Postgres checks each hit again, and has the last word."""
    request, viewer = only.request, only.viewer
    allowed: dict[str, Sequence[str] | None] = {
        "audience": viewer.audiences,
        "seen_by": None if viewer.sees_all_drafts else (_ANYONE, viewer.actor.person),
        "scope": [request.scope_class] if request.scope_class else None,
        "dimension": [request.dimension] if request.dimension else None,
        "tag": request.domain_tags,
    }
    for field, values in allowed.items():
        if values:
            yield Query.boolean_query(
                [(Occur.Should, Query.term_query(_SCHEMA, field, one, "basic")) for one in values]
            )
    if request.since or request.until:
        since, until = (
            time.timestamp() if time else None for time in (request.since, request.until)
        )
        yield Query.range_query(_SCHEMA, request.time_field, tantivy.FieldType.Float, since, until)


class Indexes:
    def __init__(self) -> None:
        self._open: OrderedDict[str, WordIndex] = OrderedDict()

    async def current(self, db: AsyncConnection, workspace: str) -> WordIndex:
        index = self._open.pop(workspace, None) or WordIndex(workspace)
        self._open[workspace] = index
        if len(self._open) > _WORKSPACES:
            self._open.popitem(last=False)
        await index.catch_up(db)
        return index
