"""Forgetting raw turns once they are as old as the privacy terms allow. What was drawn from them
stays."""

from collections import defaultdict
from datetime import timedelta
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
from alaya_governance.forgetting import AT_ONCE
from alaya_governance.lookup import Lookup
from alaya_governance.rules import erasing
from alaya_governance.tables import objects


async def sweep(service: Service) -> None:
    call = Call(operation=RETENTION, workspace=ids.SYSTEM, actor=ALAYA, command=RETENTION)
    async with service.reading(call) as at:
        expired = await _expired(at)
    for workspace, found in expired.items():
        erasure = ids.derive(RETENTION, *found)
        for start in range(0, len(found), AT_ONCE):
            step = {"workspace": workspace, "command": ids.derive(erasure, start)}
            expire = partial(_expire, found[start : start + AT_ONCE], erasure)
            await service.decide(call.model_copy(update=step), expire, Done)


async def _expired(at: Reading) -> dict[str, list[str]]:
    """A turn's age runs from when it was stored, or an old transcript would go as it came."""
    expiring = select(privacy_terms.c.workspace).where(
        privacy_terms.c.body["turn_days"].as_float() > 0
    )
    found = defaultdict(list)
    for workspace in (await at.db.scalars(expiring.distinct())).all():
        terms = await masks.terms_of(at.db, workspace)
        soonest = timedelta(
            days=min(filter(None, (one.turn_days for one in terms.values())), default=0)
        )
        old = select(*objects.c["id", "person", "created_at"]).where(
            objects.c.workspace == workspace,
            objects.c.is_raw & ~objects.c.forgotten,
            objects.c.created_at <= at.now - soonest,
        )
        for id, person, stored in await at.db.execute(old.order_by(objects.c.id)):
            days = privacy.turn_days(terms[WORKSPACE_ITSELF], terms[person])
            if days and stored <= at.now - timedelta(days=days):
                found[workspace].append(id)
    return found


async def _expire(some: list[str], erasure: str, at: Decision) -> Done:
    lookup = await Lookup.open(at)
    targets = [erasing.Target(id, "named", RETENTION) for id in some]
    at.record(erasing.erase(await lookup.state(some), lookup.act, targets, erasure, None))
    return Done()
