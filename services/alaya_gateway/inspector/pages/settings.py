"""Settings: the policy, redaction, embeddings and the compute mode, and the server's models."""

from typing import get_args

from alaya import privacy
from alaya.operations.admin import STATUS
from alaya.operations.compute import SHOW_EMBEDDINGS, SHOW_EXTRACTION
from alaya.operations.policy import SHOW_POLICY
from alaya.operations.privacy import SHOW as SHOW_PRIVACY
from alaya.vocabulary import LowRisk, Origin, Treatment
from alaya_gateway.inspector.visit import Page, Routes, Visit, together

_CHOICES = {
    "presets": privacy.PRESETS,
    "treatments": get_args(Treatment),
    "low_risk": get_args(LowRisk),
    "origins": get_args(Origin),
}


async def page(visit: Visit) -> Page:
    parts = await together(
        policy=visit.attempt(SHOW_POLICY),
        privacy=visit.attempt(SHOW_PRIVACY),
        embeddings=visit.attempt(SHOW_EMBEDDINGS),
        extraction=visit.attempt(SHOW_EXTRACTION),
        status=visit.attempt(STATUS),
    )
    return Page("settings.html", "Settings", {**parts, **_CHOICES})


ROUTES: Routes = {"settings": page}
