"""The page `review`."""

from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    return Page("review.html", "Review")


ROUTES: Routes = {"review": page}
