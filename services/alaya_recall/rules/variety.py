"""Last of all: a turn gives way a little if a better one says much the same, so that the first
few results are not one remark made several times. What `currency` has placed stays put."""

import numpy as np

from alaya_recall.rules.calibration import Calibration
from alaya_recall.rules.ranking import Ranked, Tuning, in_order

_PLACED = 10
# The middle of the range over which hit@5 gains, with each conversation left out of the fit.
_ALIKE, _WEIGHT = 0.4, 4.0
_MOST = 0.3  # Of a score.


def spread(ranked: list[Ranked], calibration: Calibration, tuning: Tuning) -> list[Ranked]:
    placed = {
        id
        for one in ranked
        if (
            others := [
                *one.conflicts,
                *one.replaced_by,
                *one.older_than,
                *filter(None, [one.prevails_over]),
            ]
        )
        for id in (one.item.id, *others)
    }
    turns = [
        one
        for one in ranked
        if one.lanes
        and one.item.conversation
        and one.vector is not None
        and one.item.id not in placed
    ]
    if len(turns) < 3 or "variety" in tuning.without:
        return ranked
    vectors, scores = (
        np.array([one.vector for one in turns]),
        np.array([one.score for one in turns]),
    )
    losses, is_left = np.zeros(len(turns)), np.ones(len(turns), bool)
    for _ in range(min(_PLACED, len(turns))):
        best = int(np.where(is_left, scores - losses, -np.inf).argmax())
        is_left[best] = False
        loss = np.minimum(_WEIGHT * (calibration(vectors @ vectors[best]) - _ALIKE), _MOST * scores)
        losses = np.where(is_left, np.maximum(losses, loss), losses)
    for one, lost in zip(turns, losses.tolist(), strict=True):
        one.parts["variety"] -= lost
    return in_order(ranked)
