"""Telling our prose from the user's: a fenced block in their file, or a stamp on one of ours."""

import re
from hashlib import sha256

from alaya.documents.fences import ADVICE as ADVICE
from alaya.documents.fences import BEGIN as BEGIN
from alaya.documents.fences import END as END
from alaya.documents.fences import RULES as RULES
from alaya.documents.fences import Fence as Fence
from alaya.documents.fences import remove_block as remove_block
from alaya.documents.fences import span_of as span_of

_STAMP = re.compile(r"(?s)(.*\n)[^\n]*Written by `alaya attach` \((\w{8})\)[^\n]*\s*")


def has_block(text: str) -> bool:
    return span_of(text) is not None


def add_block(text: str, body: str, fence: Fence = ADVICE) -> str:
    block = f"{fence.begin}\n{body}{fence.end}\n"
    if span := span_of(text, fence):
        return text[: span[0]] + block + text[span[1] :]
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + block


def stamped(text: str, comment: str) -> str:
    """The stamp holds a digest, so that any home can tell whether the file was edited since."""
    return text + comment % f"Written by `alaya attach` ({_digest(text)})." + "\n"


def is_untouched(text: str) -> bool:
    match = _STAMP.fullmatch(text)
    return bool(match and match[2] == _digest(match[1]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]
