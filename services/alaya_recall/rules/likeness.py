"""Whether two statements say the same, or speak of one thing and differ.

A cosine cannot tell these apart, so it only confirms what the words allow. In doubt they are
unrelated: a repeat costs a slot, and a wrong fold would hide a fact.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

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
_WORDING = {word for choice in lexicon.CHOICES for word in choice if word.isalpha()} | {"by"}
_ORDERING = lexicon.PIVOTS | {"from"}
_USE = terms.stem("use")


class Statement(NamedTuple):
    terms: Sequence[str]  # In order, but for its numbers and idle words.
    subject: frozenset[str]
    numbers: Sequence[str]
    is_numbered: bool  # A number says which one it is about, as in "Shard 2 is in Frankfurt".
    values: Sequence[str]
    negated: bool
    announces_change: bool

    @classmethod
    def of(cls, said: Sequence[str], values: Sequence[str], negated: bool) -> "Statement":
        places = [place for place, term in enumerate(said) if term[0].isdigit()]
        telling = [term for term in said if term not in _IDLE]
        if places:
            telling = [term for term in telling if not term[0].isdigit()]
        return cls(
            terms=telling,
            subject=frozenset(telling) - {_USE},
            numbers=[term for term in values if term[0].isdigit()],
            is_numbered=bool(places) and 2 * places[-1] < len(said) - 1,
            values=values,
            negated=negated,
            announces_change=not _ANNOUNCING.isdisjoint(said),
        )


def between(first: Statement, second: Statement, cosine: float) -> Likeness | None:
    shared = first.subject & second.subject
    fewer, more = len(first.subject), len(second.subject)
    if fewer > more:
        fewer, more = more, fewer
    if not shared or (2 * len(shared) < fewer and cosine < _SAME_IN_OTHER_WORDS):
        return None
    is_nested, is_equal = len(shared) == fewer and more <= 3 * fewer, len(shared) == more
    apart = set(first.values) ^ set(second.values)
    pivots = apart & lexicon.PIVOTS
    agree = first.negated == second.negated and first.numbers == second.numbers
    if first.announces_change != second.announces_change and not (agree and is_equal):
        opens_alike = first.terms[0] == second.terms[0] and 2 * len(shared) >= fewer
        return "differs" if is_nested or opens_alike else None
    if not agree:
        if not is_nested or 2 * fewer < more or pivots:
            return None
        if first.negated != second.negated:
            return "differs"
        is_which = first.is_numbered and second.is_numbered
        return ("parallel" if is_which else "differs") if first.numbers and second.numbers else None
    if _letters(first) != _letters(second):
        return None
    if _choose_differently(first, second):
        return "differs" if is_equal else None
    if is_equal and (len(pivots) > 1 or ("by" not in apart and _is_reversed(first, second))):
        return "differs"
    if (place := _replaced_at(first.terms, second.terms)) is not None:
        # "We deploy from main" and "Deploys happen on Tuesdays" have only their topic in common.
        is_thin = len(shared) == 1 and (fewer != more or bool(apart & _ORDERING))
        return "parallel" if place and not is_thin else None  # Another first word: another subject.
    named = apart - shared - _WORDING
    is_one_subject = first.terms[0] in second.terms or second.terms[0] in first.terms
    needed = 0 if is_equal else _SAME_WITH_MORE_WORDS if is_nested else _SAME_IN_OTHER_WORDS
    return "same" if cosine >= needed and is_one_subject and not named else None


def _letters(statement: Statement) -> list[str]:
    return [one for one in statement.values if len(one) == 1 and one.isalpha()]


def _choose_differently(first: Statement, second: Statement) -> bool:
    """One says "may" where the other says "must", or "to" where it says "from"."""
    for choice in lexicon.CHOICES:
        ours, theirs = ([word for word in one.values if word in choice] for one in (first, second))
        if ours and theirs and ours != theirs:
            return True
    return False


def _is_reversed(first: Statement, second: Statement) -> bool:
    """As "Kafka over SQS" is to "SQS over Kafka", or "core imports plugins" to its converse."""
    ours, theirs = ([term for term in one.terms if term != _USE] for one in (first, second))
    moved = sum(map(str.__ne__, ours, theirs))
    is_ordered = first.negated or not _ORDERING.isdisjoint(first.values)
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
