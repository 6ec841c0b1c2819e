"""The page `documents`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("documents.html", "Documents")


ROUTES: Routes = {"documents": page}
