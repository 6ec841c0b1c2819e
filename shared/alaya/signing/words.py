"""Digests of signed words, which confirm nothing once the words are forgotten.

Each has a salt of its own, kept in the text that holds those words. Erasing the text erases the
salt, and a word that was never stored never has its salt stored.
"""

import hashlib
import hmac
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from alaya.redaction import blanked, has_personal_marks


def _message(field: str, value: str) -> bytes:
    # A reason cannot pass for a statement. Other fields are stored under other names than they had.
    return f"{'reason' if field == 'reason' else 'words'}:{value.strip()}".encode()


def forms(value: str) -> set[str]:
    """A signer cannot know which personal details the server will mask, and so signs the words
    both with all of them and with none."""
    return {value, blanked(value)}


def _as_stored(value: str) -> set[str]:
    return forms(value) if has_personal_marks(value) else {value}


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
    said = ((field, form) for field, value in strings(stored) for form in _as_stored(value))
    salted = ((salt(seed, *one), *one) for one in said)
    return sorted({one[0] for one in salted if digest(*one) in digests})


def is_signed(field: str, value: str, salts: Iterable[str], digests: Collection[str]) -> bool:
    said = _as_stored(value)
    return any(digest(one, field, form) in digests for one in salts for form in said)
