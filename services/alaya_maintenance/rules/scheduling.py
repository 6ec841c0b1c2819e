"""When a task may be handed to a worker."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

ATTEMPTS = 5  # In a row. Then it is parked.
_LONGEST_COOLING = timedelta(hours=1)

State = Literal["idle", "due", "queued", "running", "cooling", "parked"]


@dataclass(frozen=True, slots=True)
class Standing:
    """Of one task in one workspace."""

    has_work: bool
    last_run: datetime | None = None  # When it last got to the end of its work.
    is_leased: bool = False
    failures: int = 0
    since_attempt: timedelta | None = None
    queued_for: timedelta | None = None


def state(task: Standing, period: timedelta, tick: timedelta, now: datetime) -> State:
    """Due is a state and not a count, so however many periods were missed, it runs once."""
    if task.is_leased:
        return "running"
    if task.failures >= ATTEMPTS:
        return "parked"
    if not task.has_work:
        return "idle"
    if task.failures and task.since_attempt is not None:
        if task.since_attempt < min(tick * 2 ** (task.failures - 1), _LONGEST_COOLING):
            return "cooling"
    elif task.last_run and task.last_run <= now < task.last_run + period:
        return "idle"
    return "due" if task.queued_for is None else "queued"
