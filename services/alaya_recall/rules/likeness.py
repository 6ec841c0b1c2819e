"""Whether two statements say the same, or speak of one thing and differ.

A cosine cannot tell these apart, so it only confirms what the words allow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from alaya_recall.rules import lexicon, terms

# `differs`: another number, a negation, or a reversal. `parallel`: one word in place of another,
# which may be a correction ("use black", "use ruff") or a second fact.
Likeness = Literal["same", "differs", "parallel"]

# Cosines in the default model. Below them, pairs that are merely compatible begin to appear.
_SAME_WITH_MORE_WORDS = 0.85
_SAME_IN_OTHER_WORDS = 0.92
_IDLE = frozenset(map(terms.stem, lexicon.CHANGES | lexicon.PIVOTS | {"always", "must", "use"}))


@dataclass(frozen=True, slots=True)
class Statement:
    terms: Sequence[str]  # In order, but for its numbers and idle words.
    subject: frozenset[str]
    numbers: Sequence[str]
    values: frozenset[str]
    negated: bool

    @classmethod
    def of(cls, said: Sequence[str], values: Sequence[str], negated: bool) -> "Statement":
        telling = [term for term in said if not term[0].isdigit() and term not in _IDLE]
        numbers = [term for term in values if term[0].isdigit()]
        return cls(telling, frozenset(telling), numbers, frozenset(values), negated)


def between(first: Statement, second: Statement, cosine: float) -> Likeness | None:
    shared = first.subject & second.subject
    fewer, more = sorted((len(first.subject), len(second.subject)))
    if not shared or (2 * len(shared) < more and cosine < _SAME_IN_OTHER_WORDS):
        return None
    nested = len(shared) == fewer
    pivots = (first.values ^ second.values) & lexicon.PIVOTS
    if first.negated != second.negated or first.numbers != second.numbers:
        stated = first.negated != second.negated or (first.numbers and second.numbers)
        return "differs" if nested and stated and not pivots else None
    if len(shared) == more:
        return (
            "differs"
            if _is_swap(first.terms, second.terms) or len(pivots) > 1
            else (None if pivots else "same")
        )
    if not nested and (place := _replaced_at(first.terms, second.terms)) is not None:
        return "parallel" if place else None  # Another first word is another subject.
    named = (first.values ^ second.values) - shared
    needed = _SAME_WITH_MORE_WORDS if nested else _SAME_IN_OTHER_WORDS
    return "same" if cosine >= needed and not named else None


def _is_swap(first: Sequence[str], second: Sequence[str]) -> bool:
    """ "Kafka over SQS" and "SQS over Kafka"."""
    return len(first) == len(second) > 2 and sum(map(str.__ne__, first, second)) == 2


def _replaced_at(first: Sequence[str], second: Sequence[str]) -> int | None:
    """Where they differ, if that is in one place of at most two terms."""
    start = next(n for n, pair in enumerate(zip(first, second, strict=False)) if len(set(pair)) > 1)
    rest = [list(first[start:]), list(second[start:])]
    while all(rest) and rest[0][-1] == rest[1][-1]:
        rest = [rest[0][:-1], rest[1][:-1]]
    return start if max(map(len, rest)) <= 2 else None
