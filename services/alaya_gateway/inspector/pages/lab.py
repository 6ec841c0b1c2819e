"""The recall lab: what an agent would be given for a prompt, and why."""

from alaya.operations.browsing import PREVIEW
from alaya_gateway.inspector.visit import Page, Routes, Visit


async def page(visit: Visit) -> Page:
    given = {name: visit.query.get(name) for name in ("prompt", "via", "path", "why_not")}
    as_of = visit.time("as_of", end=True)
    tried = await visit.attempt(PREVIEW, **given, as_of=as_of) if given["prompt"] else None
    return Page("lab.html", "Recall lab", {"tried": tried, "as_of": as_of})


ROUTES: Routes = {"lab": page}
