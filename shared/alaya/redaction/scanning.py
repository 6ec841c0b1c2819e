"""How rules are run over a text, so that one without their clues costs almost nothing.

The time taken stays linear as long as each rule keeps to this: a match that may be turned down
reads a bounded stretch of text. Only an accepted one may run on, since the scan resumes after it.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

Match = re.Match[str]
Span = tuple[int, int, str]  # Start, end and kind.
Judge = Callable[[Match], Iterable[Span]]

_SKETCH = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789", b"abcdefghijklmnopqrstuvwxyz000000000"
)
# The Chinese comma, semicolon and brackets stay: unlike their twins, they are never in a secret.
_TWINS = dict(
    zip(
        "：＝＠－．＋＿／‘’“”「」\xa0\u2009\u202f\u3000\u2010\u2011\u2012\u2013",
        ':=@-.+_/\'\'""""    ----',
        strict=True,
    )
)
_WIDE = f"[０-９Ａ-Ｚａ-ｚ{''.join(_TWINS)}]"
_WIDE_OFFSET = ord("Ａ") - ord("A")


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Hooks start afresh on every call, so nothing is compiled until it is needed.

    Only ASCII makes words, so that there is a word boundary between Chinese and a secret.
    """
    return re.compile(pattern, re.ASCII)


def folded(text: str) -> str:
    """The text with full-width and typographic characters made plain, each in its own place."""
    if text.isascii():
        return text
    return compiled(_WIDE).sub(
        lambda wide: _TWINS.get(wide[0]) or chr(ord(wide[0]) - _WIDE_OFFSET), text
    )


def before(match: Match, reach: int) -> str:
    return match.string[max(0, match.start() - reach) : match.start()]


def groups(kind: str, confirms: Callable[[Match], object] | None = None) -> Judge:
    """The usual judge: whatever the pattern's groups caught is of this kind."""

    def judge(match: Match) -> list[Span]:
        if confirms and not confirms(match):
            return []
        return [(start, end, kind) for start, end in match.regs[1:] if start < end]

    return judge


class Rule(NamedTuple):
    # Split at `|`. They are looked for in a sketch of the text: lower case, with every digit 0.
    clues: str
    pattern: str
    judge: Judge
    needs: str = ""  # Rules that need the same thing in the sketch are all skipped by one look.
    anywhere: bool = False  # Else a match starts where a clue does, which is much faster.


class Scanner:
    def __init__(self, *rules: Rule) -> None:
        self._rules = rules
        # By what is needed, then by clue: several rules often share one look.
        self._plain: dict[str, dict[str, list[int]]] = {}
        self._chinese: dict[str, list[int]] = {}
        for number, rule in enumerate(rules):
            for clue in rule.clues.split("|"):
                among = self._plain.setdefault(rule.needs, {}) if clue.isascii() else self._chinese
                among.setdefault(clue, []).append(number)

    def __call__(self, text: str) -> list[Span]:
        """What the rules find in a folded text. The spans may overlap, and are in no order."""
        sketch = text.encode("ascii", "replace").translate(_SKETCH).decode()
        seen: dict[int, list[str]] = {}
        for needs, clues in self._plain.items():
            if needs in sketch:
                for clue in clues:
                    if clue in sketch:
                        for number in clues[clue]:
                            seen.setdefault(number, []).append(clue)
        if not text.isascii():
            for clue in filter(text.__contains__, self._chinese):
                for number in self._chinese[clue]:
                    if self._rules[number].needs in sketch:
                        seen.setdefault(number, []).append(clue)
        spans: list[Span] = []
        for number in seen:
            spans += _run(self._rules[number], text, sketch, seen[number])
        return spans


def _run(rule: Rule, text: str, sketch: str, clues: list[str]) -> list[Span]:
    pattern = compiled(rule.pattern)
    if rule.anywhere:
        return [span for match in pattern.finditer(text) for span in rule.judge(match)]
    starts = []
    for clue in clues:
        find, at = (sketch if clue.isascii() else text).find, -len(clue)
        while (at := find(clue, at + len(clue))) >= 0:
            starts.append(at)
    spans: list[Span] = []
    done = 0
    for at in sorted(starts):
        if at >= done and (found := pattern.match(text, at)):
            for span in rule.judge(found):
                spans.append(span)
                done = max(done, span[1])
    return spans
