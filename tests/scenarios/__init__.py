"""A week in a minute: every kind of event, through the real operations."""

import pkgutil
from importlib import import_module


def live_through_everything(owner):
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}").live(owner)
    owner.settle()
