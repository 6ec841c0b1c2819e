"""The marks that stand where something was: masks, tokens and brackets."""

from alaya.redaction.scanning import compiled
from alaya.vocabulary import Personal

# Where two kinds claim the same stretch of text, the earlier one names it.
FLOOR_KINDS = (
    "private_key",
    "jwt",
    "iban",
    "routing_number",
    "bank_account",
    "card",
    "cvv",
    "ssn",
    "sin",
    "minor_age",
    "credential",
)
PERSONAL_KINDS: tuple[Personal, ...] = (
    "email",
    "birth_date",
    "compensation",
    "address",
    "phone",
    "health",
)
TOKEN_DIGITS = 12

_PERSONAL = "|".join(PERSONAL_KINDS)
_AMOUNT = "[0-9]{1,3}[km]?"
BRACKET = rf"\[compensation:{_AMOUNT}(?:-{_AMOUNT}|\+)\]"
_TOKEN = rf"\[(?:{_PERSONAL}):[0-9a-f]{{{TOKEN_DIGITS}}}\]"
# Nothing is looked for inside a mark, so only what this package can write counts as one.
_ANY = rf"(\[masked:(?:{'|'.join(FLOOR_KINDS)}|{_PERSONAL})\]|{_TOKEN}|{BRACKET})"


def mask(kind: str) -> str:
    return f"[masked:{kind}]"


def split(text: str) -> list[str]:
    """The stretches between marks at the even places, and the marks at the odd ones."""
    return compiled(_ANY).split(text) if "[" in text and ":" in text else [text]


def kind_of(mark: str) -> str:
    head, _, tail = mark[1:-1].partition(":")
    return tail if head == "masked" else head
