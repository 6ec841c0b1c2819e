"""The blocks that Alaya writes in a person's own file."""

import re
from typing import NamedTuple

BEGIN = "<!-- alaya:begin. `alaya attach` rewrites this block, and `alaya detach` removes it. -->"
END = "<!-- alaya:end -->"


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
