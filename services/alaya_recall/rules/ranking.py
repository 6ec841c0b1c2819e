"""Scoring candidates. Similarity is added to the word match, and never changes standing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from alaya.vocabulary import Standing

VERSION = 1  # Recorded with each delivery. Raise it with any change to the scores.

# The weights add up to 1, and are set by judgement, not fitted to a data set. Words outweigh
# meaning, so that similarity only reorders close matches; standing and use settle near ties.
WORDS = 0.40
MEANING = 0.35
SPEAKER = 0.13
STANDING: dict[Standing, float] = {"locked": 0.08, "active": 0.07, "draft": 0.02}
USE = 0.04
# With no word in common, unrelated sentences mostly stay under this cosine in the default model.
LEAST_SIMILARITY = 0.2


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    standing: Standing
    passage: int = 0
    bm25: float = 0.0
    similarity: float = 0.0
    names_speaker: bool = False
    uses: int = 0
    evidence: Sequence[str] = ()
    seq: int = 0  # Its place in the log.


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def rank(candidates: Sequence[Candidate]) -> list[Ranked]:
    """Best first; of two that tie, the later."""
    best = max((candidate.bm25 for candidate in candidates), default=0) or 1
    ranked = [
        Ranked(candidate, _parts(candidate, best))
        for candidate in candidates
        if candidate.bm25 or candidate.similarity >= LEAST_SIMILARITY
    ]
    ranked.sort(key=lambda one: (one.score, one.candidate.seq, one.candidate.id), reverse=True)
    return _one_slot_each(ranked)


def _parts(candidate: Candidate, best_bm25: float) -> dict[str, float]:
    return {
        "words": WORDS * candidate.bm25 / best_bm25,
        "meaning": MEANING * min(max(candidate.similarity, 0), 1),
        "speaker": SPEAKER * candidate.names_speaker,
        "standing": STANDING.get(candidate.standing, 0),
        "use": USE * (1 - 0.5 ** min(candidate.uses, 64)),  # Each use counts half the one before.
    }


def _one_slot_each(ranked: list[Ranked]) -> list[Ranked]:
    """A memory takes the place of the evidence that it was drawn from."""
    drawn: dict[str, Ranked] = {}
    for one in ranked:
        for source in one.candidate.evidence:
            drawn.setdefault(source, one)
    slots: dict[str, Ranked] = {}
    for one in ranked:
        is_evidence = one.candidate.standing == "evidence"
        taker = drawn.get(one.candidate.id, one) if is_evidence else one
        slots.setdefault(taker.candidate.id, taker)
    return list(slots.values())


def within_budget(costs: Iterable[int], budget: int) -> list[int]:
    """Which results fit, by position. One that is too large does not shut out those after it."""
    kept = []
    for position, cost in enumerate(costs):
        if cost <= budget:
            kept.append(position)
            budget -= cost
    return kept


def reason(ranked: Ranked, matched: Sequence[str], speaker: str | None) -> str:
    candidate, parts = ranked.candidate, []
    if matched:
        parts.append("matches " + ", ".join(f'"{word}"' for word in matched[:6]))
    if candidate.similarity >= LEAST_SIMILARITY:
        parts.append(f"close in meaning ({candidate.similarity:.2f})")
    if candidate.names_speaker:
        parts.append(f"said by {speaker}, whom the query names")
    if candidate.uses:
        parts.append("used once before" if candidate.uses == 1 else f"used {candidate.uses} times")
    sentence = "; ".join(parts) or "matches the query"
    return f"{sentence[0].upper()}{sentence[1:]}."
