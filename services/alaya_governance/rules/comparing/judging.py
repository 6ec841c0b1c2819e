"""From odds to a relation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from alaya_governance.rules.comparing import vetoes
from alaya_governance.rules.comparing.weighing import Odds, Pair, weigh

Relation = Literal["duplicate", "conflict", "unsure", "related"]

# The least odds for each, chosen on the pairs that fitting leaves out.
_CONFLICT, _DISPLACING, _UNSURE, _DUPLICATE = 0.45, 0.6, 0.25, 0.8
_SURE = 0.85  # By words, for a pair that the model does not read.
# For a merge, the model gives a conflict less, and words give a duplicate more.
_FAINT, _POSSIBLE = 0.03, 0.05
_UNLIKELY = 0.1
_PLAINLY_COMPATIBLE = 0.98
_READ = 3
_RELATED, _CLOSE = 0.25, 0.4  # Shares of their terms.


@dataclass(frozen=True, slots=True)
class Neighbour:
    id: str
    relation: Relation
    similarity: float
    displaces: bool  # It gives the very same thing another value, or reverses it.


def doubtful(pairs: Mapping[str, Pair]) -> dict[str, Pair]:
    """The few that the model should read: those least likely to stand side by side."""
    unclear = [
        (id, pair)
        for id, pair in pairs.items()
        if not (_is_plain(pair) or vetoes.is_series(pair) or vetoes.is_reworded(pair))
    ]
    return dict(sorted(unclear, key=lambda one: one[1].odds.compatible)[:_READ])


def _is_plain(pair: Pair) -> bool:
    """Words can be trusted with two subjects, with two amounts, and with little in common."""
    signs, odds = pair.signs, pair.odds
    if signs["subjects"] or signs["settings"]:
        return odds.compatible >= (_SURE if signs["same_frame"] else _PLAINLY_COMPATIBLE)
    if signs["same_frame"] and signs["amounts"] and not signs["left_either"]:
        return odds.conflict >= _SURE
    return odds.compatible >= _PLAINLY_COMPATIBLE and signs["cover_both"] < _CLOSE


def judge(
    pairs: Mapping[str, Pair], opinions: Mapping[str, Odds], *, corrects: bool = False
) -> list[Neighbour]:
    """Closest first. `opinions` are the model's; `corrects` is for an announced correction."""
    found = []
    for id, pair in pairs.items():
        floor = _SURE if opinions and id not in opinions else _CONFLICT
        relation, displaces = _relation(pair, opinions.get(id), floor, corrects)
        similarity = (pair.signs["cover_both"] + pair.signs["cover_either"]) / 2
        if relation != "related" or similarity > _RELATED:
            found.append(Neighbour(id, relation, round(similarity, 3), displaces))
    # "It is 9, not 7" says which one it replaces.
    if named := {one.id for one in found if one.displaces and pairs[one.id].signs["rejected"]}:
        found = [replace(one, displaces=one.id in named) for one in found]
    return sorted(found, key=lambda one: -one.similarity)


def may_merge(first: str, second: str) -> bool:
    """Whether it is worth asking a reviewer: less than a duplicate needs, which nobody checks."""
    pair = weigh(first, {"": second}).get("")
    if pair is None or vetoes.is_series(pair) or pair.signs["amounts"]:
        return False
    relation = _relation(pair, None, _CONFLICT, corrects=False)[0]
    return relation == "duplicate" or (relation != "conflict" and pair.odds.duplicate > _POSSIBLE)


def _relation(
    pair: Pair, opinion: Odds | None, floor: float, corrects: bool
) -> tuple[Relation, bool]:
    if vetoes.is_series(pair) or not all(side.terms for side in pair.sides):
        return "related", False
    if vetoes.is_reworded(pair):
        return "duplicate", False
    if vetoes.gives_another_value(pair, corrects=corrects):
        return "conflict", True
    odds = _together(opinion, pair.odds) if opinion else pair.odds
    if odds.conflict >= floor and _is_guess(pair):
        return "unsure", False
    if odds.conflict >= floor and (opinion or not _needs_reading(pair)):
        is_plain = odds.conflict >= _DISPLACING and pair.signs["clash"]
        return "conflict", bool(corrects or is_plain) and not pair.signs["apart"]
    is_repeat = odds.duplicate >= _DUPLICATE and (not opinion or _agree(opinion, pair.odds))
    if is_repeat and not vetoes.differ(pair, is_read=opinion is not None):
        return "duplicate", False
    return "unsure" if odds.conflict >= _UNSURE else "related", False


def _is_guess(pair: Pair) -> bool:
    """ "We deploy from main" and "Pushing to main is fine". The model takes two short things that
    are said of one word for rivals, and here nothing in the words agrees with it."""
    is_slight = pair.signs["same_frame"] and all(len(side.shared) == 1 for side in pair.sides)
    return bool(is_slight and not pair.signs["clash"] and pair.odds.conflict < _UNLIKELY)


def _needs_reading(pair: Pair) -> bool:
    return vetoes.are_qualities(pair) or vetoes.are_strangers(pair)


def _agree(opinion: Odds, by_words: Odds) -> bool:
    return opinion.conflict < _FAINT and by_words.duplicate > _POSSIBLE


def _together(opinion: Odds, by_words: Odds) -> Odds:
    """The model counts for twice as much."""
    products = [model * words**0.5 for model, words in zip(opinion, by_words, strict=True)]
    return Odds(*(one / (sum(products) or 1) for one in products))
