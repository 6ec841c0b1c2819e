"""What is always masked, whatever a workspace or a person chooses."""

from alaya.redaction import (
    accounts,
    ages,
    commands,
    credentials,
    keys,
    labels,
    nearby,
    places,
    tables,
)
from alaya.redaction.scanning import Scanner, Span, folded

_scan = Scanner(
    *keys.RULES,
    *credentials.RULES,
    *commands.RULES,
    *nearby.RULES,
    *places.RULES,
    *accounts.RULES,
    *labels.RULES,
    *ages.RULES,
    *tables.RULES,
)


def find(text: str) -> list[Span]:
    if is_inert(text):
        return []
    text = folded(text)
    return _scan(text) + keys.provider_keys(text)


def is_inert(text: str) -> bool:
    """Most strings of a reply are names, ids and times, which can hold nothing of any kind."""
    length = len(text)
    if length < 24 and not text.strip("abcdefghijklmnopqrstuvwxyz_"):
        return not text.startswith(("sk_", "rk_"))
    if length in (32, 40, 64) and not text.strip("0123456789abcdef"):
        return True
    return length <= 32 and text[10:11] == "T" and not text.strip("0123456789-:.+TZ")
