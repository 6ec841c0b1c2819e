"""Values whose name says what they are: under a key in JSON, or in a column of a table."""

from functools import lru_cache

from alaya.redaction import accounts
from alaya.redaction.scanning import compiled
from alaya.redaction.values import is_secret, strength_of, words_of

_NUMBER = "(?: (?:number|num|no|nr))?"
# Each kind's name, as `words_of` writes it, and the shape of its value.
_FIELDS = {
    "ssn": (rf"(?:ssn|social security|itin){_NUMBER}|社会安全号码?", r"\d{3}[ -]?\d\d[ -]?\d{4}"),
    "sin": (rf"(?:sin|social insurance){_NUMBER}|社会保险号码?", r"\d{3}[ -]?\d{3}[ -]?\d{3}"),
    "cvv": (r"(?:cv[vcn]|csc)(?: 2| code)?|(?:security|card) code|安全码", r"\d{3,4}"),
    "card": (rf"(?:card|cc|pan){_NUMBER}|卡号", r"[\d -]{13,23}"),
    "routing_number": (rf"(?:routing|aba|rtn){_NUMBER}", r"\d{9}"),
    "bank_account": (
        rf"(?:bank account|acct){_NUMBER}|(?<!aws )account "
        r"(?:number|num|no)|sort code|bsb|银行账号",
        r"\d[\d -]{4,22}\d",
    ),
    "minor_age": (r"(?:child|kid|son|daughter|student|minor)(?:s|ren| s)? ages?", r"1[0-7]|\d"),
    "phone": (
        rf"(?:phone|telephone|tel|mobile|cell|fax|whatsapp){_NUMBER}|电话|手机号?码?",
        r"\+?[\d(][\d ().-]{5,18}\d",
    ),
    "address": (
        r"(?:street|(?:home|street|postal|mailing|shipping|billing) address|address line)"
        r"(?: 1)?|住址",
        r"(?=.*\d)(?=.*[^\W\d]{2} |.*[路街号]).{6,160}",
    ),
    "birth_date": (
        r"dob|birth ?(?:date|day)|date of birth|born(?: on)?|生日|出生日期",
        r"(?=.*\d\d)[\w ,./:年月日-]{4,30}",
    ),
    "compensation": (
        r"(?:salary|wage|compensation|(?:base|annual|gross|net) pay|(?:hourly|pay) rate"
        r"|annual income)(?: (?:usd|eur|gbp|cad|cny|amount))?|[年月]薪|工资|薪资",
        r"\D{0,4}[1-9][\d,. ]{1,14}.{0,12}",
    ),
    "health": (
        r"(?:medical|health) (?:conditions?|history)|medications?|patient diagnosis|allergies|病史",
        r"(?!(?i:none|n/a|unknown|string|str)$).{3,200}",
    ),
}
_CHECKS = {
    "card": accounts.is_card,
    "sin": accounts.passes_luhn,
    "routing_number": accounts.is_routing_number,
}
# Most names hold none of these, and then no pattern is compiled for them.
_SECRET_CLUES = (
    "pass",
    "pw",
    "secret",
    "token",
    "cred",
    "key",
    "auth",
    "psk",
    "salt",
    "pin",
    "pat",
)
_CLUES = (
    "ssn|social|itin|sin|cv|csc|code|card|cc|pan|routing|aba|rtn|bsb|acc|age|phone|tel|mobile"
    "|cell|fax|whatsapp|street|address|dob|birth|born|salary|wage|compensation|pay|rate|income"
    "|medic|health|diagnosis|allergies"
)
_LONGEST_NAME = 64


def kinds_named(name: str) -> tuple[str, ...]:
    return _kinds_named(name[-_LONGEST_NAME:])


@lru_cache(maxsize=2048)
def _kinds_named(name: str) -> tuple[str, ...]:
    lowered, kinds = name.lower(), []
    if not name.isascii() or any(clue in lowered for clue in _CLUES.split("|")):
        words = words_of(name)
        kinds += [
            kind
            for kind, (cue, _) in _FIELDS.items()
            if compiled(rf"(?<![a-z])(?:{cue})$").search(words)
        ]
    if (not name.isascii() or any(clue in lowered for clue in _SECRET_CLUES)) and strength_of(name):
        kinds.append("credential")
    return tuple(kinds)


def kind_of(name: str, value: str) -> str | None:
    """The kind that a value is as a whole, by its name."""
    name = name[-_LONGEST_NAME:]
    for kind in kinds_named(name):
        if kind == "credential":
            strength = strength_of(name)
            if strength and is_secret(strength, value[:256], "quoted"):
                return kind
        elif compiled(_FIELDS[kind][1]).fullmatch(value) and _CHECKS.get(kind, bool)(value):
            return kind
    return None
