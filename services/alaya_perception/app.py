"""The perception service."""

from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya_perception import signals, tasks, turns
from alaya_perception.projection import PROJECTION


def build(settings: Settings) -> Service:
    return Service(settings, PROJECTION, {**turns.routes, **signals.routes, **tasks.routes})
