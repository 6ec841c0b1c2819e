"""Telling our prose from the user's: a fenced block in their file, or a stamp on one of ours."""

import re
from hashlib import sha256
from typing import NamedTuple

BEGIN = "<!-- alaya:begin. `alaya attach` rewrites this block, and `alaya detach` removes it. -->"
END = "<!-- alaya:end -->"
_STAMP = re.compile(r"(?s)(.*\n)[^\n]*Written by `alaya attach` \((\w{8})\)[^\n]*\s*")


class Fence(NamedTuple):
    name: str
    begin: str
    end: str


ADVICE = Fence("alaya", BEGIN, END)
RULES = Fence(
    "alaya-rules",
    "<!-- alaya-rules:begin. `alaya rules export` rewrites this block. Edit .alaya/rules. -->",
    "<!-- alaya-rules:end -->",
)


def has_block(text: str) -> bool:
    return span_of(text) is not None


def add_block(text: str, body: str, fence: Fence = ADVICE) -> str:
    block = f"{fence.begin}\n{body}{fence.end}\n"
    if span := span_of(text, fence):
        return text[: span[0]] + block + text[span[1] :]
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + block


def remove_block(text: str, fence: Fence = ADVICE) -> str:
    if not (span := span_of(text, fence)):
        return text
    before, after = text[: span[0]], text[span[1] :]
    if not after or after[0] in "\r\n":  # Otherwise the blank line parts two paragraphs.
        before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
    return before + after


def span_of(text: str, fence: Fence = ADVICE) -> tuple[int, int] | None:
    line = rf"^<!-- {fence.name}:(begin|end)\b.*-->[ \t]*\r?(?:\n|\Z)"
    fences = list(re.finditer(line, text, re.M))
    if fences and [one[1] for one in fences] != ["begin", "end"]:
        raise ValueError(f"its {fence.name}:begin and {fence.name}:end lines are not one pair")
    return (fences[0].start(), fences[1].end()) if fences else None


def stamped(text: str, comment: str) -> str:
    """The stamp holds a digest, so that any home can tell whether the file was edited since."""
    return text + comment % f"Written by `alaya attach` ({_digest(text)})." + "\n"


def is_untouched(text: str) -> bool:
    match = _STAMP.fullmatch(text)
    return bool(match and match[2] == _digest(match[1]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]
