"""The page `chat`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("chat.html", "Chat")


ROUTES: Routes = {"chat": page}
