"""How far a memory is believed, and how much it is in use. Only reports and rivals move these."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alaya.vocabulary import Presence, Standing

_PRIOR = 4.0  # The stated confidence is worth this many reports.
_HARM = 2.0  # A report of harm is rarer than one of use, and says more.
_CERTAIN = 0.95  # Even what was stated as certain can be doubted.
DISTRUSTED = 0.4  # Three reports of harm take a stated memory below this, if none says it helped.

# The tiers' factors and the 30 days are those that clients of the `soul.*` tools expect.
_TIERS: dict[Presence, float] = {"hot": 1.0, "warm": 0.7}
_COLD = 0.45
_FRESH = 30 * 86_400


class Belief(NamedTuple):
    """A Beta(alpha, beta) distribution."""

    alpha: float
    beta: float

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)


def belief(stated: float, uses: int, harms: int, standing: Standing, rivals: int = 0) -> Belief:
    """A lock was decided by a person, and feedback does not undo that. Each accepted memory that
    contradicts it counts as one report against it, for as long as it does."""
    prior = min(max(stated, 1 - _CERTAIN), _CERTAIN)
    if standing == "locked":
        uses = harms = rivals = 0
    return Belief(_PRIOR * prior + uses, _PRIOR * (1 - prior) + _HARM * harms + rivals)


def doubt(stated: float, uses: int, harms: int, standing: Standing) -> float:
    """The share of its confidence that reports of harm have cost it."""
    return 1 - belief(stated, uses, harms, standing).mean / belief(stated, uses, 0, standing).mean


def use(uses: int) -> float:
    """Each use counts half the one before."""
    return 1 - 0.5 ** min(uses, 64)


def tier(presence: Presence) -> float:
    return _TIERS.get(presence, _COLD)


def freshness(tiers: NDArray[Any], idle_seconds: NDArray[Any]) -> NDArray[Any]:
    """Half is its tier's, and half fades while it is not used."""
    return np.asarray(tiers * (1 + np.clip(1 - idle_seconds / _FRESH, 0, 1)) / 2)
