"""Numbers with their units, so that "an hour" and "3600 s" are one amount."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Amount:
    measure: str  # "time", "size", "share", "clock", "money", or "" for a count or a version.
    value: str


_DAY = 86_400
_SCALES: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond milliseconds millis 毫秒": 0.001,
        "s sec secs second seconds 秒 秒钟": 1,
        "m min mins minute minutes 分钟": 60,
        "h hr hrs hour hours 小时 个小时 钟头": 3600,
        "d day days 天 日": _DAY,
        "w wk week weeks 周 星期 个星期": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "mo month months 个月": 30 * _DAY,
        "quarter quarters 季度 个季度": 90 * _DAY,
        "y yr yrs year years 年": 360 * _DAY,
    },
    "size": {
        "b byte bytes 字节": 1,
        "kb kib kilobytes": 2**10,
        "mb mib mi meg megs megabyte megabytes 兆": 2**20,
        "g gb gib gi gig gigs gigabyte gigabytes": 2**30,
        "tb tib terabyte terabytes": 2**40,
    },
    "share": {"% percent pct": 1},
    "": {"k thousand 千": 1e3, "万": 1e4, "million": 1e6, "hundred": 100, "dozen": 12, "x 次": 1},
}
_UNITS = {
    unit: (measure, scale)
    for measure, scales in _SCALES.items()
    for units, scale in scales.items()
    for unit in units.split()
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: float(n) for n, word in enumerate(f"{_SMALL} fifteen sixteen".split())}
_NUMBERS |= {word: 10.0 * n for n, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {"twice": 2, "thrice": 3, "eighteen": 18}
_ONE = {"a": 1.0, "an": 1.0, "every": 1.0, "each": 1.0, "half": 0.5, "每": 1.0, "半": 0.5}
_PERIODS = {"hourly": "h", "daily": "d", "nightly": "d", "weekly": "w", "monthly": "mo"}
_PERIODS |= {"biweekly": "fortnight", "fortnightly": "fortnight", "quarterly": "quarter"}
_PERIODS |= {"yearly": "y", "annually": "y"}
_DIGITS = {char: n for n, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100}
_NUMERAL = re.compile(r"(-?\d{1,15}(?:\.\d{1,9})?)([a-z]*)")
_VERSION = re.compile(r"v?(\d+(?:\.(?:\d+|x))+)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_OPENING = {*_PERIODS, *_NUMBERS, *_ONE, "noon", "midnight"}  # Of the words in Latin letters.
_COUNTED = "个位人次条份行层台张名倍"


def read(words: Sequence[str], start: int) -> tuple[Amount, int] | None:
    """The amount that begins at `start`, and how many words it takes."""
    word, following = words[start], words[start + 1 : start + 2]
    if word.isascii() and word.isalpha() and word not in _OPENING:
        return None
    if word in _PERIODS:
        return _scaled(1, _PERIODS[word]), 1
    if word in ("noon", "midnight"):
        return Amount("clock", "12:00" if word == "noon" else "0:00"), 1
    if clock := _clock(words, start):
        return clock
    if numeral := _NUMERAL.fullmatch(word):
        if numeral[2]:
            return (_scaled(float(numeral[1]), numeral[2]), 1) if numeral[2] in _UNITS else None
        if unit := _unit(words, start + 1):
            return _scaled(float(word), unit[0]), 1 + unit[1]
        return Amount("", word), 1  # As written: Python 3.10 is not Python 3.1.
    if version := _VERSION.fullmatch(word):
        return Amount("", version[1].removesuffix(".x")), 1
    number, size = _spelled(words, start)
    if size:
        if unit := _unit(words, start + size):
            return _scaled(number, unit[0]), size + unit[1]
        is_counted = word.isascii() or "".join(words[start + size : start + size + 1]) in _COUNTED
        return (Amount("", f"{number:g}"), size) if is_counted else None
    if word in _ONE:
        size = 2 if word == "half" and list(following) in (["a"], ["an"]) else 1
        if (unit := _unit(words, start + size)) and (len(unit[0]) > 2 or not unit[0].isascii()):
            return (_scaled(_ONE[word], unit[0]), size + unit[1]) if unit[0] != "次" else None
    return None


def in_english(amount: Amount) -> str:
    if amount.measure != "time":
        return amount.value
    for unit in ("years", "months", "weeks", "days", "hours", "minutes"):
        if float(amount.value) % _UNITS[unit][1] == 0:
            return f"{float(amount.value) / _UNITS[unit][1]:g} {unit}"
    return f"{amount.value} seconds"


def unit_in_english(words: Sequence[str], start: int) -> tuple[str, int]:
    """The unit of time that begins at `start`, and how many words it takes."""
    unit, size = _unit(words, start) or ("", 0)
    if not size or _UNITS[unit][0] != "time":
        return "", 0
    names = (name for name, scale in _UNITS.items() if scale == _UNITS[unit] and name.isascii())
    return max(names, key=len), size


def _scaled(number: float, unit: str) -> Amount:
    measure, scale = _UNITS[unit]
    value = number * scale
    if measure == "time" and value and value % (365 * _DAY) == 0:
        value = value / 365 * 360  # A year is 365 days, and twelve months of 30.
    return Amount(measure, f"{value:.15g}")


def _unit(words: Sequence[str], start: int) -> tuple[str, int] | None:
    for size in (3, 2, 1):
        unit = "".join(words[start : start + size])
        if unit in _UNITS and start + size <= len(words) and (size == 1 or not unit.isascii()):
            return unit, size
    return None


def _spelled(words: Sequence[str], start: int) -> tuple[float, int]:
    if (number := _NUMBERS.get(words[start])) is not None:
        ones = _NUMBERS.get("".join(words[start + 1 : start + 2]), 0)
        return (number + ones, 2) if number >= 20 and 0 < ones < 10 else (number, 1)
    total = digit = size = 0
    for char in words[start : start + 5]:
        if char in _DIGITS:
            digit = _DIGITS[char]
        elif char in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[char], 0
        else:
            break
        size += 1
    return total + digit, size


def _clock(words: Sequence[str], start: int) -> tuple[Amount, int] | None:
    if written := _CLOCK.fullmatch(words[start]):
        hour, minute, half, size = int(written[1]), written[2], written[3], 1
    else:
        number, size = _spelled(words, start)
        hour, minute, half = int(number), None, None
    following = "".join(words[start + size : start + size + 1])
    if size and following in ("am", "pm", "点"):
        half, size = following, size + 1
    if not (minute or half):
        return None
    if half == "点" and list(words[start + size : start + size + 1]) == ["半"]:
        minute, size = "30", size + 1
    if half == "pm" or "".join(words[max(start - 2, 0) : start]) in ("下午", "晚上"):
        hour = hour % 12 + 12
    return Amount("clock", f"{hour % 12 if half == 'am' else hour}:{minute or '00'}"), size
