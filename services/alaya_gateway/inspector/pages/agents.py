"""The agents: their records, and what one of them was told."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from alaya.errors import AlayaError
from alaya.operations import browsing, garden, history, identity, oauth, policy, repair, trust
from alaya_gateway.inspector.visit import Page, Routes, Visit, together

_RECENT = timedelta(days=30)
_PAGE = 50


async def _about(visit: Visit, agent: str | None) -> dict[str, Any]:
    parts = await together(
        records=visit.attempt(policy.LIST_AGENTS),
        use=visit.attempt(trust.TRUST, since=visit.now - _RECENT, limit=0),
        held=visit.attempt(repair.LIST),
        paths=visit.attempt(garden.OVERLAPS),
        sessions=visit.attempt(browsing.SESSIONS, agent=agent, limit=10),
        tokens=visit.attempt(identity.LIST_TOKENS),
        consents=visit.attempt(oauth.LIST_CONSENTS),
    )
    known = {name: _by_agent(parts[name]) for name in ("records", "use", "held")}
    if not isinstance(parts["tokens"], AlayaError):
        here = (one for one in parts["tokens"].tokens if one.only in (None, visit.workspace))
        parts["tokens"] = [one for one in here if agent in (None, one.name)][::-1]
    return parts | {"known": known, "agent": agent, "page_size": _PAGE}


def _by_agent(reply: Any) -> Mapping[str, Any]:
    return {} if isinstance(reply, AlayaError) else {one.agent: one for one in reply.agents}


async def listing(visit: Visit) -> Page:
    parts = await _about(visit, None)
    names = sorted({name for some in parts["known"].values() for name in some})
    return Page("agents.html", "Agents", parts | {"names": names})


async def one(visit: Visit) -> Page:
    name = visit.query.get("name", "")
    parts = await together(
        about=_about(visit, name), doings=visit.ask(history.FEED, agent=name, limit=12)
    )
    return Page("agent.html", name, parts["about"] | {"doings": parts["doings"]})


async def session(visit: Visit) -> Page:
    until = visit.time("until", end=True)
    told = await visit.ask(history.SESSION, session=visit.path["id"], limit=20, until=until)
    earlier = told.more and told.deliveries[0].time - timedelta(microseconds=1)
    return Page("session.html", "Session", {"told": told, "earlier": earlier})


ROUTES: Routes = {"agents": listing, "agents/one": one, "agents/sessions/{id}": session}
