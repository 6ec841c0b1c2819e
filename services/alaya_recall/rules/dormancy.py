"""A dormant memory is silent. Whoever asks for it by name is told its id, to wake it by."""

from collections.abc import Sequence

import numpy as np

from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Ranked

_NAMED = 3
_SHORT = 12  # Terms. A longer query is a task, and names nothing.
_COVER = 0.6  # Of the query's weight.


def named(found: Matches, matching: Sequence[Ranked]) -> list[str]:
    """Those that have most of the query, and a word of it that nothing awake has."""
    corpus, asked = found.corpus, found.asked
    if len(asked) > _SHORT or not any(term in corpus.postings for term in found.unknown):
        return []
    held = {
        term: (np.array(corpus.postings[term], np.uint32) >> 8).astype(np.intp)
        for term in asked
        if term in corpus.postings
    }
    slots = np.unique(np.concatenate([held[term] for term in found.unknown if term in held]))
    cover = sum(asked[term] * np.isin(slots, having) for term, having in held.items())
    best = max([_COVER, *(one.signals["cover"] for one in matching[:1])])
    close = (corpus.items[slot] for slot in slots[cover / found.asked_for >= best][::-1].tolist())
    asleep = (one for one in close if one.kind.presence == "dormant")
    return [o.id for o in asleep if not found.only.objection(o.kind._replace(presence="hot"))][
        :_NAMED
    ]
