"""The details that a masking may allow, mask, or replace with a token."""

from alaya import ids
from alaya.redaction import births, contacts, floor, health, marks, pay
from alaya.redaction.accounts import digits_of
from alaya.redaction.scanning import Scanner, Span, compiled, folded

_scan = Scanner(*contacts.RULES, *births.RULES, *pay.RULES, *health.RULES)
_NATIONAL_DIGITS = 10  # The end of a number is the same with and without its country's code.


def find(text: str) -> list[Span]:
    return [] if floor.is_inert(text) else _scan(folded(text))


def token(kind: str, value: str, key: bytes) -> str:
    digest = ids.derive(kind, _normalised(kind, folded(value)), key=key)
    return f"[{kind}:{digest[: marks.TOKEN_DIGITS]}]"


def mask(kind: str, value: str) -> str:
    amount = pay.amount_of(folded(value)) if kind == "compensation" else None
    return marks.mask(kind) if amount is None else pay.bracket(amount)


def _normalised(kind: str, value: str) -> str:
    value = value.casefold()
    if kind == "email":
        return value
    if kind == "phone":
        return digits_of(compiled("x|ext").split(value)[0])[-_NATIONAL_DIGITS:]
    if kind == "birth_date":
        return births.normalised(value)
    if kind == "compensation":
        return str(pay.amount_of(value))
    words = compiled(r"[a-z0-9]+|[^\x00-\x7f，、]").findall(value)
    return "".join(contacts.SHORT_FORMS.get(word, word) for word in words)
