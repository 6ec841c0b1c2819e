"""Serving a workspace's extraction mode."""

from sqlalchemy import bindparam, select

from alaya.errors import Refused
from alaya.events.perception import ExtractionSet
from alaya.models import configured
from alaya.operations import compute as ops
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.settings import Settings
from alaya.vocabulary import Extraction
from alaya_perception.tables import modes

routes = Routes()

_CHOSEN = select(modes.c.mode).where(modes.c.id == bindparam("workspace"))


async def _chosen(at: Reading) -> Extraction | None:
    chosen: Extraction | None = await at.db.scalar(_CHOSEN, {"workspace": at.workspace})
    return chosen


def _in_force(settings: Settings, chosen: Extraction | None) -> Extraction:
    """If the model has been taken away since, its turns go to nobody in its place."""
    if chosen == "official_api" and not configured.extraction(settings):
        return "local_heuristics"
    return chosen or settings.default_extraction


async def settings_here(at: Reading) -> Settings:
    chosen = await _chosen(at)
    return at.settings.extracting(_in_force(at.settings, chosen)) if chosen else at.settings


def _described(settings: Settings, chosen: Extraction | None) -> ops.ExtractionMode:
    return ops.ExtractionMode(
        mode=_in_force(settings, chosen),
        chosen=chosen or "default",
        default=settings.default_extraction,
        model=configured.extraction(settings),
    )


@routes.query(ops.SHOW_EXTRACTION)
async def show(at: Reading, _: ops.ShowExtraction) -> ops.ExtractionMode:
    return _described(at.settings, await _chosen(at))


@routes.command(ops.SET_EXTRACTION)
async def choose(at: Decision, request: ops.SetExtraction) -> ops.ExtractionMode:
    if request.mode == "official_api" and not configured.extraction(at.settings):
        raise Refused(
            "No extraction model is configured, and `official_api` needs one.",
            hint="Set ALAYA_EXTRACTION_URL and ALAYA_EXTRACTION_MODEL for the server, and "
            "restart it.",
            code="NO_MODEL",
        )
    at.events.append(ExtractionSet(mode=request.mode))
    return _described(at.settings, None if request.mode == "default" else request.mode)
