"""The page `lab`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("lab.html", "Lab")


ROUTES: Routes = {"lab": page}
