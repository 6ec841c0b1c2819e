"""The page `graph`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("graph.html", "Graph")


ROUTES: Routes = {"graph": page}
