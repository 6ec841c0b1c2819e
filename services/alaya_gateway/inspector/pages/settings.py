"""The page `settings`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("settings.html", "Settings")


ROUTES: Routes = {"settings": page}
