"""What a caller may see of the garden's tables, and the words that go with it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Row, select

from alaya.access import Viewer
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.tables import among, mentions
from alaya.runtime.visibility import viewer_of, visible
from alaya.sizes import cut
from alaya.vocabulary import ACCEPTED
from alaya_maintenance.garden import loading
from alaya_maintenance.garden import tables as t

_START = 300  # Characters of a text that stands in a list.


class View:
    def __init__(self, at: Reading, viewer: Viewer) -> None:
        self.at, self._viewer = at, viewer

    @classmethod
    async def open(cls, at: Reading) -> "View":
        return cls(at, await viewer_of(at))

    def sees(self, memories: FromClause = t.memories) -> ColumnElement[bool]:
        return visible(memories, self.at.workspace, self._viewer)

    def governed(self, memories: FromClause = t.memories) -> ColumnElement[bool]:
        is_served = memories.c.standing.in_(ACCEPTED) & ~memories.c.quarantined
        return self.sees(memories) & is_served

    @property
    def sees_turn(self) -> ColumnElement[bool]:
        """For a row of `uses`. Only its own person can have been given a turn."""
        is_memory = select(t.memories.c.id).where(t.memories.c.id == t.uses.c.id).correlate(t.uses)
        is_own = (t.uses.c.workspace == self.at.workspace) & (
            t.uses.c.person == self.at.actor.person
        )
        return is_own & ~is_memory.exists()

    async def among(self, some: Iterable[str | None]) -> set[str]:
        wanted = {id for id in some if id}
        memories = select(t.memories.c.id).where(among(t.memories.c.id, wanted), self.sees())
        turns = select(t.uses.c.id).where(among(t.uses.c.id, wanted), self.sees_turn)
        return set(await self.at.db.scalars(memories.union(turns))) if wanted else set()

    async def memory(self, given: str) -> Row[Any]:
        query = select(t.memories).where(starts_with(t.memories.c.id, given), self.sees())
        return await one(self.at.db, query, "memory", given)

    async def texts(self, some: Collection[str]) -> Mapping[str, str]:
        """The start of each one's words. The caller has checked that they may be seen."""
        db = self.at.db
        query = select(t.memories.c.text, t.memories.c.id).where(among(t.memories.c.id, some))
        owners = {row[0]: row[1] for row in await db.execute(query)}
        turns = select(mentions).where(among(mentions.c.object_id, {*some} - {*owners.values()}))
        about = {row.text_id: row.object_id for row in await db.execute(turns)}
        bodies = await loading.words_of(self.at, [*owners, *about])
        # Of the texts about a turn, its own is the one that says where it came from.
        owners |= {text: id for text, id in about.items() if "ref" in bodies.get(text, {})}
        return {
            id: cut(bodies[text]["text"], _START) for text, id in owners.items() if text in bodies
        }
