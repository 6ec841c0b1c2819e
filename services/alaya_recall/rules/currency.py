"""After scoring: the current one of two statements comes first, and one thing takes one slot."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from alaya.vocabulary import OPPOSING_EDGES
from alaya_recall.rules import gist, likeness, precedence, weights
from alaya_recall.rules.calibration import Calibration
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.likeness import Statement
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Ranked, Tuning, in_order

_COMPARED = 20  # The first results. The work grows with the square of this.
_CORRECTION = 6  # Terms. "No, it is 5" is short because it leans on the turn that it corrects.
_AHEAD = 1.02
_AS_MUCH = 0.8  # Of a global memory's match. The project's own that has this much comes first.
_AUTHORITY = {"evidence": 0, "draft": 0, "active": 1, "locked": 2}

Pair = tuple[Ranked, Ranked]  # The one that gives way, then the one that leads.


def settle(
    found: Matches,
    ranked: list[Ranked],
    calibration: Calibration,
    tuning: Tuning,
    disputes: Disputes | None = None,
) -> list[Ranked]:
    by_id, disputes = {one.item.id: one for one in ranked}, disputes or {}
    pairs = list(_by_edges(found, ranked, by_id))
    prevailing = list(_prevailing(found, ranked, by_id, disputes))
    rivals = list(_rivals(by_id, disputes))
    audiences = set(found.only.viewer.audiences)
    for one in ranked:
        id = one.item.id
        if not (one.conflicts or one.replaced_by or id in disputes or id in found.corpus.withdrawn):
            continue
        sides = (side.id for side in disputes.get(id, ()) if side.is_accepted)
        opposed = (found.corpus.items[slot] for slot in found.corpus.slots_of(one.conflicts))
        one.rivals = len({*sides, *(other.id for other in opposed if other.kind.is_sound)})
        if one.rivals and "confidence" not in tuning.without:
            lost = one.item.believed - one.believed
            one.parts["confidence"] -= weights.JUDGED["confidence"]["confidence"] * lost
        is_cited = not audiences.isdisjoint(found.corpus.withdrawn.get(id, ()))
        one.is_withdrawn = is_cited and one.item.kind.standing == "evidence"
        if (
            one.conflicts or one.replaced_by or one.is_withdrawn
        ) and "conflict" not in tuning.without:
            one.parts["conflict"] -= weights.CONFLICTED * one.score
    if "currency" in tuning.without:
        _put_ahead(prevailing)
        return in_order(ranked)
    linked = {frozenset((old.slot, new.slot)) for old, new in (*pairs, *prevailing)}
    # Folded into another, these would lose what is said of them.
    marked = {one.slot for pair in (*prevailing, *rivals) for one in pair}
    folded, latest = set[int](), dict[int, tuple[Ranked, str]]()
    for first, second, how in _by_words(found, [one for one in ranked if one.lanes], calibration):
        if frozenset((first.slot, second.slot)) in linked or {first.slot, second.slot} & folded:
            continue
        if how != "same" and _both_hold(found, first.item, second.item):
            continue
        if precedence.are_apart(first.item.kind, second.item.kind):
            prevailing += _across_places(found, first, second, how)
            continue
        old, new = sorted((first, second), key=_authority)
        if how == "same":
            is_peer = old.item.kind.standing == new.item.kind.standing
            kept, gone = (first, second) if is_peer else (new, old)
            if gone.slot in marked:
                continue
            kept.paraphrases += [gone.item.id, *gone.paraphrases]
            _lift(kept, gone.score)
            folded.add(gone.slot)
        elif how == "corrects" or not (found.question.period or _asked_for(found, old, new)):
            if old.slot not in latest or _authority(latest[old.slot][0]) < _authority(new):
                latest[old.slot] = (new, how)
            # Reports on them outweigh a guess that they are rivals.
            if how != "parallel" or _credit(new) >= _credit(old):
                pairs.append((old, new))
    for one in ranked:
        if one.slot in latest:
            new, how = latest[one.slot]
            (one.older_than if how == "parallel" else one.replaced_by).append(new.item.id)
    for old, new in sorted(pairs, key=lambda pair: _authority(pair[0])):
        if old.lanes and _credit(new) >= min(_credit(old), 0):
            _lift(new, _AHEAD * old.score)
            new.lanes = new.lanes or ["context"]
    for pair in rivals:  # Whoever is told one side should see the other.
        for one, other in (pair, pair[::-1]):
            if one.lanes and not other.lanes:
                other.lanes, other.reached_from = ["graph"], (one.item.id, "contradicts")
    settled = _with_sources_folded(
        in_order([one for one in ranked if one.slot not in folded]), marked
    )
    settled = _with_members_folded(settled, marked)
    prevailing += _over_outsiders(settled, prevailing)
    _put_ahead(prevailing)
    return in_order(settled) if prevailing else settled


def _both_hold(found: Matches, one: Item, other: Item) -> bool:
    """An accepted link that says so outweighs a guess from their words."""
    links = found.corpus.links.get(one.id, ())
    return any(link.other == other.id and link.type in ("recalls", "supports") for link in links)


def _rivals(by_id: dict[str, Ranked], disputes: Disputes) -> Iterator[Pair]:
    for id, sides in disputes.items():
        for side in sides:
            if id < side.id and id in by_id and side.id in by_id:
                yield by_id[id], by_id[side.id]


def _prevailing(
    found: Matches, ranked: list[Ranked], by_id: dict[str, Ranked], disputes: Disputes
) -> Iterator[Pair]:
    """By what governance has recorded: an exception where it holds, and the better governed side
    of a dispute."""
    for old, new in (sorted(pair, key=_authority) for pair in _rivals(by_id, disputes)):
        if _authority(old)[0] < _authority(new)[0]:
            yield old, new
    for one in ranked if found.corpus.links else ():
        for exception in precedence.exceptions_to(found.corpus, found.only, one.item):
            if exception.id in by_id and precedence.holds_here(exception.kind, found.only):
                yield one, by_id[exception.id]


def _across_places(found: Matches, first: Ranked, second: Ranked, how: str) -> Iterator[Pair]:
    """Neither hides or replaces the other. The one that holds here leads, and then the narrower."""
    for one, other in ((first, second), (second, first)):
        its, theirs = one.item.kind, other.item.kind
        is_here, is_rival_here = (precedence.holds_here(kind, found.only) for kind in (its, theirs))
        if its.outside and how == "differs" and precedence.outranks(theirs, its):
            one.yields_to.append(other.item)
        if is_rival_here and theirs.is_sound and (not is_here or precedence.outranks(theirs, its)):
            yield one, other


def _over_outsiders(ranked: list[Ranked], settled: Sequence[Pair]) -> list[Pair]:
    """Governance compares nothing across workspaces, so a conflict in other words is not known."""
    leading = [one for one in ranked[:_COMPARED] if one.lanes]
    return [
        (one, own)
        for one in leading
        if one.item.kind.outside
        for own in leading
        if precedence.outranks(own.item.kind, one.item.kind) and (own, one) not in settled
        if _match(own) >= _AS_MUCH * _match(one)
    ]


def _match(one: Ranked) -> float:
    return one.signals["cover"] + one.signals.get("similarity", 0)


def _put_ahead(pairs: Sequence[Pair]) -> None:
    """An exception may have one of its own, so it takes passes. A circle ends with them."""
    for _ in range(min(len(pairs), _COMPARED)):
        behind = [(a, b) for a, b in pairs if a.lanes and (b.score <= a.score or not b.lanes)]
        for one, winner in behind:
            _lift(winner, _AHEAD * one.score)
            winner.lanes, winner.prevails_over = winner.lanes or ["context"], one.item.id
        if not behind:
            return


def _authority(one: Ranked) -> tuple[int, float, int]:
    """Governance decides which is current, and then time. Similarity has no say."""
    return _AUTHORITY[one.item.kind.standing], one.item.created_at, one.slot


def _credit(one: Ranked) -> int:
    item = one.item
    return item.uses if item.kind.standing == "locked" else item.uses - item.harms


def _lift(one: Ranked, score: float) -> None:
    one.parts["currency"] += max(score - one.score, 0)


def _asked_for(found: Matches, old: Ranked, new: Ranked) -> bool:
    """The query has a word of the older one that the newer one lacks."""
    has = found.marks[:, (old.slot, new.slot)] & gist.COUNT > 0
    return bool((has[:, 0] & ~has[:, 1]).any())


def _by_edges(
    found: Matches, ranked: list[Ranked], by_id: dict[str, Ranked]
) -> Iterator[tuple[Ranked, Ranked]]:
    """Accepted links to what the caller may see, whether or not the filters let that through."""
    corpus, anywhere = found.corpus, found.only.unnarrowed
    for one in ranked if corpus.links else ():
        for link in sorted(corpus.links.get(one.item.id, ())):
            slots = corpus.slots_of([link.other])
            if not slots or anywhere.objection(corpus.items[slots[0]].kind):
                continue
            other = by_id.get(link.other)
            if link.type in OPPOSING_EDGES:
                one.conflicts.append(link.other)
                if other and _authority(one) < _authority(other):
                    yield one, other
            elif link.type == "supersedes" and not link.outbound:
                one.replaced_by.append(link.other)
                if other and _authority(one)[0] <= _authority(other)[0]:
                    yield one, other


def _by_words(
    found: Matches, ranked: list[Ranked], calibration: Calibration
) -> Iterator[tuple[Ranked, Ranked, str]]:
    """Pairs among the first results, the better one first."""
    lengths, traits = found["length"], found["traits"]
    short = [
        one
        for one in ranked[:_COMPARED]
        if lengths[one.slot] <= gist.STATEMENT and not int(traits[one.slot]) & gist.ASKS
    ]
    said = [statement(found, one.slot, one.item) for one in short]
    correcting = [_may_correct(found, one.slot) for one in short]
    cosines = _cosines(short, calibration)
    for a, b in combinations(range(len(short)), 2):
        first, second = short[a], short[b]
        ours, theirs = first.item.speaker, second.item.speaker
        if (correcting[a] and _corrects(found, first, second)) or (
            correcting[b] and _corrects(found, second, first)
        ):
            yield first, second, "corrects"
        elif ours != theirs and None not in (ours, theirs):
            continue  # What two people say of themselves is two facts, however alike.
        elif how := likeness.between(said[a], said[b], cosines[a][b]):
            yield first, second, how


def _cosines(some: Sequence[Ranked], calibration: Calibration) -> list[list[float]]:
    if not (vectors := [one.vector for one in some if one.vector is not None]):
        return [[0.0] * len(some)] * len(some)
    is_read = [calibration.legible(one.item.passages) == one.item.passages for one in some]
    rows = np.array(vectors)
    cosines: list[list[float]] = (calibration(rows @ rows.T) * np.outer(is_read, is_read)).tolist()
    return cosines


def statement(found: Matches, slot: int, item: Item) -> Statement:
    stems = item.passages.split()[: int(found["length"][slot])]  # Whole identifiers follow them.
    is_negated = bool(int(found["traits"][slot]) & gist.NEGATED)
    return Statement.of(stems, item.values.split(), is_negated)


def _numbers(one: Ranked) -> list[str]:
    return [value for value in one.item.values.split() if value[0].isdigit()]


def _may_correct(found: Matches, slot: int) -> bool:
    needed = gist.CORRECTS | gist.NUMBER
    return int(found["traits"][slot]) & needed == needed and found["length"][slot] <= _CORRECTION


def _corrects(found: Matches, new: Ranked, old: Ranked) -> bool:
    """ "The retry limit is 3", and within two turns "No, it is 5"."""
    traits, before = found["traits"], found["before"][new.slot]
    is_next = old.slot in (before, found["before"][before])
    return bool(is_next and traits[old.slot] & gist.NUMBER and _numbers(old) != _numbers(new))


def _with_members_folded(ranked: list[Ranked], marked: set[int]) -> list[Ranked]:
    """A capsule takes the place of its members, unless it is just one of them that is wanted. One
    of several passages is given in part, and so takes nobody's place."""
    folded = set[int]()
    for capsule in [one for one in ranked if one.item.covers and one.item.kind.is_governed]:
        members = [one for one in ranked if one.item.id in capsule.item.covers and one.lanes]
        capsule.replaced_by += [id for one in members for id in one.replaced_by]
        is_doubted = any(one.slot in marked or one.replaced_by or one.conflicts for one in members)
        if not members or is_doubted or "\n" in capsule.item.passages:
            continue
        if capsule.score >= members[0].score or len(members) > 1:
            capsule.paraphrases += [one.item.id for one in members]
            capsule.lanes = capsule.lanes or members[0].lanes
            _lift(capsule, members[0].score)
            folded.update(one.slot for one in members)
    return in_order([one for one in ranked if one.slot not in folded]) if folded else ranked


def _with_sources_folded(ranked: list[Ranked], marked: set[int]) -> list[Ranked]:
    """A memory takes the place of the turn that it was drawn from, unless it is some other part of
    the turn that matches."""
    drawn = {source: one for one in reversed(ranked) for source in one.item.evidence}
    folded = set()
    for turn in ranked:
        if turn.item.kind.standing == "evidence" and (memory := drawn.get(turn.item.id)):
            says_more = turn.signals["cover"] > 2 * memory.signals["cover"]
            kept, gone = (
                (turn, memory) if says_more and turn.score > memory.score else (memory, turn)
            )
            if kept.slot not in folded and gone.slot not in marked:
                kept.paraphrases.append(gone.item.id)
                kept.lanes = kept.lanes or gone.lanes
                _lift(kept, gone.score)
                folded.add(gone.slot)
    return in_order([one for one in ranked if one.slot not in folded])
