"""Where a question's terms occur, among the objects that pass the filter."""

import math
from collections import defaultdict
from typing import NamedTuple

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
_FORMS = 64
_NAME = 0.1  # A speaker's name says who, and in a text it is mostly a greeting.
_NOWHERE = np.zeros(0, np.intp)


def saturated(counts: Numbers) -> Numbers:
    return counts * (_K1 + 1) / (counts + _K1)


class _Found(NamedTuple):
    slots: Slots
    marks: Numbers
    akin: list[Slots]


class Matches:
    """Rarity is counted among what passes, so that a score tells nothing of hidden texts.

    The corpus may grow while a search waits for Postgres. This sees it as it was at the start.
    """

    def __init__(self, corpus: Corpus, question: Question, only: Filter) -> None:
        self.corpus, self.question, self.only = corpus, question, only
        self.passes: Mask = corpus.passing(only)
        self.count, size = int(np.count_nonzero(self.passes)), len(self.passes)
        self._columns = {name: column[:size] for name, column in corpus.columns.items()}
        self._usual_length = max(float(self["length"] @ self.passes) / max(self.count, 1), 1)
        self.speakers = self._named_speakers()

        looked_up = {term: self._look_up(term) for term in question.terms}
        having = {term: len(one.slots) for term, one in looked_up.items()}
        weights = {term: self._weight(term, count) for term, count in having.items()}
        occurring = [term for term, one in looked_up.items() if having[term] or one.akin]
        found = {t: looked_up[t] for t in sorted(occurring, key=weights.__getitem__)[-_TERMS:]}
        # What was pasted may match, and is not missed where it does not.
        self.asked = {
            term: weights[term] for term, one in question.terms.items() if not one.is_pasted
        }
        self.weights = self.asked | {term: weights[term] for term in found}
        self.unknown = [term for term in self.asked if not having[term]]
        self.asked_for = sum(sorted(self.asked.values())[-_ASKED_FOR:]) or 1
        # Those that are searched for, with a row each in `marks`.
        self.terms = [term for term in question.terms if term in found]
        self.weight = np.array([self.weights[term] for term in self.terms], np.float32)
        self.occurs = np.array([having[term] > 0 for term in self.terms], bool)
        self.marks = np.zeros((len(found), size), np.uint8)
        self.bm25 = np.zeros(size, np.float32)
        self.sessions = np.zeros(corpus.conversation_count)
        is_first = self.passes & (self["before"] == NONE) & (self["conversation"] > 0)
        conversations = int(np.count_nonzero(is_first))
        for row, term in enumerate(self.terms):
            self._score(row, term, found[term], conversations)

    def __getitem__(self, column: str) -> Numbers:
        return self._columns[column]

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

    def words_in(self, slot: int, *, whole: bool = False) -> list[str]:
        """The query's words that an object has; or only the identifiers that it has `whole`."""
        marks = zip(self.terms, self.marks[:, slot].tolist(), strict=True)
        has = (self.question.terms[term] for term, mark in marks if mark & gist.COUNT)
        return list(dict.fromkeys(term.word for term in has if term.is_identifier or not whole))

    @property
    def identifiers(self) -> set[str]:
        return {term.word for term in self.question.terms.values() if term.is_identifier}

    def _named_speakers(self) -> dict[str, list[int]]:
        """By the term that names each, in the query's order."""
        named = defaultdict(list)
        for term in self.question.terms:
            for code in self.corpus.speakers.get(term, ()):
                if (self.passes & (self["speaker"] == code)).any():
                    named[term].append(code)
        return named

    def _look_up(self, term: str) -> _Found:
        asked = self.question.terms[term]
        forms = () if asked.is_identifier or asked.is_pasted else self._forms(term)
        akin = [slots for form in forms if len(slots := self._postings(form)[0])]
        return _Found(*self._postings(term), akin)

    def _postings(self, term: str) -> tuple[Slots, Numbers]:
        if term not in self.corpus.postings:
            return _NOWHERE, _NOWHERE
        packed = np.array(self.corpus.postings[term], np.uint32)
        slots = (packed >> 8).astype(np.intp)
        kept = self.passes.take(slots)
        return slots[kept], packed[kept] & 255

    def _forms(self, term: str) -> list[str]:
        """`config` and `configur`, or a word and its misspelt ending."""
        forms = [
            other
            for other in self.corpus.kin.get(term[:KIN], ())
            if other != term and (other.startswith(term[:6]) or term.startswith(other))
        ]
        return sorted(forms, key=lambda form: (len(form), form))[:_FORMS]

    def _weight(self, term: str, having: int) -> float:
        emphasis = self.question.terms[term].emphasis * (_NAME if term in self.speakers else 1)
        return emphasis * _rarity(having + _HAVING * (term in _VAGUE), self.count)

    def _score(self, row: int, term: str, found: _Found, conversations: int) -> None:
        for slots in found.akin:
            self.marks[row, slots] = AKIN
        self.marks[row, found.slots] = found.marks
        counts = (found.marks & gist.COUNT).astype(np.float32)
        self.bm25[found.slots] += self.weights[term] * saturated(counts / self.norm(found.slots))
        spread = np.bincount(self["conversation"][found.slots], counts, len(self.sessions))
        spread[0] = 0  # What is in no conversation.
        having = int(np.count_nonzero(spread))
        rarity = _rarity(having, max(conversations, having))
        self.sessions += self.question.terms[term].emphasis * rarity * saturated(spread)


def _rarity(having: int, total: int) -> float:
    return math.log1p((total + _UNSEEN - having + 0.5) / (having + 0.5))
