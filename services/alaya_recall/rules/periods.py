"""Cutting a span of time into a few round periods, for a chart."""

from datetime import UTC, datetime, timedelta

ORIGIN = datetime(2001, 1, 1, tzinfo=UTC)  # A Monday.
_MOST = 31
_SECONDS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 86_400, 7 * 86_400)


def width(span: timedelta) -> timedelta:
    widths = (timedelta(seconds=one) for one in _SECONDS)
    weeks = timedelta(weeks=span.days // (7 * _MOST) + 1)
    return next((one for one in widths if span < _MOST * one), weeks)


def starts(first: datetime, last: datetime, width: timedelta) -> list[datetime]:
    low, high = ((one - ORIGIN) // width for one in (first, last))
    return [ORIGIN + number * width for number in range(low, high + 1)]
