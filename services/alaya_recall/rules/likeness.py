"""Whether two statements say the same, or speak of one thing and differ.

A cosine cannot tell these apart, so it only confirms what the words allow. In doubt they are
unrelated: a repeat costs a slot, and a wrong fold would hide a fact.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from alaya_recall.rules import lexicon, terms

# `differs`: another number, a negation, a reversal, or an announced change. `parallel`: one word in
# place of another, which may be a correction ("use black", "use ruff") or a second fact.
Likeness = Literal["same", "differs", "parallel"]

# Cosines in the default model. Below them, pairs that are merely compatible begin to appear.
_SAME_WITH_MORE_WORDS = 0.85
_SAME_IN_OTHER_WORDS = 0.82
_REPLACED = 2  # Terms.
_ANNOUNCING = frozenset(map(terms.stem, lexicon.ANNOUNCING))
_IDLE = _ANNOUNCING | frozenset(map(terms.stem, lexicon.IDLE | lexicon.PIVOTS))
_USE = terms.stem("use")


@dataclass(frozen=True, slots=True)
class Statement:
    terms: Sequence[str]  # In order, but for its numbers and idle words.
    subject: frozenset[str]
    numbers: Sequence[str]
    values: frozenset[str]
    negated: bool
    announces_change: bool

    @classmethod
    def of(cls, said: Sequence[str], values: Sequence[str], negated: bool) -> "Statement":
        telling = [term for term in said if not term[0].isdigit() and term not in _IDLE]
        numbers = [term for term in values if term[0].isdigit()]
        subject, announces = frozenset(telling) - {_USE}, not _ANNOUNCING.isdisjoint(said)
        return cls(telling, subject, numbers, frozenset(values), negated, announces)


def between(first: Statement, second: Statement, cosine: float) -> Likeness | None:
    shared = first.subject & second.subject
    fewer, more = sorted((len(first.subject), len(second.subject)))
    if not shared or (2 * len(shared) < fewer and cosine < _SAME_IN_OTHER_WORDS):
        return None
    is_nested, is_equal = len(shared) == fewer and more <= 3 * fewer, len(shared) == more
    opens_alike = first.terms[0] == second.terms[0]
    pivots = (first.values ^ second.values) & lexicon.PIVOTS
    agree = first.negated == second.negated and first.numbers == second.numbers
    if first.announces_change != second.announces_change and not (agree and is_equal):
        return "differs" if is_nested or (opens_alike and 2 * len(shared) >= fewer) else None
    if not agree:
        is_stated = first.negated != second.negated or (first.numbers and second.numbers)
        return "differs" if is_nested and is_stated and 2 * fewer >= more and not pivots else None
    if is_equal and (len(pivots) > 1 or _is_reversed(first, second)):
        return "differs"
    if (place := _replaced_at(first.terms, second.terms)) is not None:
        return "parallel" if place else None  # Another first word is another subject.
    named = {one for one in first.values ^ second.values if one not in shared}
    is_one_subject = first.terms[0] in second.terms or second.terms[0] in first.terms
    needed = 0 if is_equal else _SAME_WITH_MORE_WORDS if is_nested else _SAME_IN_OTHER_WORDS
    return "same" if cosine >= needed and is_one_subject and not named else None


def _is_reversed(first: Statement, second: Statement) -> bool:
    """As "Kafka over SQS" is to "SQS over Kafka", or "core imports plugins" to its converse."""
    ours, theirs = ([term for term in one.terms if term != _USE] for one in (first, second))
    moved = sum(map(str.__ne__, ours, theirs))
    is_ordered = first.negated or not first.values.isdisjoint(lexicon.PIVOTS)
    return moved > 0 and (is_ordered or (moved == 2 and len(ours) > 2))


def _replaced_at(first: Sequence[str], second: Sequence[str]) -> int | None:
    """Where they differ, if that is in one place, at which each has a few terms of its own."""
    ours, theirs, start = list(first), list(second), 0
    while ours and theirs and ours[0] == theirs[0]:
        ours, theirs, start = ours[1:], theirs[1:], start + 1
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    is_short = 0 < len(ours) <= _REPLACED and 0 < len(theirs) <= _REPLACED
    return start if is_short and set(ours).isdisjoint(theirs) else None
