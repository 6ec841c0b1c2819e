"""The period that a query names, and how close to it something was said."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from alaya_recall.rules.lexicon import MONTHS, NUMBERS, WEEKDAYS

DAY = 86_400
_YEAR = 365.25
# People tell of an event within about a week after it, and announce it a few days before.
_AFTER, _BEFORE = 7, 3

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_NTH = r"(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"\b(?:(?P<early>\d\d?){_NTH} (?:of )?|(?P<within>in|during|of|early|late|mid)[ -])?"
    rf"(?P<name>{_MONTH})\b(?:\.? (?P<day>\d\d?){_NTH}\b)?(?:,? ?(?:of )?(?P<year>\d{{4}})\b)?"
)
_NUMERIC = (
    re.compile(r"(?<![\w.-])(?P<year>\d{4})[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?![\d-])"),
    re.compile(r"(?:(?P<year>\d{4})[年년] ?)?(?P<month>\d\d?)[月월] ?(?:(?P<day>\d\d?)[日号일])?"),
    re.compile(r"(?:\b(?:in|during|of|summer|winter) |(?=\d{4}年))(?P<year>(?:19|20)\d\d)(?!\d)"),
)
_AGO = re.compile(rf"\b(\d{{1,3}}|an?|one|{'|'.join(NUMBERS)}) (day|week|month|year)s? ago\b")
_LAST = re.compile(rf"\b(last|this) (week|month|year|{'|'.join(WEEKDAYS)})\b")
_SHORT = {
    "today": ("day", 0),
    "yesterday": ("day", 1),
    "last night": ("day", 1),
    "今天": ("day", 0),
    "昨天": ("day", 1),
    "上周": ("week", 1),
    "上个月": ("month", 1),
    "去年": ("year", 1),
}


@dataclass(frozen=True, slots=True)
class Period:
    start: date
    days: int
    words: str
    any_year: bool = False

    def __str__(self) -> str:
        last = self.start + timedelta(self.days - 1)
        return f"{self.start} to {last}{', in any year' * self.any_year}"

    def closeness(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """1 within the period, and less with each day outside it."""
        gap = np.floor(times / DAY) - (self.start - date(1970, 1, 1)).days
        if self.any_year:
            gap = np.round((gap + _YEAR / 2) % _YEAR - _YEAR / 2)
        outside = np.maximum(-gap, 0) / _BEFORE + np.maximum(gap - self.days + 1, 0) / _AFTER
        return np.asarray(np.exp(-outside))


def named(query: str, today: date) -> Period | None:
    """A date, a month or a year. `query` is in lower case."""
    for match in _WRITTEN.finditer(query):
        day = match["early"] or match["day"]
        if day or match["year"] or (match["within"] and match["name"] in MONTHS):
            month = [name[:3] for name in MONTHS].index(match["name"][:3]) + 1
            return _period(match[0], today, match["year"], month, day)
    for pattern in _NUMERIC:
        if found := pattern.search(query):
            parts = found.groupdict()
            return _period(found[0], today, parts["year"], parts.get("month"), parts.get("day"))
    return None


def relative(query: str, today: date) -> Period | None:
    """Such as "last week" or "3 days ago". `query` is in lower case."""
    if match := _AGO.search(query):
        count = NUMBERS.get(match[1], match[1])
        return _back(match[0], today, match[2], int(count) if count.isdigit() else 1)
    if match := _LAST.search(query):
        if match[2] not in WEEKDAYS:
            return _back(match[0], today, match[2], match[1] == "last")
        days = (today.weekday() - WEEKDAYS.index(match[2]) - 1) % 7 + 1
        return _back(match[0], today, "day", days)
    return next((_back(one, today, *_SHORT[one]) for one in _SHORT if one in query), None)


def _back(words: str, today: date, unit: str, count: int) -> Period | None:
    match unit:
        case "day":
            return Period(today - timedelta(count), 1, words)
        case "week":
            return Period(today - timedelta(7 * count + today.weekday()), 7, words)
        case "month":
            year, month = divmod(12 * today.year + today.month - 1 - count, 12)
            return _period(words, today, year, month + 1, None)
    return _period(words, today, today.year - count, None, None)


def _period(
    words: str, today: date, year: str | int | None, month: str | int | None, day: str | None
) -> Period | None:
    with suppress(ValueError):  # There is no 31 February.
        is_leap_day = (str(month), day) == ("2", "29")
        start = date(
            int(year or today.year - is_leap_day * (today.year % 4)), int(month or 1), int(day or 1)
        )
        length = (
            calendar.monthrange(start.year, start.month)[1]
            if month
            else 365 + calendar.isleap(start.year)
        )
        days = 1 if day else length
        return Period(start, days, words, any_year=not year)
    return None
