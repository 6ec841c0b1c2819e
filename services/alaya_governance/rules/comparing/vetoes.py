"""What holds of a pair whatever the odds. A wrong merge loses a statement, so much forbids one."""

import re
from collections import Counter
from itertools import combinations

from alaya_governance.rules.comparing import edits
from alaya_governance.rules.comparing.aligning import Side, are_opposed
from alaya_governance.rules.comparing.differences import is_named
from alaya_governance.rules.comparing.reading import TURNS, Term
from alaya_governance.rules.comparing.weighing import Pair

_FORBIDDING = (
    *("amounts", "amount_either", "labels", "range", "rivals", "opposites"),
    *("settings", "names_both", "one_except"),
)
_FORBIDDING_UNREAD = (
    *("reversed", "swapped", "left_either"),
    *("one_only", "one_without", "one_waived", "duty_or_leave"),
)
_ALIKE, _LEAST_COVER, _LITTLE = 0.3, 0.15, 0.25
_READ_WORDS = 36  # The model may not have reached the end of a longer one.
_LEAVING = re.compile(r"\b(?:from|out of)(?: the)?$")
_ENTERING = re.compile(r"\b(?:in|on)?to(?: the)?$")
_NUMBERING = re.compile(
    r"(?:\b(?:rule|note|item|entry|lock|convention|policy|guideline)|#"
    r"|(?<!port )(?<!version )(?<!phone )\bnumber)$"
)


def is_series(pair: Pair) -> bool:
    """ "Shard 1" and "shard 2" are two things, whatever is said of them."""
    first, second = map(_numbering, pair.sides)
    is_value = pair.signs["same_subject"] and pair.signs["tail_both"]  # "It lives on shard 2."
    return bool(first - second and second - first and not is_value)


def _numbering(side: Side) -> Counter[str]:
    words = side.statement.words

    def numbers(term: Term) -> bool:
        before, after = " ".join(words[: term.start]), words[term.end : term.end + 1]
        is_heading = term.start == 1 and after == [":"]
        return not term.measure and (is_heading or bool(_NUMBERING.search(before)))

    return Counter(
        term.key
        for term in side.terms
        if term.kind == "label" or (term.kind == "amount" and numbers(term))
    )


def gives_another_value(pair: Pair, *, corrects: bool) -> bool:
    """One sentence that ends in another path or name; in a correction, in anything else that
    follows the same preposition."""
    signs = pair.signs
    if not (signs["same_frame"] and signs["same_subject"] and signs["tail_both"]):
        return False
    if signs["apart"] or signs["denies_either"]:
        return False
    if any(side.terms[: len(side.shared)] != side.shared for side in pair.sides):
        return False
    ours, theirs = (side.left[0] for side in pair.sides)
    if corrects and ours.role == theirs.role and ours.role in ("<in>", "<to>", "<with>", "<from>"):
        return True
    ends = (side.terms[-1] for side in pair.sides)
    return all(one.kind == "name" and one.role in ("<is>", "<in>") for one in ends)


def are_qualities(pair: Pair) -> bool:
    """ "It is public" and "it is versioned": words alone cannot tell whether both can hold."""
    if any(pair.signs[name] for name in ("clash", "names_either", "amount_either")):
        return False
    return all(
        side.left and side.statement.words[side.left[0].start - 1] in ("is", "are", "be")
        for side in pair.sides
    )


def are_strangers(pair: Pair) -> bool:
    """A path has many parts, and one of them may be all that it shares with another statement."""
    names = any(term.kind == "name" for side in pair.sides for term in side.left)
    return names and not pair.signs["clash"] and pair.signs["cover_both"] < _LITTLE


def is_reworded(pair: Pair) -> bool:
    """The same words in the same order, but for articles, stops and courtesies."""
    return pair.signs["cover_both"] == 1 and _is_whole(pair) and edits.are_same(*pair.texts)


def differ(pair: Pair, *, is_read: bool) -> bool:
    signs, (a, b) = pair.signs, pair.sides
    if not _is_whole(pair) or signs["cover_both"] < _LEAST_COVER:
        return True
    is_read = is_read and max(len(side.statement.words) for side in pair.sides) <= _READ_WORDS
    if any(signs[name] for name in _FORBIDDING) or _is_turned_round(a, b):
        return True
    if not is_read and _might_differ(pair):
        return True
    is_denied_whole = signs["reversed_share"] > 0.9 and signs["cover_both"] > 0.8
    is_shuffled = signs["swapped"] and len(_said(a) ^ _said(b)) <= 2
    # Who keeps a sentence and changes one word of it means the change.
    is_edited = signs["same_wording"] > _ALIKE and (signs["same_frame"] or signs["left_either"])
    adds = any(_adds_a_name(*sides) for sides in ((a, b), (b, a)))
    is_pointed = edits.is_pointed(*pair.texts, is_read=is_read)
    return bool(is_denied_whole or is_shuffled or is_edited or is_pointed or adds)


def _is_turned_round(a: Side, b: Side) -> bool:
    """What one says a thing leaves, the other says it enters."""
    return any(_following(x, _LEAVING) & _following(y, _ENTERING) for x, y in ((a, b), (b, a)))


def _swaps_opposites(a: Side, b: Side) -> bool:
    ours, theirs = (list(dict.fromkeys(term.key for term in side.terms)) for side in (a, b))
    return any(
        are_opposed(x, y) and theirs.index(x) > theirs.index(y)
        for x, y in combinations((key for key in ours if key in theirs), 2)
    )


def _following(side: Side, preposition: re.Pattern[str]) -> set[str]:
    words = side.statement.words
    return {term.key for term in side.terms if preposition.search(" ".join(words[: term.start]))}


def _might_differ(pair: Pair) -> bool:
    """In ways that only the model can tell from a paraphrase."""
    a, b = pair.sides
    is_ordered = not (a.marks | b.marks).isdisjoint(TURNS)
    names = [{t.key for t in side.terms if t.kind == "name" or t.is_rejected} for side in (a, b)]
    is_reordered = (is_ordered and pair.signs["reordered"]) or _swaps_opposites(a, b)
    signs = (pair.signs[name] for name in _FORBIDDING_UNREAD)
    tells = edits.TELLING & (_said(a) ^ _said(b))
    return bool(any(signs) or is_reordered or tells or names[0] != names[1])


def _is_whole(pair: Pair) -> bool:
    return all(side.statement.is_whole for side in pair.sides)


def _said(side: Side) -> set[str]:
    return {word for word in side.statement.words if word.isalnum()} - {"a", "an", "the"}


def _adds_a_name(short: Side, long: Side) -> bool:
    return not short.solid and any(is_named(term) or term.kind == "amount" for term in long.solid)
