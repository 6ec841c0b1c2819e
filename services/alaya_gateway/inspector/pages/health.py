"""The health inbox, the stale memories, and the weekly checkpoint."""

from alaya.operations import health as ops
from alaya_gateway.inspector.visit import Page, Routes, Visit

_PAGE = 50  # Each that is settled makes room for the next.


async def inbox(visit: Visit) -> Page:
    kind = visit.query.get("kind")
    found = await visit.ask(ops.HEALTH, kind=kind, limit=_PAGE if kind else 5)
    return Page("health.html", "Health", {"tab": 0, "found": found})


async def stale(visit: Visit) -> Page:
    found = await visit.ask(ops.STALE, limit=_PAGE)
    return Page("health.html", "Stale memories", {"tab": 1, "found": found})


async def checkpoint(visit: Visit) -> Page:
    return Page("health.html", "Checkpoint", {"tab": 2, "found": await visit.ask(ops.CHECKPOINT)})


ROUTES: Routes = {"health": inbox, "health/stale": stale, "health/checkpoint": checkpoint}
