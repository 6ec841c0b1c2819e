"""Times as people write them. The command line uses this too, so it imports nothing slow."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from datetime import time as time_of_day

FORMS = 'write it as 2026-01-31, as 2026-01-31T09:30:00Z, or as "2 days ago"'

_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), timedelta(seconds=1)),
    **dict.fromkeys(("min", "minute"), timedelta(minutes=1)),
    **dict.fromkeys(("h", "hr", "hour"), timedelta(hours=1)),
    **dict.fromkeys(("d", "day"), timedelta(days=1)),
    **dict.fromkeys(("w", "wk", "week"), timedelta(weeks=1)),
}
_AGES = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))
_MONTHS = {"mo": 1, "month": 1, "y": 12, "yr": 12, "year": 12}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_SPAN = re.compile(r"(in )?([0-9]{1,6} ?|an? )([a-z]+?)s?( ago)?")
_EPOCH = re.compile(r"[0-9]{9,13}(\.[0-9]*)?")
_MILLISECONDS = 2e10  # Past this, a count of seconds would be in the 27th century.
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_AMBIGUOUS = {
    r"[0-9]{1,2}[-/.][0-9]{1,2}([-/.][0-9]{2,4})?([ t].*)?": "the day or the month may come first",
    r"[0-9]{1,2}(:[0-9]{2}){1,2} ?([ap]m)?|[0-9]{1,2} ?[ap]m": "it does not say which day",
    r"[0-9]{4}(-[0-9]{2})?|(last|this|next) (week|month|year)": "it spans many days",
    rf"((last|this|next) )?{_WEEKDAY}": "it does not say which week",
}


def read(given: str, now: datetime, zone: tzinfo | None = UTC, *, end: bool = False) -> datetime:
    """In UTC. With no offset, it is in `zone`; None is this machine's. A day means its first
    moment, or with `end`, its last."""
    text = " ".join(given.lower().split())
    try:
        time = _read(text, now, zone, datetime.max.time() if end else datetime.min.time())
        if 1000 <= time.year <= 9000:
            return _placed(time, zone)
    except OverflowError:
        pass
    raise ValueError("the year must be between 1000 and 9000")


def age(time: datetime, now: datetime) -> str:
    seconds = (now - time).total_seconds()
    for unit, length in _AGES:
        if abs(seconds) >= length:
            count = f"{int(abs(seconds) // length)} {unit}"
            return f"{count} ago" if seconds > 0 else f"in {count}"
    return "just now"


def _read(text: str, now: datetime, zone: tzinfo | None, hour: time_of_day) -> datetime:
    if text == "now":
        return now
    if text in _DAYS:
        return datetime.combine(now.astimezone(zone).date() + timedelta(_DAYS[text]), hour)
    if _EPOCH.fullmatch(text):
        count = float(text)
        return datetime.fromtimestamp(count / 1000 if count > _MILLISECONDS else count, UTC)
    for pattern, why in _AMBIGUOUS.items():
        if re.fullmatch(pattern, text):
            raise _ambiguous(why)
    if (span := _SPAN.fullmatch(text)) and span[3] in (*_UNITS, *_MONTHS, "m"):
        if span[3] == "m":
            raise _ambiguous("`m` may be minutes or months")
        if bool(span[1]) == bool(span[4]):
            raise _ambiguous('it needs either "ago" after it or "in" before it')
        count = int(span[2]) if span[2][0].isdigit() else 1
        return _shifted(now, count if span[1] else -count, span[3])
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.upper()), hour)
    try:
        return datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
    except ValueError:
        is_shaped = re.match("[0-9]{4}-[0-9]{2}-[0-9]{2}", text)
        raise ValueError("there is no such day or hour; " * bool(is_shaped) + FORMS) from None


def _ambiguous(why: str) -> ValueError:
    return ValueError(f"that time is ambiguous, since {why}; {FORMS}")


def _shifted(now: datetime, count: int, unit: str) -> datetime:
    if unit in _UNITS:
        return now + count * _UNITS[unit]
    from calendar import monthrange  # Every command imports this module.

    year, month = divmod(12 * now.year + now.month - 1 + count * _MONTHS[unit], 12)
    if not 1 <= year <= date.max.year:
        raise OverflowError
    return now.replace(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))


def _placed(time: datetime, zone: tzinfo | None) -> datetime:
    if time.tzinfo:
        return time.astimezone(UTC)
    first, second = (time.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second and time.time() not in (datetime.min.time(), datetime.max.time()):
        offsets = " or ".join(one.astimezone(zone).isoformat()[-6:] for one in (first, second))
        why = "that hour came twice" if first < second else "the clocks skipped that hour"
        raise ValueError(f"that time is ambiguous, since {why}; add an offset, {offsets}")
    return max(first, second)
