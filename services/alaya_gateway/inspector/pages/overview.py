"""What needs the person, what has changed, and how Alaya is doing."""

from datetime import timedelta

from alaya.operations import admin, garden, history, review, trust
from alaya_gateway.inspector.visit import Page, Routes, Visit, together

_RECENT = timedelta(days=14)
_CHANGES = ("decision", "correction", "dispute", "quarantine", "policy")


async def page(visit: Visit) -> Page:
    since = visit.now - _RECENT
    parts = await together(
        status=visit.attempt(admin.STATUS),
        queue=visit.attempt(review.PENDING, limit=5),
        changes=visit.attempt(history.FEED, limit=40, kinds=_CHANGES),
        use=visit.attempt(trust.TRUST, since=since, limit=0, over_time=True),
        misses=visit.attempt(trust.MISSES, since=since),
        garden=visit.attempt(garden.STATUS),
    )
    return Page("overview.html", "Overview", parts)


ROUTES: Routes = {"": page}
