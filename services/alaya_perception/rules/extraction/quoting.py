"""Sets aside what is not the speaker's own prose: pasted blocks, quotations and code."""

import re
from dataclasses import dataclass

from alaya_perception.rules.extraction.patterns import lazy

# Past this a turn is a paste, and the speaker's own words are at its two ends.
_END_CHARS = 3000

# Each kind of inline matter stands in the prose as one character from its own private range.
CODE, TERM, SPEECH = "\ue000-\ue7ff", "\ue800-\uefff", "\uf000-\uf7ff"
_FIRST = {"code": 0xE000, "term": 0xE800, "speech": 0xF000}
_RANGE = 0x800

_FENCE = lazy(r"\s*(?:```|~~~)")
_PASTED = lazy(
    r"""(?:\ {4}|\t)(?!\s*(?:[-*]|\d+\.)\ )                  # Indented code.
    | \s*(?: [>|$#{}<@] | // | /\* | \+\+\+ | ---            # Quotation, table, shell, comment.
        | \[?\d{2,4}[-:/]\d\d[-:/]\d\d | \[\w+\]             # A log's time or level.
        | (?i:todo)(?:\ for\ me)?: | warning:\ [a-z]+\ [`'‘]
        | (?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|TODO|FIXME|Traceback|E\ \ )\b
        | (?:error|fatal|panic|remote|npm\ ERR|[\w.:]{1,80}(?:Error|Exception)|\w+Warning)[:\[!]
        | \w+(?:::\w+)+:\ | [\w/.-]+:\d+:
        | File\ " | at\ \S+\( | (?:def|class|const|let|var|fn|func)\ \w+\ ?[(=:]
    )""",
    re.VERBOSE,
)
_INLINE = lazy(
    r"""`[^`\n]{1,300}` | "[^"\n]{1,600}" | “[^“”]{1,600}” | 「[^「」]{1,600}」 | ‘[^‘’\n]{1,300}’
    | 《[^《》]{1,100}》
    | '(?<![A-Za-z0-9]')(?:[^'\n]|(?<=[a-z])'(?=[a-z])){1,300}'(?![A-Za-z])
    | [\ue000-\uf7ff]""",
    re.VERBOSE,
)
_HELD = lazy("[\ue000-\uf7ff]")
_HAN = lazy("[\u4e00-\u9fff]")


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    held: dict[str, str]

    def restore(self, part: str) -> str:
        return _HELD.sub(lambda mark: self.held.get(mark[0], ""), part)


def own_lines(text: str) -> str:
    """The turn without its code blocks, logs and block quotations."""
    kept, fenced = [], False
    for line in filter(None, text.splitlines()):
        if _FENCE.match(line) or line.count("```") == 1:
            if not fenced:
                kept.append(re.split("```|~~~", line, maxsplit=1)[0])
            fenced ^= line.count("```") != 2
        elif not fenced:
            kept.append("" if _PASTED.match(line) or line.endswith(("{", ");")) else line)
    own = "\n".join(kept)
    if len(own) <= 2 * _END_CHARS:
        return own
    # A sentence that is cut in two could lose its negation, so the broken ones go.
    head = re.split(r"[\n。]| \.", own[:_END_CHARS][::-1], maxsplit=1)[1:]
    tail = re.split(r"[\n。]|\. ", own[-_END_CHARS:], maxsplit=1)[1:]
    return "".join(head)[::-1] + "\n\n" + "".join(tail)


def prose(text: str) -> Prose:
    """Words inside quotation marks are mentioned, not asserted, so no cue may see them."""
    held: dict[str, str] = {}

    def hold(match: re.Match[str]) -> str:
        mark = chr(_FIRST[_kind(match[0])] + len(held) % _RANGE)
        held[mark] = match[0]
        return mark

    return Prose(_INLINE.sub(hold, text), held)


def _kind(quoted: str) -> str:
    if quoted[0] == "`":
        return "code"
    is_long = quoted.count(" ") > 3 or len(_HAN.findall(quoted)) > 7
    return "speech" if is_long else "term"
