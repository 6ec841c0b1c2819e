"""Reading a query: what to search for, and what kind of answer it wants."""

import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from alaya_recall.rules import dates, gist, lexicon, terms

# How much a term counts beside an ordinary word.
_PART = 0.5  # Of an identifier, which is also there whole; and a pair of joined characters.
_PARTICLE = 0.2
_DATED = 0.3  # The period is matched to times, and only now and then is it in the text.
_PARTICLES = re.compile("[的了吗呢吧么是个这那我你一]")
_READ = 4000  # Words. Of a longer prompt, the start and the end: the middle is what was pasted.
_CUED = 400  # Characters, at each end.

_WANTS = {
    gist.TIME: r"^\W*when\b|\bhow long\b|\bwh(at|ich) (year|month|week|day|date|time)\b|什么时候",
    gist.NUMBER: r"\bhow (many|much|long|often|old)\b|多少|几",
    gist.NAME: r"\b(who|where|which|names?|called)\b|谁|哪",
    gist.PAST: r"\b(did|has|have|had|was|were|happened)\b|了|过",
}
_DID = rf"(\w+ed|{'|'.join(lexicon.PAST)})"
_ASKER = re.compile(r"\b(i|my)\b|我")
_ADDRESSES = re.compile(
    rf"\b((did|had|have) you|you('d|'ve| had| have)? (\w+ )?{_DID}|your|the assistant)\b"
    r"|\bremind me\b|你"
)
_STRUCTURAL = re.compile(
    r"\b(why|because|depend|suppor|contradict|conflict|relat|link|deriv|follow|based on|affect"
    r"|impact|break|replac|supersed|exception)|为什么|依赖|相关"
)
_BROAD = re.compile(r"\b(summar|overview|overall|in general|everything|anything about)|总结|概述")
_UNFINISHED = re.compile(
    r"\b(goals?|to-?dos?|pending|unfinished|outstanding|remain\w*|working on|left to|do next"
    r"|what('s| is) (next|left|open))\b|目标|待办"
)


class Term(NamedTuple):
    word: str  # As it was typed.
    emphasis: float = 1.0
    is_identifier: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    terms: dict[str, Term]
    sequence: tuple[str, ...]
    period: dates.Period | None
    wants: int  # The traits that an answer would have.
    is_about_asker: bool
    addresses_assistant: bool
    asks_for_goals: bool
    is_structural: bool
    is_broad: bool


def read(query: str, today: date | None) -> Question:
    """With no `today`, dates are only words."""
    lower = (query if len(query) < 2 * _CUED else f"{query[:_CUED]} {query[-_CUED:]}").lower()
    wants = sum(trait for trait, cue in _WANTS.items() if re.search(cue, lower))
    period = dates.named(lower, today) if today else None
    if today and not period and wants & gist.PAST:  # "Can I deploy today?" names no period.
        period = dates.relative(lower, today)
    typed = terms.words(query if len(query) < 16 * _READ else _ends(query, 8 * _READ))
    if len(typed) > _READ:
        del typed[_READ // 2 : -_READ // 2]
    read_words = {word: terms.read(word) for word in dict.fromkeys(typed)}
    dated = (
        {stem for one in period.words.split() for stem in terms.read(one).stems} if period else ()
    )
    found: dict[str, Term] = {}
    for word, (_, stems, identifiers) in read_words.items():
        shown = word.strip(".,;:!?\"'()[]{}`")
        for stem in stems:
            emphasis = _DATED if stem in dated else _emphasis(stem, is_part=bool(identifiers))
            if stem not in found or found[stem].emphasis < emphasis:
                found[stem] = Term(shown, emphasis)
        found |= {one: Term(shown, _PART if n else 1, True) for n, one in enumerate(identifiers)}
    if not found:
        found = {one: Term(one) for word in read_words.values() for one in word.plain}
    return Question(
        terms=found,
        sequence=tuple(stem for word in typed for stem in read_words[word].stems),
        period=period,
        wants=wants,
        is_about_asker=bool(_ASKER.search(lower)),
        addresses_assistant=bool(_ADDRESSES.search(lower)),
        asks_for_goals=bool(_UNFINISHED.search(lower)),
        is_structural=bool(_STRUCTURAL.search(lower)),
        is_broad=bool(_BROAD.search(lower)),
    )


def _ends(text: str, length: int) -> str:
    return f"{text[:length]} {text[-length:]}"


def _emphasis(stem: str, *, is_part: bool) -> float:
    if terms.JOINED.match(stem):
        return _PARTICLE if _PARTICLES.search(stem) else _PART
    return _PART if is_part else 1
