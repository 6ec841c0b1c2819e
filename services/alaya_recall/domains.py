"""Serving `domain.join`, `domain.leave` and `domain.list`."""

from sqlalchemy import func, select

from alaya.events.recall import DomainJoined, DomainLeft
from alaya.operations import scopes as ops
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.visibility import viewer_of
from alaya_recall.searching.outside import DOMAIN, joined, offered
from alaya_recall.tables import domains, objects

routes = Routes()


async def _membership(at: Reading, domain: str) -> str | None:
    query = joined(at.workspace).with_only_columns(domains.c.id).where(domain == DOMAIN)
    return (await at.db.scalars(query)).first()


@routes.command(ops.JOIN_DOMAIN)
async def join(at: Decision, request: ops.JoinDomain) -> ops.Membership:
    if not await _membership(at, request.domain):
        id = at.new_id("domain")
        text = at.write({"domain": request.domain}, about=[id])
        at.events.append(DomainJoined(membership_id=id, text=text.id))
    return ops.Membership(joined=True, changed=bool(at.events))


@routes.command(ops.LEAVE_DOMAIN)
async def leave(at: Decision, request: ops.LeaveDomain) -> ops.Membership:
    if id := await _membership(at, request.domain):
        at.events.append(DomainLeft(membership_id=id))
    return ops.Membership(joined=False, changed=bool(at.events))


@routes.query(ops.LIST_DOMAINS)
async def listed(at: Reading, request: ops.ListDomains) -> ops.Domains:
    reaching = offered(at, await viewer_of(at)).where(objects.c.scope == "global_domain")
    named = reaching.with_only_columns(DOMAIN.label("domain")).subquery()
    counted = select(named.c.domain, func.count()).group_by(named.c.domain)
    counts = {row[0]: row[1] for row in await at.db.execute(counted)}
    rows = await at.db.execute(joined(at.workspace).add_columns(*domains.c["author", "time"]))
    return ops.Domains(
        domains=[
            ops.JoinedDomain(
                domain=name, joined_by=by, joined_at=time, memories=counts.get(name, 0)
            )
            for name, by, time in sorted(rows)
        ]
    )
