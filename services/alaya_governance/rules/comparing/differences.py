"""The ways in which two statements differ. Each is the same whichever comes first."""

import math
from collections.abc import Callable, Iterator
from itertools import product

from alaya_governance.rules.comparing import lexicon
from alaya_governance.rules.comparing.aligning import Side, are_opposed
from alaya_governance.rules.comparing.reading import TURNS, Term

Signs = dict[str, float]

_BOUNDS = ("max", "min")
_CONDITIONS = ("<for>", "<in>", "<of>", "<before>", "<after>", "<from>")


def of(a: Side, b: Side) -> Signs:
    signs = dict(_overlap(a, b)) | dict(_values(a, b)) | dict(_polarity(a, b))
    signs |= dict(_subjects(a, b)) | dict(_order(a, b))
    signs["clash"] = max(
        signs[name] for name in ("amounts", "rivals", "opposites", "reversed", "swapped")
    )
    signs["apart"] = max(
        signs[name] for name in ("settings", "labels", "subjects", "modifiers", "conditions")
    )
    return {name: float(value) for name, value in signs.items()}


def _both(
    name: str, a: Side, b: Side, measure: Callable[[Side], float]
) -> Iterator[tuple[str, float]]:
    less, more = sorted((measure(a), measure(b)))
    yield f"{name}_both", less
    yield f"{name}_either", more


def _weight(terms: list[Term]) -> float:
    return sum(term.weight for term in terms)


def _words(side: Side) -> list[Term]:
    """What is left over, and is no amount or bound."""
    return [term for term in side.solid if term.kind != "amount" and term.key not in _BOUNDS]


def _overlap(a: Side, b: Side) -> Iterator[tuple[str, float]]:
    yield from _both("cover", a, b, lambda side: side.cover)
    yield from _both("left", a, b, lambda side: math.log1p(_weight(_words(side))))
    yield from _both("length", a, b, lambda side: math.log1p(_weight(side.terms)))
    yield from _both("names", a, b, lambda side: any(map(is_named, side.left)))
    yield from _both(
        "chinese", a, b, lambda side: any(map(lexicon.HAN.match, side.statement.words))
    )
    yield "shared", math.log1p(min(_weight(a.shared), _weight(b.shared)))
    yield "shared_name", any(map(is_named, a.shared + b.shared))
    wordings = [
        list(zip(["", *s.statement.words], [*s.statement.words, ""], strict=True)) for s in (a, b)
    ]
    first, second = map(set, wordings)
    yield "same_wording", len(first & second) / len(first | second)
    frames = [[term.key if term in side.shared else "" for term in side.terms] for side in (a, b)]
    first_frame, second_frame = (
        [k for n, k in enumerate(f) if k or not n or f[n - 1]] for f in frames
    )
    yield "same_frame", first_frame == second_frame and "" in first_frame


def is_named(term: Term) -> bool:
    return term.kind == "name" or term.is_proper or term.key in lexicon.RIVALS


def _values(a: Side, b: Side) -> Iterator[tuple[str, float]]:
    pairs = [(x, y) for x, y in product(a.left, b.left) if not (x.is_denied and y.is_denied)]
    amounts = [(x, y) for x, y in product(a.left, b.left) if x.kind == y.kind == "amount"]
    amounts = [
        (x, y) for x, y in amounts if x.measure == y.measure or not (x.measure and y.measure)
    ]
    bounds = [{t.key for t in side.terms if t.key in _BOUNDS} for side in (a, b)]
    is_range = bounds in ([{"max"}, {"min"}], [{"min"}, {"max"}])
    if is_range and amounts:  # A minimum above a maximum leaves no room.
        first, second = map(_size, amounts[0])
        is_range = first <= second if "min" in bounds[0] else second <= first
    yield "range", is_range
    yield "one_bound", bool(bounds[0]) != bool(bounds[1])
    yield "amounts", bool(amounts) and not is_range
    yield "same_amount", any(term.kind == "amount" for term in a.shared + b.shared)
    yield from _both("amount", a, b, lambda side: any(t.kind == "amount" for t in side.left))
    rivals = [(x, y) for x, y in pairs if lexicon.together(lexicon.RIVALS, x.key, y.key)]
    yield "rivals", any(x.is_denied == y.is_denied for x, y in rivals)
    # Nothing else differs: "use black for formatting" and "format with ruff".
    chosen = [one for two in rivals for one in two if not one.is_subject and not one.is_denied]
    yield "only_rivals", bool(rivals) and all(one in chosen for one in a.solid + b.solid)
    yield "one_for_one", len(a.solid) == len(b.solid) == 1
    yield "rival_denied", any(x.is_denied != y.is_denied for x, y in rivals)
    opposites = [
        (x, y)
        for x, y in pairs
        if are_opposed(x.key, y.key) and (x, y) not in rivals
        if not lexicon.together(lexicon.SETTINGS, x.key, y.key)
    ]
    yield "opposites", any(x.is_denied == y.is_denied for x, y in opposites)
    yield "opposite_denied", any(x.is_denied != y.is_denied for x, y in opposites)
    yield (
        "other_name",
        any(is_named(x) and is_named(y) and not (x.is_subject or y.is_subject) for x, y in pairs),
    )
    yield from _both("value", a, b, lambda side: any(t.role == "<is>" for t in side.solid))
    yield from _both("tail", a, b, lambda side: bool(side.terms) and side.terms[-1] in side.left)
    yield "same_role", any(x.role == y.role != "" for x, y in product(_words(a), _words(b)))


def _size(amount: Term) -> tuple[float, ...]:
    value = amount.key.split()[0]
    parts = [value] if amount.measure not in ("", "clock") else value.replace(":", ".").split(".")
    return tuple(float(part) if part != "x" else 0 for part in parts)


def _stances(side: Side) -> dict[str, set[bool]]:
    stances: dict[str, set[bool]] = {}
    for term in side.terms:
        stances.setdefault(term.key, set()).add(term.is_denied)
    return stances


def _denies(side: Side) -> bool:
    return any(term.is_denied and not term.is_rejected for term in side.terms)


def _polarity(a: Side, b: Side) -> Iterator[tuple[str, float]]:
    ours, theirs = _stances(a), _stances(b)
    common = {term.key: term.weight for term in a.terms if term.key in theirs}
    flipped = {key for key in common if ours[key].isdisjoint(theirs[key])}
    solid = flipped - lexicon.LIGHT
    yield "reversed", bool(solid)
    yield "reversed_share", sum(common[key] for key in flipped) / (sum(common.values()) or 1)
    yield "rejected", any(t.is_rejected and t.key in solid for t in a.terms + b.terms)
    yield "reversed_name", any(is_named(t) and t.key in solid for t in a.terms + b.terms)
    yield from _both("denies", a, b, _denies)
    # "Never log tokens" is all in "we log tokens for a week", and not in "we log requests".
    denied = [
        [(t.weight, match) for t, match in zip(s.terms, s.matches, strict=True) if t.is_denied]
        for s in (a, b)
        if _denies(s)
    ]
    met = (
        sum(w * match for w, match in denied[0]) / sum(w for w, _ in denied[0])
        if len(denied) == 1
        else 0
    )
    yield "denial_met", met
    for mark in ("only", "may", "must", "waived", "without", "except"):
        yield f"one_{mark}", (f"<{mark}>" in a.marks) != (f"<{mark}>" in b.marks)
    yield (
        "duty_or_leave",
        any(
            "<must>" in x.marks
            and x.marks.isdisjoint(("<may>", "<waived>"))
            and not y.marks.isdisjoint(("<may>", "<waived>"))
            for x, y in ((a, b), (b, a))
        ),
    )
    yield "one_universal", any(not _UNIVERSAL.isdisjoint(side.statement.words) for side in (a, b))
    yield "adds", any(not _ADDING.isdisjoint(side.statement.words) for side in (a, b))
    yield "past", any(not _PAST.isdisjoint(side.statement.words) for side in (a, b))


_UNIVERSAL = {
    "all",
    "every",
    "any",
    "always",
    "anywhere",
    "everything",
    "anyone",
    "everyone",
    "所",
    "任",
}
_ADDING = {"also", "too", "additionally", "也", "还"}
_PAST = {"was", "were", "previously", "formerly", "originally", "ago", "曾"}


def _modified(side: Side) -> set[str]:
    """The shared terms that follow a word which the other statement lacks."""
    words, pairs = _words(side), zip(side.terms, side.terms[1:], strict=False)
    return {
        head.key
        for word, head in pairs
        if word in words
        and head in side.shared
        and head.kind != "amount"
        and word.end == head.start
        if word.key not in lexicon.RIVALS or word.is_subject
    }


def _opens_anew(side: Side) -> bool:
    """It begins with something that the other does not mention."""
    solid = [term for term in side.terms if term.key not in lexicon.LIGHT]
    is_chosen = bool(solid) and side.terms[0].key in ("use", "prefer") and not solid[0].is_subject
    return bool(solid) and solid[0] in _words(side) and not is_chosen


def _subjects(a: Side, b: Side) -> Iterator[tuple[str, float]]:
    pairs = list(product(a.left, b.left))
    yield "settings", any(lexicon.together(lexicon.SETTINGS, x.key, y.key) for x, y in pairs)
    yield "one_setting", any(term.key in lexicon.SETTINGS for term in a.left + b.left)
    yield "labels", any(x.kind == y.kind == "label" for x, y in pairs)
    yield (
        "subjects",
        all(any(t.is_subject and not t.clause for t in _words(side)) for side in (a, b)),
    )
    yield "one_subject", any(t.is_subject and not t.clause for t in _words(a) + _words(b))
    yield (
        "subject_names",
        all(
            any(t.kind == "name" and (t.is_subject or not t.start) for t in s.left) for s in (a, b)
        ),
    )
    yield "modifiers", bool(_modified(a) & _modified(b))
    yield "one_modifier", bool(_modified(a) | _modified(b))
    yield from _both("opens", a, b, _opens_anew)
    conditions = [{t.role for t in _words(s) if t.role in _CONDITIONS} for s in (a, b)]
    yield "conditions", bool(conditions[0] & conditions[1] - {"<in>"})
    yield "places", "<in>" in conditions[0] & conditions[1]
    yield "one_condition", bool(conditions[0] | conditions[1])
    subjects = [{t.key for t in s.terms if t.is_subject and not t.clause} for s in (a, b)]
    yield "same_subject", bool(subjects[0]) and subjects[0] == subjects[1]


def _sequence(side: Side) -> tuple[set[str], set[str]]:
    """What it says comes earlier, and what later."""
    marked = {mark: {t.key for t in side.terms if t.turn == mark} for mark in TURNS}
    rest = {term.key for term in side.terms} - marked["<before>"] - marked["<after>"]
    if marked["<before>"]:
        earlier, later = rest, marked["<before>"]
    elif marked["<after>"]:
        earlier, later = marked["<after>"], rest
    else:
        return set(), set()
    return (later, earlier) if _denies(side) else (earlier, later)


def _order(a: Side, b: Side) -> Iterator[tuple[str, float]]:
    (first, then), (other_first, other_then) = _sequence(a), _sequence(b)
    kept = len(first & other_first) + len(then & other_then)
    turned = len(first & other_then) + len(then & other_first)
    yield "same_sequence", kept > turned
    keys = [[t.key for t in s.terms if t.key not in lexicon.LIGHT] for s in (a, b)]
    # The same words in the same places, but for two that have changed places.
    is_swap = keys[0] != keys[1] and sorted(keys[0]) == sorted(keys[1]) and _shape(a) == _shape(b)
    sources, targets = (
        [{t.key for t in s.terms if t.role == role} for s in (a, b)] for role in ("<from>", "<to>")
    )
    is_turned_round = bool(sources[0] & targets[1] and sources[1] & targets[0])
    yield "swapped", turned > kept or (is_swap and kept <= turned) or is_turned_round
    common = [
        list(dict.fromkeys(key for key in own if key in other)) for own, other in (keys, keys[::-1])
    ]
    places = [common[1].index(key) for key in common[0]]
    crossed = sum(x > y for n, x in enumerate(places) for y in places[n + 1 :])
    yield "reordered", crossed / max(len(places) * (len(places) - 1) / 2, 1)


def _shape(side: Side) -> list[str]:
    roles = [f"{term.role}{term.clause}" for term in side.terms]
    return list(dict.fromkeys(roles))
