"""Each agent's record in a workspace."""

from dataclasses import replace

from sqlalchemy import func, select

from alaya.access import EVERYONE
from alaya.runtime.decision import Reading
from alaya_governance.rules.trust import Record
from alaya_governance.tables import objects, trusted


async def of_all(at: Reading, only: str | None = None) -> dict[str, Record]:
    """Only shared memories count, so a record says nothing of anybody's personal ones."""
    is_wrong = objects.c.judged.in_(("rejected", "retracted"))
    # Retracting a draft only stops it, as rejecting does.
    judged = (
        objects.c.judged == "accepted",
        is_wrong & ~objects.c.vouched,
        is_wrong & objects.c.vouched,
    )
    counts = (func.count().filter(one) for one in (*judged, objects.c.standing == "draft"))
    query = (
        select(objects.c.author, func.min(objects.c.person), *counts)
        .where(objects.c.workspace == at.workspace, objects.c.by_agent)
        .where(objects.c.audience == EVERYONE)
        .group_by(objects.c.author)
    )
    if only:
        query = query.where(objects.c.author == only)
    found = {row[0]: Record(*row[1:]) for row in await at.db.execute(query)}
    for row in await at.db.execute(select(trusted).where(trusted.c.workspace == at.workspace)):
        found[row.agent] = replace(found.get(row.agent, Record()), fixed=row.score)
    return found


async def of(at: Reading, agent: str) -> Record:
    return (await of_all(at, agent)).get(agent, Record())
