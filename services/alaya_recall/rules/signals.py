"""Stage 3: what a candidate has for it, without a model. Each signal is between 0 and 1."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from alaya_recall.rules import gist
from alaya_recall.rules.corpus import Numbers, Slots
from alaya_recall.rules.matches import AKIN, Matches, saturated

Signals = dict[str, Numbers]

_EARLIER = 8  # Turns, over which a conversation keeps its subject.
_OWN = 2  # A candidate's place among the turns around it, which run from later to earlier.
_FADED = 0.75 ** np.arange(1, _EARLIER)
_SHORT = 10  # Terms. A shorter turn leans on what was said before it.


def of(found: Matches, slots: Slots) -> Signals:
    return {
        **_words_and_context(found, slots),
        **_speaker(found, slots),
        **_dates(found, slots),
        **_form(found, slots),
    }


def _words_and_context(found: Matches, slots: Slots) -> Signals:
    """An answer rarely repeats its question's words. The turns around it do."""
    around = [found.step(slots, "after")]
    around = [found.step(around[0], "after"), around[0], slots]
    for _ in range(_EARLIER):
        around.append(found.step(around[-1], "before"))
    places = np.array(around)
    marks = found.marks[:, places].swapaxes(0, 1)  # By distance, term and candidate.
    counts = (marks & gist.COUNT) / found.norm(places)[:, None, :]
    later, own, previous, earlier_ones = (
        counts[0],
        counts[_OWN],
        counts[_OWN + 1],
        counts[_OWN + 2 :],
    )
    mark = marks[_OWN]
    has, weight, plain = own > 0, found.weight, saturated(own)
    best = float(found.bm25.max()) or 1
    occurring = min(float(weight @ found.occurs), found.asked_for) or 1

    def share(matched: ArrayLike, whole: float = occurring) -> Numbers:
        return np.asarray(np.minimum(weight @ np.asarray(matched) / whole, 1))

    def added(more: Numbers) -> Numbers:
        """What these counts from other turns would add to its BM25."""
        return share(saturated(own + more) - plain, best)

    asked = [found.question.terms[term] for term in found.terms]
    is_identifier = np.array([term.is_identifier for term in asked], bool)
    counted = np.array(
        [
            one.emphasis * (t not in found.speakers)
            for t, one in zip(found.terms, asked, strict=True)
        ]
    )
    is_turn, traits = found["conversation"][slots] > 0, found["traits"][slots]
    was_asked, cover = marks[_OWN + 1] & gist.ASKED > 0, share(has, found.asked_for)
    earlier = added(np.einsum("d,dtc->tc", _FADED, earlier_ones))
    session = found.sessions[found["conversation"][slots]] / (found.sessions.max() or 1)
    return {
        "cover": cover,
        "statement": cover * ~is_turn,
        "bm25": found.bm25[slots] / best * is_turn,
        "word_form": share(mark == AKIN, found.asked_for),
        "identifier": share(
            has & is_identifier[:, None], float(weight @ (is_identifier & found.occurs)) or 1
        ),
        # The rest are for turns alone. This is the terms in sentences about the speaker.
        "told": share(mark & gist.TOLD > 0, best) * is_turn,
        "answers": added(previous * was_asked),
        "with_question": share(has | was_asked) ** 2 * is_turn,
        # How many of the terms, rare or not, are in it or in the two turns before.
        "exchange": counted @ counts[_OWN : _OWN + 3].any(axis=0) / max(len(asked), 1) * is_turn,
        "nearby": share(counts[: _OWN + 5].any(axis=0)) * is_turn,
        "earlier": earlier,
        "short_reply": earlier * np.exp(-found["length"][slots] / _SHORT),
        "refers_back": added(previous + earlier_ones[0]) * (traits & gist.REFERS > 0),
        "later": added(later),
        "session": session,
        "continues": share(has & (previous > 0), best),
        # What an assistant brought up is its own; the rest only echoes the user.
        "brought_up": share(has & (previous == 0)) * found["by_assistant"][slots],
    }


def _speaker(found: Matches, slots: Slots) -> Signals:
    speakers, named = found["speaker"][slots], list(found.speakers.values())
    first = (speakers[:, None] == named[0]).any(axis=1) if named else np.zeros(len(slots), bool)
    is_addressed = found.question.addresses_assistant
    by_assistant = found["by_assistant"][slots]
    return {
        "named": 1.0 * first * all(codes == named[0] for codes in named),
        "named_first": 1.0 * first,
        "about_self": first * found["personal"][slots],
        "addressed": 1.0 * (by_assistant & is_addressed),
        "asker": 1.0 * (~by_assistant & (found.question.is_about_asker and not is_addressed)),
    }


def _dates(found: Matches, slots: Slots) -> Signals:
    period, nothing = found.question.period, np.zeros(len(slots))
    signals: Signals = dict.fromkeys(("day", "month", "year"), nothing)
    if period:
        size = "day" if period.days == 1 else "month" if period.days <= 31 else "year"
        signals[size] = period.closeness(found["created_at"][slots])
    return signals


def _form(found: Matches, slots: Slots) -> Signals:
    """Whether it looks like the kind of answer that is wanted."""
    traits = found["traits"][slots]
    fitting = traits & found.question.wants
    is_memory = found["conversation"][slots] == 0
    return {
        "gives_time": 1.0 * (fitting & gist.TIME > 0),
        "gives_number": 1.0 * (fitting & gist.NUMBER > 0),
        "gives_name": 1.0 * (fitting & gist.NAME > 0),
        "gives_past": 1.0 * (fitting & gist.PAST > 0),
        "impersonal": 1 - found["personal"][slots] * ~is_memory,
        "dated": 1.0 * (traits & gist.TIME > 0) * bool(found.question.period),
        "names": 1.0 * ((traits & gist.NAME > 0) | is_memory),
        "states": 1.0 * ((traits & gist.ASKS == 0) | is_memory),
        "novelty": found["novelty"][slots] * ~is_memory,
        "substance": np.where(is_memory, 1, np.minimum(found["length"][slots] / 30, 1)),
        "brevity": 1 / (1 + found["length"][slots] / 100),
    }


def in_passages(found: Matches, slots: Slots) -> tuple[Numbers, list[int]]:
    """How much of the query each text has as phrases; and its best passage, or -1."""
    weights = {f" {t} ": found.weights[t] for t in found.terms if t not in found.speakers}
    said = [f" {term} " for term in found.question.sequence if term not in found.speakers]
    phrases = {
        first + second[1:]: (weights[first] + weights[second]) / 2
        for first, second in pairwise(said)
        if first in weights and second in weights
    }
    in_a_row, chosen = np.zeros(len(slots)), [-1] * len(slots)
    rows = [row for row, term in enumerate(found.terms) if term not in found.speakers]
    several = (np.count_nonzero(found.marks[:, slots][rows] & gist.COUNT, axis=0) > 1).tolist()
    items, listed = found.corpus.items, slots.tolist()
    for place in np.flatnonzero(found.bm25[slots]).tolist():
        text = items[listed[place]].passages
        chosen[place] = 0
        if several[place]:
            in_a_row[place] = sum([weight for pair, weight in phrases.items() if pair in text])
        if "\n" not in text:
            continue
        present = [(term, weight) for term, weight in weights.items() if term in text]
        # A count breaks ties between passages, and no more.
        scores = [
            sum(weight + 0.01 * line.count(term) for term, weight in present if term in line)
            for line in text.split("\n")
        ]
        chosen[place] = scores.index(max(scores))
    return np.minimum(in_a_row / max(float(found.bm25.max()), 1), 1), chosen
