"""The page `memories`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("memories.html", "Memories")


ROUTES: Routes = {"memories": page}
