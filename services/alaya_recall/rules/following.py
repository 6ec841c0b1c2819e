"""Following learned paths. They reorder what governance lets through, each by no more than its
classes allow, and whatever is current or binding is settled after them."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from alaya.paths import GovernanceClass, Path, Stability
from alaya.vocabulary import AGREEING_EDGES
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Ranked, in_order

# In log-odds, for a weight of 1. Ten uses in a row are worth about as much as matching the query.
_INSTEAD, _TOGETHER = 10.0, 3.0
_CAPS: dict[GovernanceClass, float] = {
    "hint_only": 1.5,
    "attention_only": 4.0,
    "recall_allowed": 6.0,
    "strictly_governed": 8.0,
}
_SHARES: dict[Stability, float] = {"volatile": 0.5, "normal": 0.75, "stable": 0.9, "pinned": 1.0}
_REACHING = ("recall_allowed", "strictly_governed")  # These may bring in what matches no word.
_SEEDS = 3
_BROUGHT = 16
_BEHIND = 0.99  # Of the score of what a path of use together starts from.


def _leaving(found: Matches, id: str, now: datetime) -> Iterator[tuple[str, Path, GovernanceClass]]:
    corpus, held = found.corpus, found.only.held
    for path in corpus.paths.get(id, {}).values():
        if not (path.is_retired(now) or (held and held.issuperset(path.teachers))):
            other = path.target if path.source == id else path.source
            is_accepted = any(
                link.other == other and link.type in AGREEING_EDGES
                for link in corpus.links.get(id, ())
            )
            yield other, path, path.governance_class(is_accepted=is_accepted)


def reach(found: Matches, seeds: Sequence[int], now: datetime) -> list[int]:
    """What is worth scoring because a path leads to it from one of these."""
    ends = sorted(
        (-path.weight_at(now), other)
        for slot in seeds
        for other, path, _ in _leaving(found, found.corpus.items[slot].id, now)
    )
    return found.passing(found.corpus.slots_of(dict.fromkeys(id for _, id in ends)))[:_BROUGHT]


def follow(found: Matches, ranked: list[Ranked], now: datetime) -> list[Ranked]:
    """Of several paths to one result, the strongest counts."""
    by_id = {one.item.id: one for one in ranked}
    seeds = [(one, one.score) for one in ranked[:_SEEDS] if one.lanes]
    for place, (seed, score) in enumerate(seeds):
        for id, path, standing in _leaving(found, seed.item.id, now):
            one = by_id.get(id)
            if not one or not (one.lanes or standing in _REACHING):
                continue
            weight, unswayed = path.weight_at(now), one.score - one.parts["paths"]
            if path.kind == "instead":
                sway = _INSTEAD * weight * (place == 0)
            else:  # It says what else is needed, and nothing of which comes first.
                sway = min(_TOGETHER * weight, _BEHIND * score - unswayed)
            sway = min(sway, _CAPS[standing] * _SHARES[path.stability])
            if sway > one.parts["paths"]:
                one.parts["paths"], one.followed = sway, (seed.item.id, path.kind, weight)
                one.lanes = list(dict.fromkeys((*one.lanes, "paths")))
    return in_order(ranked)
