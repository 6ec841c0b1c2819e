"""Keeping each workspace's corpus in step with Postgres. It catches up before each search."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import bindparam, case, func, select, text
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.batching import batched
from alaya.paths import Path
from alaya.runtime.postgres.planned import Planned, one_of
from alaya.runtime.tables import words
from alaya.runtime.visibility import WORKSPACE
from alaya_recall.rules import gist
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.filters import Kind
from alaya_recall.rules.gist import Gist
from alaya_recall.tables import deliveries, edges, gists, is_global, objects, paths

_WORKSPACES = 128  # Past this, the least recently used is dropped and built again on demand.
_WARMED = 3
_PAST_KEPT = 60.0  # Seconds.
_AT_ONCE = 500  # Objects. Other calls are served between two such reads.

_AFTER = bindparam("after", type_=objects.c.changed.type)
# An index also holds every workspace's global memories. Each search says which of them it may see.
_IS_OWN = objects.c.workspace == WORKSPACE
# A global memory is changed by its edges.
_LATEST_LINK = func.greatest(
    select(func.max(edges.c.seq)).where(edges.c.workspace == WORKSPACE).scalar_subquery(),
    select(func.max(paths.c.seq)).where(paths.c.workspace == WORKSPACE).scalar_subquery(),
    select(func.max(objects.c.changed)).where(is_global).scalar_subquery(),
    0,
)
# The last entry that changed any of that, or the workspace's edges or paths.
LATEST = func.greatest(
    select(func.max(objects.c.changed)).where(objects.c.workspace == WORKSPACE).scalar_subquery(),
    _LATEST_LINK,
)
_LATEST = Planned(select(LATEST))
_ANY_LINKS = Planned(select(_LATEST_LINK > _AFTER))
_CHANGED = (
    select(objects.c.id, objects.c.masked)
    .where(_IS_OWN | (is_global & objects.c.vouched), objects.c.changed > _AFTER)
    .where(objects.c.searchable | objects.c.conversation.is_not(None))  # A pruned turn must go.
    .order_by(objects.c.seq, objects.c.place)
)
# As plain values, and NULL for an empty list: parsing rows is a large part of a start.
_ROWS = Planned(
    select(
        *objects.c["id", "text", "retired_as"],
        case((gists.c.version != gist.VERSION, words.c.body["text"].astext)),
    )
    .add_columns(objects.c.audience, case((~objects.c.vouched, objects.c.person)))
    .add_columns(*objects.c["standing", "presence", "scope", "dimension"])
    .add_columns(
        *(func.date_part("epoch", time) for time in objects.c["created_at", "last_used_at"])
    )
    .add_columns(*objects.c["confidence", "uses", "harms"])
    .add_columns(func.nullif(objects.c.evidence, text("'{}'")), words.c.body["tags"])
    .add_columns(objects.c.conversation, words.c.body["speaker"].astext, objects.c.role)
    .add_columns(objects.c.origin == "speculative", case((~_IS_OWN, objects.c.id)))
    .add_columns(words.c.body["path"].astext, words.c.body["domain"].astext)
    .add_columns(*objects.c["quarantined", "valid_from", "valid_until"])
    .add_columns(case((objects.c.dimension.is_(None), objects.c.author)))
    .add_columns(objects.c.covers)
    .add_columns(*(gists.c[name] for name in Gist._fields))
    .outerjoin(words, words.c.id == objects.c.text)
    .outerjoin(gists, (gists.c.text == objects.c.text) & objects.c.searchable)
    .where(objects.c.id == one_of("ids"))
    .order_by(objects.c.seq, objects.c.place)
)
_EDGE = select(*edges.c["source", "target", "type", "id", "unreviewed", "confidence"]).where(
    edges.c.seq > _AFTER, edges.c.removed_at.is_(None)
)
_EDGES = _EDGE.where(edges.c.workspace == WORKSPACE).union_all(
    _EDGE.join(objects, objects.c.id == edges.c.source).where(
        is_global, objects.c.changed > _AFTER, ~_IS_OWN
    )
)
_PATHS = (
    select(paths.c.body)
    .where(paths.c.workspace == WORKSPACE, paths.c.seq > _AFTER)
    .ext(distinct_on(paths.c.id))
    .order_by(paths.c.id, paths.c.seq.desc())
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
                rows = (await db.execute(_CHANGED, since)).all()
                if self._position and any(row.masked > self._position for row in rows):
                    # A turn that was added again would lose its place in its conversation.
                    self._corpus, self._position, since["after"] = Corpus(), 0, 0
                    rows = (await db.execute(_CHANGED, since)).all()
                changed = [row.id for row in rows]
                for batch in batched(changed, _AT_ONCE):
                    some = " ".join(batch)
                    self._take(await _ROWS(db, workspace=self._workspace, ids=some))
                if (await _ANY_LINKS(db, **since))[0][0]:
                    for edge in await db.execute(_EDGES, since):
                        self._corpus.link(*edge)
                    for body in await db.scalars(_PATHS, since):
                        self._corpus.learn(Path.model_validate(body))
                self._position = latest
            return self._corpus

    def _take(self, rows: Sequence[tuple[Any, ...]]) -> None:
        corpus = self._corpus
        for row in rows:
            item, (retired_as, to_read), stored = _item(row), row[2:4], Gist(*row[29:])
            for cited in item.evidence if retired_as in ("retracted", "superseded") else ():
                corpus.withdrawn[cited].add(item.kind.audience)
            if item.kind.standing == "retired" or stored.terms is None:
                corpus.remove(item.id)
            elif corpus.holds(item.id, item.text):
                corpus.update(item)
            else:
                corpus.add(item, gist.of(to_read) if to_read else stored)


def _item(row: tuple[Any, ...]) -> Item:
    created_at, last_used_at, confidence, uses, harms, evidence, tags = row[10:17]
    conversation, speaker, role, is_speculative, outside, path, domain = row[17:24]
    return Item(
        id=row[0],
        text=row[1],
        kind=_kind(
            *row[4:10], bool(is_speculative), outside, path or "", domain or "", *row[24:28]
        ),
        created_at=created_at,
        last_used_at=last_used_at,
        confidence=confidence,
        uses=uses,
        harms=harms,
        evidence=evidence or (),
        tags=tags or (),
        conversation=conversation,
        speaker=speaker,
        covers=row[28] or (),
        by_assistant=role not in (None, "user", "document"),
    )


_kind = lru_cache(maxsize=4096)(Kind)  # There are few, so objects share them.


class Indexes:
    def __init__(self) -> None:
        self._open: OrderedDict[str, _Index] = OrderedDict()
        self._past: dict[tuple[str, int, datetime], Corpus] = {}

    async def warm(self, db: AsyncConnection) -> None:
        """For the workspaces that were asked last."""
        asked = select(deliveries.c.workspace).group_by(deliveries.c.workspace)
        last = asked.order_by(func.max(deliveries.c.time).desc()).limit(_WARMED)
        for workspace in (await db.scalars(last)).all():
            await self._catch_up(db, workspace)

    async def follow(self, db: AsyncConnection) -> None:
        """For the one that is in use."""
        if self._open:
            await self._catch_up(db, next(reversed(self._open)))

    async def _catch_up(self, db: AsyncConnection, workspace: str) -> None:
        ((latest,),) = await _LATEST(db, workspace=workspace)
        await self.current(db, workspace, latest)

    async def past(
        self, db: AsyncConnection, workspace: str, latest: int, time: datetime
    ) -> Corpus:
        """On a connection that shows that time. It is kept a while: one question leads to more."""
        if (key := (workspace, latest, time)) not in self._past:
            self._past.clear()
            self._past[key] = await _Index(workspace).caught_up(db, latest)
            asyncio.get_running_loop().call_later(_PAST_KEPT, self._past.pop, key, None)
        return self._past[key]

    async def current(self, db: AsyncConnection, workspace: str, latest: int) -> Corpus:
        """`latest` is what `LATEST` gave."""
        index = self._open.pop(workspace, None) or _Index(workspace)
        self._open[workspace] = index
        if len(self._open) > _WORKSPACES:
            self._open.popitem(last=False)
        return await index.caught_up(db, latest)
