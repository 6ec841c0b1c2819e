"""The ranker: candidates from every lane, then a score that is the sum of its factors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import compress, repeat

import numpy as np

from alaya.paths import PathKind
from alaya.vocabulary import EdgeType, Factor
from alaya_recall.rules import lanes, meaning, signals, trust, weights
from alaya_recall.rules.corpus import NONE, Item, Numbers, Slots
from alaya_recall.rules.filters import Kind
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import Boost
from alaya_recall.rules.signals import Signals

VERSION = 5  # Recorded with each delivery. Raise it with any change to the scores.

_SHORTLIST = 60  # Beyond the results that were asked for. Only these are compared by meaning.
_SEEDS = 5
_EVEN, _STRUCTURAL, _BROAD = 0.5, 0.7, 0.4
_IN_PERIOD = 0.5
_IN_CONTEXT = 0.1
# These say nothing of the match, so they count only as far as they tell candidates apart.
_PRIORS = (
    *("asker", "names", "states", "impersonal", "substance", "brevity"),
    *("new_subject", "not_echoed"),
)


# By slot, what the graph of code and entities leads to: how much it counts, and what it is about.
Near = Mapping[int, tuple[float, str]]
_NOTHING: Near = {}


@dataclass(frozen=True, slots=True)
class Tuning:
    """What the caller may change."""

    graph_weight: float | None = None
    without: frozenset[Factor] = frozenset()


@dataclass(frozen=True, slots=True)
class Shortlist:
    slots: Slots
    signals: Signals
    passages: Sequence[int]
    walked: Mapping[int, tuple[float, int, EdgeType]]
    graph_weight: float
    leading: Sequence[int]  # The best few by their words, and the nearest few in meaning.
    near: Near


class _Own(Mapping[str, float]):
    """One candidate's signals. Few are ever read, and copying all was much of a search's time."""

    __slots__ = ("_known", "_place")

    def __init__(self, known: Signals, place: int) -> None:
        self._known, self._place = known, place

    def __getitem__(self, name: str) -> float:
        return float(self._known[name][self._place])

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)


@dataclass(slots=True, eq=False)
class Ranked:
    slot: int
    item: Item
    parts: dict[Factor, float]
    signals: Mapping[str, float]
    lanes: list[str]
    passage: int = 0
    vector: Numbers | None = None
    reached_from: tuple[str, EdgeType] | None = None
    about: str | None = None  # The code or the entity by which the graph led to it.
    followed: tuple[str, PathKind, float] | None = None  # From where, and the path's weight.
    # These are filled in by `currency`.
    paraphrases: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    older_than: list[str] = field(default_factory=list)  # Alike, and perhaps a correction.
    yields_to: list[Item] = field(default_factory=list)  # This project's own, over a global one.
    rivals: int = 0  # The accepted memories that contradict it.
    prevails_over: str | None = None
    is_withdrawn: bool = False  # A memory drawn from this turn was taken back.

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def believed(self) -> float:
        item = self.item
        reports = (item.uses, item.harms, item.kind.standing, self.rivals)
        return trust.belief(item.confidence, *reports).mean


def shortlist(
    found: Matches,
    nearest: Mapping[int, float],
    wanted: int,
    tuning: Tuning,
    also: Iterable[int] = (),
    near: Near = _NOTHING,
) -> Shortlist:
    """`nearest` is the lane of vectors, with each cosine. `also` are scored whatever they match."""
    sure: list[Slots | list[int]] = [
        lanes.by_identifier(found),
        lanes.locks_and_goals(found),
        found.passing([*nearest, *also, *near]),
    ]
    slots = _distinct(lanes.by_words(found, wanted), lanes.by_date(found), *sure)
    known = signals.of(found, slots)
    scores = _parts(known, tuning, _EVEN).sum(axis=0)
    leading = lanes.best(np.arange(len(slots)), scores, _SHORTLIST + wanted)
    walked, best = {}, [*slots[leading[:_SEEDS]].tolist(), *list(nearest)[:_SEEDS]]
    if found.corpus.links and "graph" not in tuning.without:
        seeds = {int(slots[n]): float(known["cover"][n]) for n in leading[:_SEEDS]}
        for slot, cosine in list(nearest.items())[:_SEEDS]:
            seeds[slot] = max(seeds.get(slot, 0), cosine)
        walked = lanes.walk(
            found, {slot: one for slot, one in seeds.items() if one >= meaning.CLOSE}
        )
    if not set(walked) <= set(slots.tolist()):
        sure.append(slots[leading])
        slots = _distinct(slots, list(walked))
        known, leading = signals.of(found, slots), leading[:0]
    chosen = _distinct(slots[leading], list(walked), *sure)
    places = np.searchsorted(slots, chosen)
    phrases, passages = signals.in_passages(found, chosen)
    known = {name: values[places] for name, values in known.items()} | {"phrase": phrases}
    support = (max(walked.get(slot, (0,))[0], near.get(slot, (0,))[0]) for slot in chosen.tolist())
    known["graph"] = np.fromiter(support, float)
    balance = _balance(found, tuning, bool(walked or near))
    return Shortlist(chosen, known, passages, walked, balance, best, near)


def _distinct(*some: Slots | list[int]) -> Slots:
    slots = np.sort(np.concatenate([np.asarray(one, np.intp) for one in ([NONE], *some)]))
    return np.asarray(slots[1:][slots[1:] != slots[:-1]])


def _balance(found: Matches, tuning: Tuning, has_graph: bool) -> float:
    if tuning.graph_weight is not None:
        return tuning.graph_weight
    if found.question.is_structural and has_graph:
        return _STRUCTURAL
    return _BROAD if found.question.is_broad else _EVEN


def _parts(known: Signals, tuning: Tuning, graph_weight: float) -> Numbers:
    """By factor and candidate."""
    leaning = {"graph": 2 * graph_weight, "meaning": 2 * (1 - graph_weight)}
    table = _weights(tuple(known))
    kept = [leaning.get(one, 1) * (one not in tuning.without) for one in weights.FACTORS]
    return np.asarray(np.array(kept)[:, None] * table @ np.array(list(known.values()), float))


@lru_cache
def _weights(names: tuple[str, ...]) -> Numbers:
    return np.array([weights.BY_SIGNAL[name] for name in names]).T


def rank(
    found: Matches, listed: Shortlist, boost: Boost | None, now: float, tuning: Tuning
) -> list[Ranked]:
    """Best first; of two that tie, the later. One with no lane matches nothing well."""
    slots, corpus = listed.slots.tolist(), found.corpus
    items = [corpus.items[slot] for slot in slots]
    known = {**listed.signals, **_standing(items, now, found), **(boost.signals if boost else {})}
    known |= {name: known[name] - known[name].min(initial=1) for name in _PRIORS if name in known}
    table = _parts(known, tuning, listed.graph_weight)
    matched = _lanes(known, tuning)
    parts = map(dict, map(zip, repeat(weights.FACTORS), table.T.tolist()))
    ranked = []
    for place, (slot, item, own_parts) in enumerate(zip(slots, items, parts, strict=True)):
        one = Ranked(slot, item, own_parts, _Own(known, place), matched[place])
        if boost:
            one.vector, one.passage = boost.vectors[place], boost.passages.get(slot, 0)
            if slot not in boost.passages:  # Its cosine is only an estimate.
                one.lanes = [lane for lane in one.lanes if lane != "meaning"]
        if listed.passages[place] >= 0:
            one.passage = listed.passages[place]
        if slot in listed.walked:
            _, source, type = listed.walked[slot]
            one.reached_from = (corpus.items[source].id, type)
        if slot in listed.near:
            one.about = listed.near[slot][1]
        if item.harms and "confidence" not in tuning.without:
            doubt = trust.doubt(item.confidence, item.uses, item.harms, item.kind.standing)
            one.parts["confidence"] -= weights.DOUBTED * doubt * one.score
        if item.id:  # Or else it was retired while Postgres was being asked.
            ranked.append(one)
    return in_order(ranked)


def in_order(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda one: (bool(one.lanes), one.score, one.slot), reverse=True)


def _standing(items: Sequence[Item], now: float, found: Matches) -> Signals:
    goal = 1 if found.question.asks_for_goals else weights.UNASKED_GOAL
    rows = [_lasting(item.kind, item.confidence, item.uses, item.harms) for item in items]
    standing, use, tier, confidence, is_goal = np.array(rows).reshape(-1, 5).T
    idle = now - np.array([item.last_used_at or item.created_at for item in items])
    return {
        "standing": standing,
        "use": use,
        "freshness": trust.freshness(tier, idle),
        "confidence": confidence,
        "open_goal": goal * is_goal,
    }


@lru_cache(maxsize=4096)
def _lasting(kind: Kind, confidence: float, uses: int, harms: int) -> tuple[float, ...]:
    """Most candidates agree in all of these."""
    believed = trust.belief(confidence, uses, harms, kind.standing).mean
    tier = trust.tier(kind.presence)
    return weights.STANDING[kind.standing], trust.use(uses), tier, believed, kind.is_open_goal


def _lanes(known: Signals, tuning: Tuning) -> list[list[str]]:
    """The ways in which each candidate matches the query."""

    nothing = np.zeros(len(known["cover"]))

    def most(*names: str) -> Numbers:
        return reduce(np.maximum, (known.get(name, nothing) for name in names))

    matches: dict[Factor, Numbers] = {
        "identifiers": known["identifier"] > 0,
        "words": most("cover", "word_form") > 0,
        "context": most("answers", "refers_back", "short_reply") >= _IN_CONTEXT,
        "meaning": most("similarity") >= meaning.CLOSE,
        "dates": most("day", "month", "year") >= _IN_PERIOD,
        "graph": known["graph"] > 0,
        "goal": known["open_goal"] == 1,
    }
    names = [name for name in matches if name not in tuning.without]
    holds = (
        np.array([matches[name] for name in names])
        .reshape(len(names), len(known["cover"]))
        .T.tolist()
    )
    return [list(compress(names, row)) for row in holds]
