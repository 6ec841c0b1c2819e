"""What `alaya doctor` says of the hooks, which themselves never say anything."""

from collections.abc import Iterator

from alaya.settings import Settings
from alaya_cli import terminal
from alaya_cli.home import Home
from alaya_cli.hooks import trouble
from alaya_cli.hooks.hearing import SWITCHES


def troubles(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each with its fix."""
    if unknown := [name for name in settings.hooks_off if name not in SWITCHES]:
        yield f"No hook is called {unknown[0]!r}.", f"`hooks_off` takes: {', '.join(SWITCHES)}."
    if last := trouble.last(settings):
        yield f"A hook failed {terminal.age(last['time'])}: {last['message']}", last["hint"]
    if waiting := len(list(Home(settings.home).spool.glob("*/[!.]*-capture.json"))):
        yield (
            f"The spool holds {terminal.count(waiting, 'turn')}.",
            "They are stored by the next hook that reaches Alaya, or by `alaya status --wait`.",
        )


def state(settings: Settings) -> str:
    off = ["all capture"] * (not settings.capture) + settings.hooks_off
    return f"switched off: {', '.join(off)}" if off else "none is switched off, and none has failed"
