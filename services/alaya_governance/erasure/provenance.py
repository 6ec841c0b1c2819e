"""Following provenance both ways from what is to be forgotten."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.operations.erasure import Tie
from alaya.runtime import words
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, mentions
from alaya.runtime.visibility import visible
from alaya_governance.lookup import Lookup, memory_of
from alaya_governance.review import capsules
from alaya_governance.rules import erasing, policy
from alaya_governance.rules.erasing import PROVENANCE, Target
from alaya_governance.rules.state import State
from alaya_governance.tables import items, merges, objects, sources

# An object, with its current text as `words` and whether the caller has `seen` it.
Found = Row[Any]


_repeat = objects.alias("repeat")
_IS_REPEATED = (
    exists()
    .where(merges.c.memory_id == objects.c.id, _repeat.c.id == merges.c.id)
    .where(_repeat.c.person != objects.c.person)
    .label("is_repeated")
)


@dataclass
class Plan:
    going: dict[str, Target] = field(default_factory=dict)
    waiting: dict[str, Target] = field(default_factory=dict)  # For review.
    kept: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)  # Those that are no object's current words.
    rows: dict[str, Found] = field(default_factory=dict)
    weighed: set[str] = field(default_factory=set)  # All that had been drawn from what goes.
    is_admins: bool = False

    @property
    def evidence(self) -> list[str]:
        return [id for id in self.going if not self.rows[id].dimension]

    async def texts_about(self, db: AsyncConnection) -> set[str]:
        """Those that go with its objects, whether or not they are in `texts`."""
        about = select(mentions.c.text_id).where(among(mentions.c.object_id, self.going))
        return set(await db.scalars(about))

    def counts(self, id: str) -> bool:
        """Even a number would tell of what is somebody else's alone."""
        return self.is_admins or id not in self.rows or self.rows[id].seen


class Trail:
    """Evidence and earlier versions go with a memory. Every other memory is the policy's to
    decide, so forgetting something of one's own is no way round a review."""

    def __init__(self, at: Reading, lookup: Lookup, authority: str | None) -> None:
        self._at, self._lookup, self._authority = at, lookup, authority
        self._unfollowed: list[Found] = []
        self.plan = Plan(is_admins=bool(authority))

    async def find(self, *conditions: ColumnElement[bool]) -> list[Found]:
        seen = visible(objects, self._at.workspace, self._lookup.viewer).label("seen")
        query = select(objects, func.coalesce(objects.c.text, objects.c.said).label("words"), seen)
        query = query.add_columns(_IS_REPEATED)
        query = query.where(objects.c.workspace == self._at.workspace, ~objects.c.forgotten)
        return list(await self._at.db.execute(query.where(*conditions).order_by(objects.c.id)))

    async def holders(self, texts: Collection[str]) -> list[Found]:
        """The objects whose current words these are. The other texts are added to the plan."""
        about = select(mentions.c.object_id).where(among(mentions.c.text_id, texts))
        is_current = among(func.coalesce(objects.c.text, objects.c.said), texts)
        rows = await self.find(objects.c.id.in_(about), is_current)
        self.plan.texts |= set(texts).difference(row.words for row in rows)
        return rows

    def carry(self, rows: Iterable[Found], tie: Tie, rule: str | None = PROVENANCE) -> None:
        for row in rows:
            if row.id not in self.plan.going:
                self.plan.waiting.pop(row.id, None)
                self.plan.going[row.id], self.plan.rows[row.id] = Target(row.id, tie, rule), row
                self._unfollowed.append(row)

    def ask(self, rows: Iterable[Found], tie: Tie) -> None:
        state, actor = State(self._lookup.viewer.policy), self._at.actor
        for row in (row for row in rows if row.seen or self._authority):
            rule = policy.at_once(state, actor, "erasure", memory_of(row._mapping))
            # Withdrawing a draft that a teammate has repeated would take their turn with it.
            if self._authority or (rule and not (rule == policy.OWN_DRAFT and row.is_repeated)):
                self.carry([row], tie, self._authority)
            elif row.id not in self.plan.going:
                self.plan.waiting.setdefault(row.id, Target(row.id, tie, waits=True))
                self.plan.rows[row.id] = row

    def keep(self, rows: Iterable[Found]) -> None:
        for row in rows:
            if row.seen and memory_of(row._mapping).is_live:
                self.plan.kept.add(row.id)
                self.plan.rows[row.id] = row

    async def down(self) -> None:
        """To all that was drawn from the evidence that goes so far."""
        drawn = await self.find(drawn_from(self.plan.evidence))
        self.carry((row for row in drawn if not row.dimension), "drawn")
        self.ask((row for row in drawn if row.dimension), "drawn")

    async def finish(self) -> Plan:
        while self._unfollowed:
            while self._unfollowed:
                some, self._unfollowed = [row.id for row in self._unfollowed], []
                await self._up(some)
            await self._beside()
        plan = self.plan
        heirs = filter(None, (plan.rows[id].superseded_by for id in plan.going))
        self.keep(await self.find(among(objects.c.id, heirs)))
        plan.kept -= {*plan.going, *plan.waiting}
        return plan

    async def _up(self, some: Collection[str]) -> None:
        self.carry(await self.find(among(objects.c.superseded_by, some)), "earlier")
        merged = select(merges.c.id).where(among(merges.c.memory_id, some))
        self.carry(await self.find(objects.c.id.in_(merged)), "duplicate")
        summing = await capsules.going_with(self._at, some)
        self.carry(await self.find(among(objects.c.id, summing)) if summing else (), "drawn")
        # A capsule's evidence is its members' own.
        stated = [id for id in some if not self.plan.rows[id].members]
        said = select(sources.c.source).where(among(sources.c.object_id, stated))
        self.carry(await self.find(objects.c.id.in_(said), objects.c.dimension.is_(None)), "source")
        twins = select(items.c.object_id, items.c.other_id).where(
            items.c.kind == "merge",
            items.c.verdict.is_(None),
            or_(among(items.c.object_id, some), among(items.c.other_id, some)),
        )
        if ends := [id for row in await self._at.db.execute(twins) for id in row]:
            found = await self.find(among(objects.c.id, ends))
            self.ask((row for row in found if not row.vouched), "duplicate")
            self.keep(found)

    async def _beside(self) -> None:
        """What else was drawn from a turn that goes stays, unless it is an unaccepted reading of
        the same sentence."""
        going, db = self.plan.going, self._at.db
        of_turns = select(sources).where(among(sources.c.source, self.plan.evidence))
        drawn = (await db.execute(of_turns)).all()
        others = {row.object_id for row in drawn}.difference(going)
        self.plan.weighed |= others
        rows = {row.id: row for row in await self.find(among(objects.c.id, others))}
        self.keep(rows.values())
        loose = {id for id, row in rows.items() if not row.vouched}
        shared = {source for id, source in drawn if id in loose}
        rows |= {id: self.plan.rows[id] for id, source in drawn if id in going and source in shared}
        bodies = await words.read(db, (row.words for row in rows.values()))
        said = {id: bodies.get(row.words, {}).get("text") or "" for id, row in rows.items()}
        gone = defaultdict[str, list[str]](list)
        for id, source in drawn:
            gone[source] += [said[id]] if id in going and id in said else []
        for id, source in drawn:
            if id in loose and any(erasing.repeats(said[id], other) for other in gone[source]):
                (self.ask if rows[id].dimension else self.carry)([rows[id]], "duplicate")


def drawn_from(turns: Iterable[str]) -> ColumnElement[bool]:
    return objects.c.id.in_(select(sources.c.object_id).where(among(sources.c.source, turns)))
