"""Telling our prose from the user's: a fenced block in their file, or a stamp on one of ours."""

import re
from hashlib import sha256

BEGIN = "<!-- alaya:begin. `alaya attach` rewrites this block, and `alaya detach` removes it. -->"
END = "<!-- alaya:end -->"
_FENCES = re.compile(r"^<!-- alaya:(begin|end)\b.*-->[ \t]*\r?(?:\n|\Z)", re.M)
_STAMP = re.compile(r"(?s)(.*\n)[^\n]*Written by `alaya attach` \((\w{8})\)[^\n]*\s*")


def has_block(text: str) -> bool:
    return _block(text) is not None


def add_block(text: str, body: str) -> str:
    block = f"{BEGIN}\n{body}{END}\n"
    if span := _block(text):
        return text[: span[0]] + block + text[span[1] :]
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + block


def remove_block(text: str) -> str:
    if not (span := _block(text)):
        return text
    before, after = text[: span[0]], text[span[1] :]
    if not after or after[0] in "\r\n":  # Otherwise the blank line parts two paragraphs.
        before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
    return before + after


def _block(text: str) -> tuple[int, int] | None:
    fences = list(_FENCES.finditer(text))
    if fences and [fence[1] for fence in fences] != ["begin", "end"]:
        raise ValueError("its alaya:begin and alaya:end lines are not one pair")
    return (fences[0].start(), fences[1].end()) if fences else None


def stamped(text: str, comment: str) -> str:
    """The stamp holds a digest, so that any home can tell whether the file was edited since."""
    return text + comment % f"Written by `alaya attach` ({_digest(text)})." + "\n"


def is_untouched(text: str) -> bool:
    match = _STAMP.fullmatch(text)
    return bool(match and match[2] == _digest(match[1]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]
