"""Digests of signed words, which confirm nothing once the words are forgotten.

Each has a salt of its own, kept in the text that holds those words. Erasing the text erases the
salt, and a word that was never stored never has its salt stored.
"""

import hashlib
import hmac
from collections.abc import Collection, Iterable, Iterator
from typing import Any


def _message(field: str, value: str) -> bytes:
    # A reason cannot pass for a statement. Other fields are stored under other names than they had.
    return f"{'reason' if field == 'reason' else 'words'}:{value.strip()}".encode()


def salt(seed: str, field: str, value: str) -> str:
    return hmac.digest(seed.encode(), _message(field, value), "sha256")[:16].hex()


def digest(salt: str, field: str, value: str) -> str:
    return hashlib.sha256(f"{salt}:".encode() + _message(field, value)).hexdigest()


def strings(value: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a JSON value, with the key that it is under."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, field)


def salts_for(stored: Any, seed: str, digests: Collection[str]) -> list[str]:
    """What a text must keep, for its signed words to be checked later."""
    salted = ((salt(seed, *one), *one) for one in strings(stored))
    return sorted({one[0] for one in salted if digest(*one) in digests})


def is_signed(field: str, value: str, salts: Iterable[str], digests: Collection[str]) -> bool:
    return any(digest(one, field, value) in digests for one in salts)
