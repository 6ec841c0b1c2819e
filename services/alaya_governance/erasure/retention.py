"""Forgetting raw turns once they are as old as the privacy terms allow. What was drawn from them
stays."""

from collections import defaultdict
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import select

from alaya import ids, privacy
from alaya.access import ALAYA
from alaya.events.governance import RETENTION
from alaya.runtime import masks
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import WORKSPACE_ITSELF, privacy_terms
from alaya_governance.erasure.forgetting import AT_ONCE
from alaya_governance.lookup import Lookup
from alaya_governance.rules import erasing
from alaya_governance.tables import objects


async def sweep(service: Service) -> None:
    async with service.reading(_call(ids.SYSTEM, RETENTION)) as at:
        found = await expired(at, at.now)
    for workspace, turns in found.items():
        await forget(service, workspace, turns)


async def forget(service: Service, workspace: str, turns: list[str]) -> None:
    erasure = ids.derive(RETENTION, *turns)
    for start in range(0, len(turns), AT_ONCE):
        expire = partial(_expire, turns[start : start + AT_ONCE], erasure)
        await service.decide(_call(workspace, ids.derive(erasure, start)), expire, Done)


def _call(workspace: str, command: str) -> Call:
    return Call(operation=RETENTION, workspace=workspace, actor=ALAYA, command=command)


async def expired(at: Reading, now: datetime) -> dict[str, list[str]]:
    """A turn's age runs from when it was stored, or an old transcript would go as it came."""
    expiring = select(privacy_terms.c.workspace).where(
        privacy_terms.c.body["turn_days"].as_float() > 0
    )
    if at.workspace != ids.SYSTEM:
        expiring = expiring.where(privacy_terms.c.workspace == at.workspace)
    found = defaultdict(list)
    for workspace in (await at.db.scalars(expiring.distinct())).all():
        terms = await masks.terms_of(at.db, workspace)
        soonest = timedelta(
            days=min(filter(None, (one.turn_days for one in terms.values())), default=0)
        )
        old = select(*objects.c["id", "person", "created_at"]).where(
            objects.c.workspace == workspace,
            objects.c.is_raw & ~objects.c.forgotten,
            objects.c.created_at <= now - soonest,
        )
        for id, person, stored in await at.db.execute(old.order_by(objects.c.id)):
            days = privacy.turn_days(terms[WORKSPACE_ITSELF], terms[person])
            if days and stored <= now - timedelta(days=days):
                found[workspace].append(id)
    return found


async def _expire(some: list[str], erasure: str, at: Decision) -> Done:
    lookup = await Lookup.open(at)
    targets = [erasing.Target(id, "named", RETENTION) for id in some]
    at.record(erasing.erase(await lookup.state(some), lookup.act, targets, erasure, None))
    return Done()
