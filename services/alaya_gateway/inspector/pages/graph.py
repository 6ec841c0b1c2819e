"""The graph. This gives its controls; its script asks for what is drawn."""

from alaya.operations.mapping import MAP
from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    as_of = visit.time("as_of", end=True)
    await visit.ask(MAP, limit=0)  # With recall down, the page then says so, and tries again.
    return Page("graph.html", "Graph", {"as_of": as_of})


ROUTES: Routes = {"graph": page}
