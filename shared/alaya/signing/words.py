"""Digests of signed words, which confirm nothing once the words are forgotten.

Each has a salt of its own, kept in the text that holds those words. Erasing the text erases the
salt, and a word that was never stored never has its salt stored.
"""

import hashlib
import hmac
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from alaya.redaction import blanked, has_personal_marks


def _message(field: str, value: str) -> bytes:
    # A reason cannot pass for a statement. Other fields are stored under other names than they had.
    return f"{'reason' if field == 'reason' else 'words'}:{value.strip()}".encode()


def forms(value: str) -> set[str]:
    """A signer cannot know which personal details the server will mask, and so signs the words
    both with all of them and with none."""
    return {value, blanked(value)}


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


def _signable(stored: Any) -> set[tuple[str, str]]:
    return {(field, form) for field, value in strings(stored) for form in forms(value)}


def salts_for(stored: Any, seed: str, digests: Collection[str]) -> dict[str, str]:
    """What a text must keep, to check its signed words later: each salt, with its digest."""
    salted = ((salt(seed, *one), *one) for one in _signable(stored))
    return {one[0]: found for one in salted if (found := digest(*one)) in digests}


def salts_kept(masked: Any, earlier: Mapping[str, str]) -> dict[str, str]:
    """Once a text is masked further. The others could confirm a guess at what was masked."""
    said = _signable(masked) if earlier else ()
    return {
        salt: signed
        for salt, signed in earlier.items()
        if any(digest(salt, *one) == signed for one in said)
    }


def is_exact(field: str, value: str, salts: Iterable[str], digests: Collection[str]) -> bool:
    return any(digest(one, field, value) in digests for one in salts)


def is_signed(field: str, value: str, salts: Collection[str], digests: Collection[str]) -> bool:
    """As it stands; or if the server has masked personal details, apart from all of those."""
    said = forms(value) if has_personal_marks(value) else {value}
    return any(is_exact(field, form, salts, digests) for form in said)
