"""The page `overview`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("overview.html", "Overview")


ROUTES: Routes = {"": page}
