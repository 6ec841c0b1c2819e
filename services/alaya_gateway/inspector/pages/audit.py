"""The page `audit`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("audit.html", "Audit")


ROUTES: Routes = {"audit": page}
