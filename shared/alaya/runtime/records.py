"""Each agent's record in a workspace. Governance and maintenance each keep this, and must agree."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Column, Double, Index, MetaData, Table, Text, func, select

from alaya.access import ALAYA, EVERYONE
from alaya.events import Entry, Event
from alaya.events import governance as gov
from alaya.events.repair import MemoryRestored
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.changes import Change, drop, patch, put
from alaya.runtime.tables import key, required
from alaya.trust import Record

_CONCERNED = {gov.MemoryActivated, gov.MemoryRetired, MemoryRestored, gov.TrustSet}


def is_judgement(entry: Entry, rule: str) -> bool:
    """An agent earns nothing from itself, from a model or from a policy's rule."""
    return entry.actor.is_person and not rule.startswith(gov.BY_RULE)


class Records:
    """`memories` has the columns `workspace`, `author`, `person`, `by_agent`, `audience`,
    `standing` and `vouched`."""

    def __init__(self, metadata: MetaData, memories: Table) -> None:
        memories.append_column(Column("judged", Text))  # What a person made of it.
        Index("by_author", memories.c.workspace, postgresql_where=memories.c.by_agent)
        self._memories = memories
        self._fixed = Table(
            "trusted", metadata, key("workspace"), key("agent"), required("score", Double)
        )

    def project(self, entry: Entry, event: Event) -> Iterator[Change]:
        if type(event) not in _CONCERNED:
            return
        match event:
            case gov.MemoryActivated() if is_judgement(entry, event.rule):
                yield patch(self._memories, id=event.memory_id, judged="accepted")
            case gov.MemoryRetired(how="rejected" | "retracted") if is_judgement(entry, event.rule):
                yield patch(self._memories, id=event.memory_id, judged=event.how)
            case MemoryRestored(restoration=to) if to.standing == "draft":
                yield patch(self._memories, id=event.memory_id, judged=None)
            case MemoryRestored(restoration=gov.Restoration(was="draft" | "retired") as to):
                if to.standing != "evidence":
                    yield patch(self._memories, id=event.memory_id, judged="accepted")
            case gov.TrustSet(score=None):
                yield drop(self._fixed, workspace=entry.workspace, agent=event.agent)
            case gov.TrustSet():
                yield put(self._fixed, workspace=entry.workspace, **event.model_dump())

    async def of_all(self, at: Reading, only: str | None = None) -> dict[str, Record]:
        """Only shared memories count, so a record says nothing of anybody's personal ones."""
        its = self._memories.c
        is_wrong = its.judged.in_(("rejected", "retracted"))
        # Retracting a draft only stops it, as rejecting does.
        judged = (its.judged == "accepted", is_wrong & ~its.vouched, is_wrong & its.vouched)
        counts = (func.count().filter(one) for one in (*judged, its.standing == "draft"))
        query = (
            select(its.author, func.min(its.person), *counts)
            .where(its.workspace == at.workspace, its.by_agent, its.author != ALAYA.name)
            .where(its.audience == EVERYONE)
            .group_by(its.author)
        )
        if only:
            query = query.where(its.author == only)
        found = {row[0]: Record(*row[1:]) for row in await at.db.execute(query)}
        fixed = select(self._fixed).where(self._fixed.c.workspace == at.workspace)
        for row in await at.db.execute(fixed):
            found[row.agent] = replace(found.get(row.agent, Record()), fixed=row.score)
        return found

    async def of(self, at: Reading, agent: str) -> Record:
        return (await self.of_all(at, agent)).get(agent, Record())
