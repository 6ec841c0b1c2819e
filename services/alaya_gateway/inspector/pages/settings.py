"""Settings: the policy, redaction, embeddings and the compute mode, and the server's models."""

import asyncio
from typing import get_args

from alaya import privacy
from alaya.operations.admin import STATUS
from alaya.operations.compute import SHOW_EMBEDDINGS, SHOW_EXTRACTION
from alaya.operations.policy import SHOW_POLICY
from alaya.operations.privacy import SHOW as SHOW_PRIVACY
from alaya.vocabulary import LowRisk, Origin, Treatment
from alaya_gateway.inspector.visit import Page, Routes, Visit

_CHOICES = {
    "presets": privacy.PRESETS,
    "treatments": get_args(Treatment),
    "low_risk": get_args(LowRisk),
    "origins": get_args(Origin),
}


async def page(visit: Visit) -> Page:
    policy, terms, embeddings, extraction, status = await asyncio.gather(
        visit.attempt(SHOW_POLICY),
        visit.attempt(SHOW_PRIVACY),
        visit.attempt(SHOW_EMBEDDINGS),
        visit.attempt(SHOW_EXTRACTION),
        visit.attempt(STATUS),
    )
    values: dict[str, object] = {"policy": policy, "privacy": terms, "status": status}
    values |= {"embeddings": embeddings, "extraction": extraction}
    return Page("settings.html", "Settings", {**values, **_CHOICES})


ROUTES: Routes = {"settings": page}
