"""Where a question's terms occur, among the objects that pass the filter."""

from collections import defaultdict

import numpy as np

from alaya_recall.rules import gist, lexicon, terms
from alaya_recall.rules.corpus import KIN, NONE, Corpus, Mask, Numbers, Slots
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.question import Question

AKIN = 128  # A mark beside those of `gist`: a longer or shorter form of the term occurs.

_K1, _B = 1.2, 0.6  # BM25's.
_UNSEEN = 20  # Texts that rarity is smoothed with, or in a tiny workspace nothing would be rare.
_HAVING = 8  # How many of those texts have each vague word.
_VAGUE = frozenset(map(terms.stem, lexicon.VAGUE))
_TERMS = 32  # The weightiest that occur. The others of a long prompt cost time and move little.
_ASKED_FOR = 12  # A text that has this many of a long prompt's terms covers it.
_FORMS = 4
_NAME = 0.1  # A speaker's name says who, and in a text it is mostly a greeting.


def saturated(counts: Numbers) -> Numbers:
    return counts * (_K1 + 1) / (counts + _K1)


class Matches:
    """Rarity is counted among what passes, so that a score tells nothing of hidden texts.

    The corpus may grow while a search waits for Postgres. This sees it as it was at the start.
    """

    def __init__(self, corpus: Corpus, question: Question, only: Filter) -> None:
        self.corpus, self.question, self.only = corpus, question, only
        self.passes: Mask = corpus.passing(only)
        self.count = int(np.count_nonzero(self.passes))
        size = len(self.passes)
        self._columns = {name: column[:size] for name, column in corpus.columns.items()}
        self._usual_length = max(float(self["length"] @ self.passes) / max(self.count, 1), 1)
        self.speakers = self._named_speakers()
        self.weights, found = self._weigh()
        self.terms = list(found)
        self.weight = np.array([self.weights[term] for term in found], np.float32)
        self.occurs = np.array([len(found[term][0]) > 0 for term in found], bool)
        self.asked_for = sum(sorted(self.weights.values())[-_ASKED_FOR:]) or 1
        self.marks = np.zeros((len(found), size), np.uint8)
        self.bm25 = np.zeros(size, np.float32)
        self.sessions = np.zeros(corpus.conversation_count)
        for row, (term, (slots, marks)) in enumerate(found.items()):
            for form in self._forms(term):
                kin = self._postings(form)[0]
                self.marks[row, kin] = AKIN
            self.marks[row, slots] = marks
            counts = (marks & gist.COUNT).astype(np.float32)
            self.bm25[slots] += self.weights[term] * saturated(counts / self.norm(slots))
            spread = np.bincount(self["conversation"][slots], counts, len(self.sessions))
            rarity = _rarity(int(np.count_nonzero(spread)), len(spread))
            self.sessions += question.terms[term].emphasis * rarity * saturated(spread)
        self.sessions[0] = 0

    def __getitem__(self, column: str) -> Numbers:
        return self._columns[column]

    @property
    def unknown(self) -> list[str]:
        """The question's terms that nothing which passes has."""
        known = {term for term, occurs in zip(self.terms, self.occurs, strict=True) if occurs}
        return [term for term in self.weights if term not in known and term not in self._spare]

    def norm(self, slots: Slots) -> Numbers:
        lengths: Numbers = self["length"][slots]
        return 1 - _B + _B / self._usual_length * lengths

    def step(self, slots: Slots, way: str) -> Slots:
        """The turn `before` or `after` each of these, or NONE."""
        beside = self[way][slots]
        beside[beside >= len(self.passes)] = NONE
        return np.where(self.passes[beside], beside, NONE)

    def passing(self, slots: list[int]) -> list[int]:
        return [slot for slot in slots if slot < len(self.passes) and self.passes[slot]]

    def _named_speakers(self) -> dict[str, list[int]]:
        """By the term that names each, in the query's order."""
        named = defaultdict(list)
        for term in self.question.terms:
            for code in self.corpus.speakers.get(term, ()):
                if (self.passes & (self["speaker"] == code)).any():
                    named[term].append(code)
        return named

    def _weigh(self) -> tuple[dict[str, float], dict[str, tuple[Slots, Numbers]]]:
        """Every term's weight; and the postings of those that are searched for."""
        asked, postings = self.question.terms, self.corpus.postings
        known = [term for term in asked if term in postings or self._forms(term)]
        if len(known) > 2 * _TERMS:  # By the whole workspace's counts, which cost nothing to get.
            known.sort(key=lambda one: (len(postings.get(one, ())) or self.count) / asked[one][1])
        found = {term: self._postings(term) for term in known[: 2 * _TERMS]}
        weights = {
            term: one.emphasis
            * (_NAME if term in self.speakers else 1)
            * _rarity(
                (len(found[term][0]) if term in found else 0) + _HAVING * (term in _VAGUE),
                self.count,
            )
            for term, one in asked.items()
            if term in found or term not in postings
        }
        best = set(sorted(found, key=lambda one: (not len(found[one][0]), -weights[one]))[:_TERMS])
        self._spare = found.keys() - best
        return weights, {term: found[term] for term in asked if term in best}

    def _postings(self, term: str) -> tuple[Slots, Numbers]:
        packed = np.array(self.corpus.postings.get(term, ()), np.uint32)
        slots = (packed >> 8).astype(np.intp)
        kept = self.passes[slots]
        return slots[kept], packed[kept] & 255

    def _forms(self, term: str) -> list[str]:
        """`config` and `configur`, or a word and its misspelt ending."""
        if len(self.question.terms) > _TERMS or self.question.terms[term].is_identifier:
            return []
        forms = [
            other
            for other in self.corpus.kin.get(term[:KIN], ())
            if other != term and (other.startswith(term[:6]) or term.startswith(other))
        ]
        return sorted(forms, key=len)[:_FORMS]


def _rarity(having: int, total: int) -> float:
    return float(np.log1p((total + _UNSEEN - having + 0.5) / (having + 0.5)))
