"""The page `health`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("health.html", "Health")


ROUTES: Routes = {"health": page}
