"""Finding the memories that a map might show. Each query follows an index, and has a limit."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, or_, select

from alaya.access import Viewer
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among
from alaya.runtime.visibility import holds_at, visible
from alaya_recall.graph.tables import PATH_ENDS, is_landmark, is_used
from alaya_recall.relations import SIDES
from alaya_recall.rules.graph.mapping import in_turns
from alaya_recall.tables import disputes, edges, objects, paths

_NEIGHBOURS = 100


class Chooser:
    """For an earlier time it lets through what may have stood then, for the caller to check."""

    def __init__(self, at: Reading, viewer: Viewer, as_of: datetime | None) -> None:
        self._at, self._viewer, self._as_of = at, viewer, as_of
        self._time = as_of or at.now

    async def telling(self, count: int) -> list[str]:
        its, memories = objects.c, select(objects.c.id).where(self._may_stand(objects))
        lanes = (
            memories.where(is_landmark).order_by(its.seq.desc()),
            memories.where(is_used).order_by(its.uses.desc(), its.seq.desc()),
            memories.order_by(its.recorded_at.desc(), its.seq.desc()),
        )
        return in_turns(await self._read([*lanes, *self._ties(())], count))

    async def tied_to(self, some: Sequence[str]) -> list[str]:
        lanes = await self._read(self._ties(some), _NEIGHBOURS) if some else []
        return in_turns(lanes)[:_NEIGHBOURS]

    async def since(self) -> datetime | None:
        times = select(objects.c.recorded_at).where(self._is_seen(objects))
        first: datetime | None = await self._at.db.scalar(
            times.order_by(objects.c.recorded_at).limit(1)
        )
        return first

    async def _read(self, lanes: Sequence[Select[Any]], count: int) -> list[list[str]]:
        return [list(chain(*await self._at.db.execute(one.limit(count)))) for one in lanes]

    def _is_seen(self, table: FromClause) -> ColumnElement[bool]:
        return visible(table, self._at.workspace, self._viewer) & table.c.dimension.is_not(None)

    def _may_stand(self, table: FromClause) -> ColumnElement[bool]:
        its = table.c
        stands = its.standing != "retired"
        if self._as_of:
            stands = (stands | (its.decided_at > self._as_of)) & (its.recorded_at <= self._as_of)
        else:
            stands &= ~its.quarantined & ((its.presence != "dormant") | (its.standing == "locked"))
        return self._is_seen(table) & holds_at(table, self._time) & stands

    def _ties(self, of: Sequence[str]) -> list[Select[Any]]:
        """The two ends of each dispute, link and learned path, the latest first."""
        kinds: list[tuple[FromClause, Any, list[ColumnElement[bool]]]] = [
            (disputes, disputes.c["later", "earlier"], []),
            (edges, edges.c["source", "target"], [(edges.c.removed_at <= self._time).is_not(True)]),
            *[(paths, PATH_ENDS, [])] * self._at.actor.holds("reviewer"),
        ]
        lanes = []
        for table, ends, conditions in kinds:
            query = select(*(side.c.id for side in SIDES)).select_from(table)
            for side, end in zip(SIDES, ends, strict=True):
                query = query.join(side, side.c.id == end).where(self._may_stand(side))
            if self._as_of and "time" in table.c:
                query = query.where(table.c.time <= self._as_of)
            if of:
                query = query.where(or_(*(among(end, of) for end in ends)))
            query = query.where(table.c.workspace == self._at.workspace, *conditions)
            lanes.append(query.order_by(table.c.seq.desc(), SIDES[0].c.seq + SIDES[1].c.seq))
        return lanes
