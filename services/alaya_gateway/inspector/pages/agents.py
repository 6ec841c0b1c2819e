"""The page `agents`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("agents.html", "Agents")


ROUTES: Routes = {"agents": page}
