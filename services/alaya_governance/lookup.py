"""Finding what a caller names, among what they may see, and loading the state around it."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from sqlalchemy import Select, or_, select

from alaya.access import Viewer
from alaya.events.governance import ItemOpened
from alaya.runtime.database import one, starts_with
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, words
from alaya.runtime.texts import Words
from alaya.runtime.visibility import viewer_of, visible
from alaya.runtime.words import fingerprint
from alaya_governance.rules.state import Act, Item, Memory, State
from alaya_governance.tables import items, objects

_MEMORY_FIELDS = [field.name for field in fields(Memory)]


def memory_of(row: Mapping[Any, Any]) -> Memory:
    return Memory(**{name: row[name] for name in _MEMORY_FIELDS})


def item_of(row: Mapping[Any, Any]) -> Item:
    change = ItemOpened.model_validate(row["change"])
    return Item(change, row["person"], row["verdict"], row["decided_by"])


class Lookup:
    def __init__(self, at: Reading, viewer: Viewer) -> None:
        self._at = at
        self.viewer = viewer
        self.act = Act(at.actor, at.now, at.call.command)

    @classmethod
    async def open(cls, at: Reading) -> "Lookup":
        return cls(at, await viewer_of(at))

    @property
    def _objects(self) -> Select[Any]:
        return select(objects).where(visible(objects, self._at.workspace, self.viewer))

    async def memory(self, given: str) -> Memory:
        query = self._objects.where(starts_with(objects.c.id, given))
        return memory_of((await one(self._at.db, query, "memory", given))._mapping)

    async def maybe(self, given: str) -> Memory | None:
        query = self._objects.where(starts_with(objects.c.id, given)).limit(2)
        rows = (await self._at.db.execute(query)).mappings().all()
        return memory_of(rows[0]) if len(rows) == 1 else None

    @property
    def live(self) -> Select[Any]:
        """With their words."""
        query = self._objects.join(words, words.c.id == objects.c.text)
        return query.where(objects.c.standing.in_(("draft", "active", "locked")))

    async def saying(self, statement: Words, audience: str | None = None) -> Memory | None:
        """The live memory with these very words; a lock first, if there are several."""
        query = self.live.where(words.c.fingerprint == fingerprint(statement))
        if audience:
            query = query.where(objects.c.audience == audience)
        query = query.order_by(objects.c.standing != "locked", objects.c.standing, objects.c.id)
        row = (await self._at.db.execute(query.limit(1))).mappings().first()
        return memory_of(row) if row else None

    async def state(self, named: Iterable[str | None] = (), decided: Iterable[Item] = ()) -> State:
        """`decided` adds items that may be closed already, for a command that names them."""
        db, known = self._at.db, {item.id: item for item in decided}
        memories: dict[str, Memory] = {}
        wanted = {id for id in named if id}
        while wanted:
            rows = await db.execute(select(objects).where(among(objects.c.id, wanted)))
            found = [memory_of(row) for row in rows.mappings()]
            memories |= {memory.id: memory for memory in found}
            wanted = {m.supersedes for m in found if m.supersedes and m.standing == "draft"}
        if memories:
            about = or_(among(items.c.object_id, memories), among(items.c.other_id, memories))
            query = select(items).where(about, items.c.verdict.is_(None)).order_by(items.c.id)
            rows = await db.execute(query)
            known = {row["id"]: item_of(row) for row in rows.mappings()} | known
        return State(self.viewer.policy, memories, known)

    @property
    def items(self) -> Select[Any]:
        """An item is visible with its memories. Like a draft, not every agent sees another's."""
        workspace, other = self._at.workspace, objects.alias("other")
        query = (
            select(items, objects.c.text, objects.c.dimension, other.c.text.label("other_text"))
            .add_columns(objects.c.supersedes, objects.c.standing)
            .join(objects, objects.c.id == items.c.object_id)
            .outerjoin(other, other.c.id == items.c.other_id)
            .where(items.c.workspace == workspace, visible(objects, workspace, self.viewer))
            .where(or_(items.c.other_id.is_(None), visible(other, workspace, self.viewer)))
        )
        if self.viewer.sees_all_drafts:
            return query
        return query.where(items.c.person == self._at.actor.person)

    @property
    def queue(self) -> Select[Any]:
        now = self._at.now
        return self.items.where(
            items.c.verdict.is_(None),
            or_(items.c.due.is_(None), items.c.due <= now),
            or_(items.c.expires.is_(None), items.c.expires > now),
        ).order_by(items.c.created_at, items.c.id)

    async def item(self, given: str) -> Item:
        """By its own id, or by the id of the memory that it is the open item for."""
        db = self._at.db
        by_id = self.items.where(starts_with(items.c.id, given))
        by_memory = self.queue.where(starts_with(items.c.object_id, given))
        use_memory = not await db.scalar(by_id.limit(1)) and await db.scalar(by_memory.limit(1))
        row = await one(db, by_memory if use_memory else by_id, "review item", given)
        return item_of(row._mapping)
