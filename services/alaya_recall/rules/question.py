"""Reading a query: what to search for, and what kind of answer it wants."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from alaya_recall.rules import dates, gist, lexicon, prompts, terms

# How much a term counts beside an ordinary word.
_PART = 0.5  # Of an identifier, which is also there whole; and a pair of joined characters.
_PARTICLE = 0.2
_DATED = 0.3
_PASTED = 0.1
_PARTICLES = re.compile("[的了吗呢吧么是个这那我你一]")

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
    r"\b(goals?|to-?dos?|pending|unfinished|outstanding|remain\w*|working on)\b"
    r"|\bwhat(?=.*\b(left|next|open)\b)|(我们|还有|什么|哪些|的)*(目标|待办|没做|未完成)(是什么)?"
)
_NO_TOPIC = frozenset(
    map(terms.stem, lexicon.VAGUE | {"current", "left", "list", "open", "show", "task", "team"})
)


class Term(NamedTuple):
    word: str  # As it was typed.
    emphasis: float = 1.0
    is_identifier: bool = False
    is_pasted: bool = False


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
    ask = prompts.ask(query)
    lower = ask.lower()
    wants = sum(trait for trait, cue in _WANTS.items() if re.search(cue, lower))
    period, is_relative = dates.named(lower, today) if today else None, False
    if today and not period and wants & gist.PAST:  # "Can I deploy today?" names no period.
        period, is_relative = dates.relative(lower, today), True
    typed = terms.words(ask.removeprefix("Will "))
    found = _terms(typed)
    for stem in _terms(terms.words(period.words)) if period else ():
        # A date is now and then in the text too. "Last week" there would be another week.
        if (term := found.pop(stem, None)) and not is_relative:
            found[stem] = term._replace(emphasis=_DATED)
    if not found and not period:
        found = {one: Term(one) for word in typed for one in terms.read(word).plain}
    for stem, term in _terms(terms.words(prompts.ends(query)) if ask != query else ()).items():
        emphasis = term.emphasis * (_PART if term.is_identifier else _PASTED)
        found.setdefault(stem, term._replace(emphasis=emphasis, is_pasted=True))
    return Question(
        terms=found,
        sequence=tuple(stem for word in typed for stem in terms.read(word).stems),
        period=period,
        wants=wants,
        is_about_asker=bool(_ASKER.search(lower)),
        addresses_assistant=bool(_ADDRESSES.search(lower)),
        asks_for_goals=_asks_for_goals(lower),
        is_structural=bool(_STRUCTURAL.search(lower)),
        is_broad=bool(_BROAD.search(lower)),
    )


def _asks_for_goals(lower: str) -> bool:
    """ "What is pending?" does, and "list the pending migrations" is about migrations."""
    rest, cues = _UNFINISHED.subn(" ", lower)
    return cues > 0 and _NO_TOPIC.issuperset(_terms(terms.words(rest)))


def _terms(words: Iterable[str]) -> dict[str, Term]:
    found: dict[str, Term] = {}
    for word in dict.fromkeys(words):
        _, stems, identifiers = terms.read(word)
        shown = word.strip(".,;:!?\"'()[]{}`")
        for stem in stems:
            emphasis = _emphasis(stem, is_part=bool(identifiers))
            if stem not in found or found[stem].emphasis < emphasis:
                found[stem] = Term(shown, emphasis)
        for place, whole in enumerate(identifiers):
            found[whole] = Term(shown, _PART if place else 1, is_identifier=True)
    return found


def _emphasis(stem: str, *, is_part: bool) -> float:
    if terms.JOINED.match(stem):
        return _PARTICLE if _PARTICLES.search(stem) else _PART
    return _PART if is_part else 1
