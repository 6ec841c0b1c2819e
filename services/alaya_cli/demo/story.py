"""Reading the story, and laying its steps out in time."""

import tomllib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from importlib.resources import files

from alaya_cli.client import Json

_OPENS, _WORKS = timedelta(hours=9), timedelta(hours=8)
_TODAY = timedelta(hours=4)  # Short enough to begin after yesterday's work, even at midnight.


def read(name: str) -> Json:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def timed(days: Sequence[Json], now: datetime) -> Iterator[tuple[datetime, timedelta, Json]]:
    """Each step with its start and its length: in office hours, and on the last day up to now."""
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for ago, day in zip(reversed(range(len(days))), days, strict=True):
        start = midnight - timedelta(days=ago) + _OPENS if ago else now - _TODAY
        length = (_WORKS if ago else _TODAY) / len(day["steps"])
        for place, step in enumerate(day["steps"]):
            yield start + place * length, length, step
