"""Whether two statements say the same, cannot both hold, or are only about the same thing."""

from alaya_governance.rules.comparing.announcing import is_correction
from alaya_governance.rules.comparing.judging import Neighbour, Relation, doubtful, judge, may_merge
from alaya_governance.rules.comparing.weighing import Odds, Pair, fitted, odds_of, terms, weigh

__all__ = [
    "Neighbour",
    "Odds",
    "Pair",
    "Relation",
    "doubtful",
    "fitted",
    "is_correction",
    "judge",
    "may_merge",
    "odds_of",
    "terms",
    "weigh",
]
