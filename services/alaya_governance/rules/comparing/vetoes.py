"""What holds of a pair whatever the odds. A wrong merge loses a statement, so much forbids one."""

import re
from collections import Counter

from alaya_governance.rules.comparing.aligning import Side
from alaya_governance.rules.comparing.differences import is_named
from alaya_governance.rules.comparing.reading import TURNS, Term
from alaya_governance.rules.comparing.weighing import Pair

_FORBIDDING = ("amounts", "labels", "range", "rivals", "opposites", "settings", "names_both")
_FORBIDDING_UNREAD = (
    *("reversed", "swapped", "left_either", "amount_either"),
    *("one_only", "one_without", "one_waived", "duty_or_leave"),
)
_ALIKE, _LEAST_COVER = 0.3, 0.15
_READ_WORDS = 36  # The model may not have reached the end of a longer one.
_NUMBERING = re.compile(
    r"(?:\b(?:rule|note|item|entry|lock|convention|policy|guideline)|#"
    r"|(?<!port )(?<!version )(?<!phone )\bnumber)$"
)
_GIVING = ("<is>", "<in>")
_UNSAID = {"a", "an", "the", "please", "pls", "always", "we", "都", "请", *".,!。，"}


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
    """One sentence that ends in another path or name; in a correction, in anything else."""
    signs = pair.signs
    if not (signs["same_frame"] and signs["same_subject"] and signs["tail_both"]):
        return False
    if signs["apart"] or signs["denies_either"]:
        return False
    return all(
        side.terms[: len(side.shared)] == side.shared
        and (corrects or (side.terms[-1].kind == "name" and side.terms[-1].role in _GIVING))
        for side in pair.sides
    )


def is_reworded(pair: Pair) -> bool:
    """The same words in the same order, but for articles, stops and courtesies."""
    first, second = map(_said, pair.sides)
    return first == second and _is_whole(pair) and pair.signs["cover_both"] == 1


def differ(pair: Pair, *, is_read: bool) -> bool:
    signs, (a, b) = pair.signs, pair.sides
    if not _is_whole(pair) or signs["cover_both"] < _LEAST_COVER:
        return True
    is_read = is_read and max(len(side.statement.words) for side in pair.sides) <= _READ_WORDS
    if any(signs[name] for name in (*_FORBIDDING, "one_except")):
        return True
    if not is_read and _might_differ(pair):
        return True
    is_denied_whole = signs["reversed_share"] > 0.9 and signs["cover_both"] > 0.8
    is_shuffled = signs["swapped"] and len(set(_said(a)) ^ set(_said(b))) <= 2
    # Who keeps a sentence and changes one word of it means the change.
    is_edited = signs["same_wording"] > _ALIKE and (signs["same_frame"] or signs["left_either"])
    adds = any(_adds_a_name(*sides) for sides in ((a, b), (b, a)))
    return bool(is_denied_whole or is_shuffled or is_edited or adds or _ends_otherwise(a, b))


def _might_differ(pair: Pair) -> bool:
    """In ways that only the model can tell from a paraphrase."""
    a, b = pair.sides
    is_ordered = not (a.marks | b.marks).isdisjoint(TURNS)
    names = [{t.key for t in side.terms if t.kind == "name" or t.is_rejected} for side in (a, b)]
    is_reordered = is_ordered and pair.signs["reordered"]
    signs = (pair.signs[name] for name in _FORBIDDING_UNREAD)
    return bool(any(signs) or is_reordered or names[0] != names[1])


def _is_whole(pair: Pair) -> bool:
    return all(side.statement.is_whole for side in pair.sides)


def _said(side: Side) -> list[str]:
    return [word for word in side.statement.words if word not in _UNSAID]


def _adds_a_name(short: Side, long: Side) -> bool:
    return not short.solid and any(is_named(term) or term.kind == "amount" for term in long.solid)


def _ends_otherwise(a: Side, b: Side) -> bool:
    """The last word is the value, as in "the table is user" and "the table is users"."""
    short, long = sorted((" ".join(_said(side)) for side in (a, b)), key=len)
    return long == f"{short}s"
