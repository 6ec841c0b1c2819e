"""Stage 2: choosing what is worth scoring. The lane of vectors is a query to Postgres."""

import numpy as np

from alaya.vocabulary import EdgeType
from alaya_recall.rules.corpus import Numbers, Slots
from alaya_recall.rules.matches import Matches

WORDS = 150
NEAREST = 30
_IDENTIFIERS = 20
_DATED = 60
_RULES = 20
_ANSWERED = 40  # The best matches, whose neighbouring turns may be the answer.
_WALKED = 32
_HOPS = 2
# What an edge passes on, and how much of that is left for a second hop. The first three are the
# figures that clients of the `soul.*` tools expect. The others only bring the far side into view.
_EDGES: dict[EdgeType, tuple[float, float]] = {
    "supports": (1.0, 0.5),
    "derives_from": (0.5, 0.6),
    "recalls": (0.3, 0.3),
    "exception_to": (0.5, 0.0),
    "supersedes": (0.3, 0.0),
    "contradicts": (0.3, 0.0),
    "incompatible_with": (0.3, 0.0),
}


def best(slots: Slots, scores: Numbers, count: int) -> Slots:
    """Best first; of two that tie, the later."""
    if len(slots) > count:
        kept = scores >= np.partition(scores, -count)[-count]
        slots, scores = slots[kept], scores[kept]
    return slots[np.lexsort((slots, scores))[::-1][:count]]


def by_words(found: Matches, extra: int) -> Slots:
    """BM25, leaning as the score will; then the turns around the best."""
    slots = np.flatnonzero(found.bm25)
    if len(slots) < WORDS:
        slots = np.flatnonzero(found.marks.any(axis=0))
    lean = np.ones(len(slots), np.float32)
    for codes in found.speakers.values():
        for code in codes:
            lean += 0.5 * (found["speaker"][slots] == code)
    if not found.question.addresses_assistant:
        lean -= 0.3 * found["by_assistant"][slots]
    if period := found.question.period:
        lean += period.closeness(found["created_at"][slots])
    hits = best(slots, found.bm25[slots] * lean, WORDS + extra)
    after = found.step(hits[:_ANSWERED], "after")
    around = (after, found.step(after, "after"), found.step(hits[:_ANSWERED], "before"))
    return np.concatenate((hits, *around))


def by_identifier(found: Matches) -> Slots:
    rows = [row for row, term in enumerate(found.terms) if found.question.terms[term].is_identifier]
    slots = np.flatnonzero(found.marks[rows].any(axis=0)) if rows else np.zeros(0, np.intp)
    return best(slots, found.bm25[slots], _IDENTIFIERS)


def by_date(found: Matches) -> Slots:
    if not (period := found.question.period):
        return np.zeros(0, np.intp)
    slots = np.flatnonzero(found.passes)
    closeness = period.closeness(found["created_at"][slots])
    near = closeness > 0.3
    return best(slots[near], closeness[near], _DATED)


def locks_and_goals(found: Matches) -> Slots:
    """They are always scored, so that a crowd of better matches cannot hide one."""
    items, present = found.corpus.items, found.passing(list(found.corpus.ever_present))
    locks = np.array([slot for slot in present if items[slot].kind.standing == "locked"], np.intp)
    goals = np.array([slot for slot in present if items[slot].kind.is_open_goal], np.intp)
    return np.concatenate([best(some, found.bm25[some], _RULES) for some in (locks, goals)])


def walk(found: Matches, seeds: dict[int, float]) -> dict[int, tuple[float, int, EdgeType]]:
    """Each object reached over accepted edges: its support, where from, and over which type."""
    corpus = found.corpus
    reached: dict[int, tuple[float, int, EdgeType]] = {}
    frontier = [(strength, slot, slot) for slot, strength in seeds.items()]
    for _ in range(_HOPS):
        steps = sorted(
            (
                (strength * _EDGES[link.type][0], other, slot, seed, link.type)
                for strength, slot, seed in frontier
                for link in corpus.links.get(corpus.items[slot].id, ())
                for other in found.passing(corpus.slots_of([link.other]))
                if other != seed
            ),
            reverse=True,
        )
        frontier = []
        for support, other, slot, seed, type in steps:
            if other not in reached and len(reached) < _WALKED:
                reached[other] = (support, slot, type)
                if onward := support * _EDGES[type][1]:
                    frontier.append((onward, other, seed))
    return reached
