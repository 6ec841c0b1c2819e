"""Stage 4: what embeddings add. It is added to the score, and never changes standing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from alaya_recall.rules import gist, terms
from alaya_recall.rules.calibration import Calibration
from alaya_recall.rules.corpus import Numbers, Slots
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.signals import Signals

# With no word in common, unrelated sentences mostly stay under this cosine in the default model.
CLOSE = 0.2
_ANY_WORD = 0.15  # What a word counts for in the query's vector, before its rarity.


@dataclass(frozen=True, slots=True)
class Embedded:
    """A query, with a row for each of its words. A server gives one row for the whole."""

    words: Sequence[str]
    rows: Numbers


class Meaning:
    """The query's vector, in which rare words count most, and a vector for each of its terms."""

    def __init__(self, embedded: Embedded, found: Matches, calibration: Calibration) -> None:
        self.calibration = calibration
        has = np.zeros((len(found.terms), len(embedded.words)), np.float32)
        rows = {term: row for row, term in enumerate(found.terms)}
        weight, heaviest = np.zeros(len(embedded.words)), max(found.weights.values(), default=1)
        counted = np.full(len(weight), _ANY_WORD)
        for place, word in enumerate(embedded.words):
            for part in map(terms.read, terms.words(word)):
                for term in (*part.stems, *part.identifiers):
                    weight[place] = max(weight[place], found.weights.get(term, 0))
                    if term in found.speakers and len(found.weights) > 1:
                        counted[place] = weight[place] = 0
                    if term in rows:
                        has[rows[term], place] = 1
        self.vector = unit((counted + weight / heaviest + 1e-6) @ embedded.rows)
        self.whole = unit(embedded.rows.sum(axis=0))
        self.word_vectors = unit(embedded.rows)
        self.word_shares = weight / weight.sum() if weight.any() else counted / counted.sum()
        self.word_terms = has


def unit(vectors: Numbers) -> Numbers:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


@dataclass(frozen=True, slots=True)
class Vectors:
    """Stored vectors: a row for each passage that was fetched."""

    slots: Slots
    passages: Slots
    rows: Numbers


@dataclass(frozen=True, slots=True)
class Boost:
    signals: Signals
    passages: Mapping[int, int]  # The closest of each candidate that has a vector.
    vectors: Numbers  # Each candidate's first passage, or zeros.


def boost(found: Matches, slots: Slots, meaning: Meaning, stored: Vectors, cover: Numbers) -> Boost:
    rows = np.vstack((stored.rows, np.zeros_like(meaning.vector)))  # Row -1 is for what has none.
    cosines = meaning.calibration(rows @ meaning.vector)
    order = np.argsort(cosines[:-1])
    closest = dict(zip(stored.slots[order].tolist(), order.tolist(), strict=True))
    opening = np.flatnonzero(stored.passages == 0)
    first = dict(zip(stored.slots[opening].tolist(), opening.tolist(), strict=True))

    def row_in(chosen: dict[int, int], some: Slots) -> Slots:
        return np.array([chosen.get(slot, -1) for slot in some.tolist()], np.intp)

    before = found.step(slots, "before")
    best, own = row_in(closest, slots), row_in(first, slots)
    previous, following = row_in(first, before), row_in(first, found.step(slots, "after"))
    # What is not embedded yet gets the cosine that is usual for its words, or it would sink.
    similarity = np.where(best < 0, 0.6 * cover, cosines[best])
    earlier, later = (np.where(one < 0, similarity, cosines[one]) for one in (previous, following))
    conversation = found["conversation"][slots]
    in_session = (conversation[:, None] == conversation) & (conversation > 0)
    unmatched = meaning.word_terms.T @ (found.marks[:, slots] & gist.COUNT > 0) == 0

    def near_words(passages: Slots) -> Numbers:
        """How close the passages come to those of the query's words that the text lacks."""
        near = meaning.calibration(meaning.word_vectors @ rows[passages].T)
        return np.asarray(meaning.word_shares @ (near * unmatched))

    def unlike(others: Slots) -> Numbers:
        return 1 - meaning.calibration(np.einsum("ij,ij->i", rows[own], rows[others]))

    signals = {
        "similarity": similarity,
        "opening": np.where(own < 0, similarity, cosines[own]),
        "near_words": near_words(best),
        "near_statement": np.maximum(similarity - CLOSE, 0) * (conversation == 0),
        "near_previous": earlier,
        "near_words_before": near_words(np.where(previous < 0, best, previous)),
        "near_question": earlier * (found["traits"][before] & gist.ASKS > 0),
        "near_next": later,
        "near_session": np.maximum((in_session * similarity).max(axis=1, initial=0), similarity),
        "turns_to_it": np.maximum(similarity - earlier, 0),
        "new_subject": unlike(previous),
        "not_echoed": unlike(following),
    }
    passages = {slot: int(stored.passages[row]) for slot, row in closest.items()}
    return Boost(signals, passages, rows[own])
