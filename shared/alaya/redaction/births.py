"""Dates of birth. A date is one only by what is said of it."""

from alaya.redaction.scanning import Rule, compiled, groups

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DATE = (
    rf"(?:{_YEAR}[/.-][01]?\d[/.-][0-3]?\d|[0-3]?\d[/.-][0-3]?\d[/.-](?:{_YEAR}|\d\d)"
    rf"|{_YEAR}[01]\d[0-3]\d|{_MONTH}\.? (?:the )?{_DAY}(?:,? {_YEAR})?"
    rf"|{_DAY}[ -](?:of )?{_MONTH}(?:,?[ -]{_YEAR})?|{_MONTH},? {_YEAR}|[0-3]?\d/[0-3]?\d)(?!\d)"
    rf"|(?:{_YEAR} ?年 ?)?[01]?\d ?月 ?[0-3]?\d ?[日号]|{_YEAR} ?年 ?[01]?\d ?月"
)


def normalised(date: str) -> str:
    """Year, month and day. Where the order cannot be told, the month is taken to come first."""
    date = compiled(r"^(\d{4})(\d\d)(\d\d)$").sub(r"\1-\2-\3", date.lower())
    numbers = [int(number) for number in compiled(r"\d{1,4}").findall(date)]
    years = [number for number in numbers if number > 31]
    rest = [number for number in numbers if number <= 31]
    months = [place + 1 for place, month in enumerate(_MONTHS) if month in date]
    if not months and len(rest) > 1 and rest[0] > 12:
        rest[:2] = rest[1], rest[0]
    return "-".join(map(str, years + months + rest))


RULES = (
    Rule(
        "dob|d.o.b|birth|born|bday|生日|出生|生于",
        r"(?i)(?:(?:(?<![a-z])(?:dob|d\.o\.b\.?|bday)|birth[ _-]?(?:date|day)|(?<=of[ _-])birth"
        r"|(?<=of)birth|\bborn(?: in [a-z]{2,20}(?= on))?)"
        r"(?: is| was|'s| falls)?(?: on| in)?(?: the)?"
        r"|(?:生日|出生(?:日期|年月日?)?|生于)[是为于在]?)"
        rf"[ \"':=>,(*|\\]{{0,6}}({_DATE})",
        groups("birth_date"),
        needs="0",
    ),
    Rule(
        "出生",
        rf"(?<!\d)({_YEAR} ?年 ?[01]?\d ?月(?: ?[0-3]?\d ?[日号])?)出生",
        groups("birth_date"),
        needs="0000",
        anywhere=True,
    ),
)
