"""The perception service."""

from alaya.models import extractors
from alaya.operations.admin import ServiceReport
from alaya.runtime.decision import Reading
from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya_perception import (
    code,
    continuity,
    drafts,
    gists,
    heuristics,
    intake,
    modes,
    signals,
    tasks,
    uploads,
)
from alaya_perception.projection import PROJECTION
from alaya_perception.reading import Reader


class Perception(Service):
    def __init__(self, settings: Settings) -> None:
        extractors.check(settings)
        modules = (intake, drafts, signals, tasks, continuity, code, modes, uploads)
        routes = {name: route for module in modules for name, route in module.routes.items()}
        self._reader = Reader()
        super().__init__(
            settings,
            PROJECTION,
            routes,
            {
                "extract": self._reader,
                "deferred": heuristics.read_later,
                "gist": gists.ask_the_model,
            },
        )

    async def settings_for(self, at: Reading) -> Settings:
        return await modes.settings_here(at)

    async def report(self, at: Reading) -> ServiceReport:
        failing = (self._reader.trouble.get(name) for name in extractors.wanted(at.settings))
        troubles = [f"{one.message} {one.hint}" for one in failing if one]
        # A failing extractor costs only its own findings, so it is no problem of the service's.
        notes: dict[str, object] = (
            {"problem": None, "hint": None, "extraction": " ".join(troubles)} if troubles else {}
        )
        if at.call.body.get("warnings"):
            notes["warnings"] = await tasks.warnings(at)
        return (await super().report(at)).model_copy(update=notes)


def build(settings: Settings) -> Service:
    return Perception(settings)
