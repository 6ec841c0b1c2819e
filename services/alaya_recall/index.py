"""Keeping each workspace's corpus in step with Postgres. It catches up before each search."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, any_, bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.runtime.tables import words
from alaya_recall.projection import deliveries, edges, objects
from alaya_recall.rules import gist
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.filters import Kind

_WORKSPACES = 128  # Past this, the least recently used is dropped and built again on demand.
_WARMED = 3
_AT_ONCE = 500  # Objects. Other calls are served between two such reads.
_LONG = 20_000  # Characters, past which a text is read in a thread.

WORKSPACE = bindparam("workspace", type_=objects.c.workspace.type)
_AFTER = bindparam("after", type_=objects.c.changed.type)
# The last entry that changed the workspace's objects or edges.
LATEST = func.greatest(
    select(func.max(objects.c.changed)).where(objects.c.workspace == WORKSPACE).scalar_subquery(),
    select(func.max(edges.c.seq)).where(edges.c.workspace == WORKSPACE).scalar_subquery(),
    0,
)
_CHANGED = (
    select(objects.c.id)
    .where(objects.c.workspace == WORKSPACE, objects.c.changed > _AFTER, objects.c.searchable)
    .order_by(objects.c.seq, objects.c.place)
)
_ROWS = (
    select(*objects.c["id", "text", "audience", "person", "vouched", "standing", "presence"])
    .add_columns(*objects.c["scope", "dimension", "confidence", "uses", "harms", "evidence"])
    .add_columns(*objects.c["conversation", "role", "created_at", "last_used_at", "retired_as"])
    .add_columns(words.c.body)
    .outerjoin(words, words.c.id == objects.c.text)
    .where(objects.c.id == any_(bindparam("ids")))
    .order_by(objects.c.seq, objects.c.place)
)
_EDGES = select(*edges.c["source", "target", "type"]).where(
    edges.c.workspace == WORKSPACE, edges.c.seq > _AFTER
)


class _Index:
    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._updating = asyncio.Lock()
        self._corpus, self._position = Corpus(), 0

    async def caught_up(self, db: AsyncConnection, latest: int) -> Corpus:
        async with self._updating:
            if self._corpus.is_mostly_gaps:
                self._corpus, self._position = Corpus(), 0
            if self._position < latest:
                since = {"workspace": self._workspace, "after": self._position}
                changed = (await db.scalars(_CHANGED, since)).all()
                for start in range(0, len(changed), _AT_ONCE):
                    some = {"ids": changed[start : start + _AT_ONCE]}
                    await self._take((await db.execute(_ROWS, some)).all())
                for edge in await db.execute(_EDGES, since):
                    self._corpus.link(*edge)
                self._position = latest
            return self._corpus

    async def _take(self, rows: Sequence[Row[*tuple[Any, ...]]]) -> None:
        corpus = self._corpus
        for row in rows:
            for cited in row.evidence if row.retired_as in ("retracted", "superseded") else ():
                corpus.withdrawn[cited].add(row.audience)
            if row.standing == "retired" or not row.body:
                corpus.remove(row.id)
            elif corpus.holds(row.id, row.text):
                corpus.update(_item(row))
            elif len(text := row.body["text"]) > _LONG:
                corpus.add(_item(row), await asyncio.to_thread(gist.of, text))
            else:
                corpus.add(_item(row), gist.of(text))


def _item(row: Row[*tuple[Any, ...]]) -> Item:
    # By position: a row's attributes would take a third of the time of a start.
    id, text, audience, person, vouched, standing, presence, scope, dimension = row[:9]
    confidence, uses, harms, evidence, conversation, role, created_at, last_used_at = row[9:17]
    body = row[-1]
    return Item(
        id=id,
        text=text,
        kind=Kind(audience, None if vouched else person, standing, presence, scope, dimension),
        created_at=created_at.timestamp(),
        last_used_at=last_used_at and last_used_at.timestamp(),
        confidence=confidence,
        uses=uses,
        harms=harms,
        evidence=tuple(evidence),
        tags=body.get("tags", ()),
        conversation=conversation,
        speaker=body.get("speaker"),
        by_assistant=role == "assistant",
    )


class Indexes:
    def __init__(self) -> None:
        self._open: OrderedDict[str, _Index] = OrderedDict()

    async def warm(self, db: AsyncConnection) -> None:
        """For the workspaces that were asked last."""
        asked = select(deliveries.c.workspace).group_by(deliveries.c.workspace)
        last = asked.order_by(func.max(deliveries.c.time).desc()).limit(_WARMED)
        for workspace in (await db.scalars(last)).all():
            latest = await db.scalar(select(LATEST), {"workspace": workspace})
            await self.current(db, workspace, latest or 0)

    async def current(self, db: AsyncConnection, workspace: str, latest: int) -> Corpus:
        """`latest` is what `LATEST` gave."""
        index = self._open.pop(workspace, None) or _Index(workspace)
        self._open[workspace] = index
        if len(self._open) > _WORKSPACES:
            self._open.popitem(last=False)
        return await index.caught_up(db, latest)
