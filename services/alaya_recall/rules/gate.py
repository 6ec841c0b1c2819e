"""Whether a prompt that asked for nothing gets any memory, and which."""

import math
import re
from collections.abc import Sequence

from alaya_recall.rules import terms, trust, weights
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import CLOSE, Meaning
from alaya_recall.rules.ranking import Ranked

_AROUND = 20  # The nearest memories, whose mean cosine says whether the prompt is on topic at all.
_WEIGHTY = 20  # About four rare words.
_RAMBLING = 12  # Terms. Past this, some match by chance.
_LARGE = 2000  # Memories. Chance matches grow with the workspace, and were measured up to here.
# A match this direct needs nothing else, however small the workspace or odd the topic.
_SURE_COSINE, _SURE_COVER = 0.55, 0.7
# A name that only code has, unlike "GitHub" or "3.11".
_CODE = re.compile(r"\w_\w|/\w+\.\w|^--|^[a-z]{2,}[A-Z][a-z]|[a-z][A-Z][a-z]+[A-Z]")
_BEHIND = 5.0  # In log-odds. A memory further behind the best is less than 1% as likely.
_SOME_WORDS = 0.2
_WELL_TRODDEN = 2.0  # A path's sway, which is more than any hint has.


def _best(ranked: Sequence[Ranked]) -> Ranked:
    """Not one that leads only because it corrects the best match, or a path leads to it."""
    return max(
        ranked[:3],
        key=lambda one: (bool(one.lanes), one.score - one.parts["currency"] - one.parts["paths"]),
    )


def evidence(found: Matches, ranked: Sequence[Ranked], meant: Meaning | None) -> dict[str, float]:
    """A raw score gates badly: what tells is how much of the prompt the workspace knows."""
    best, asked = _best(ranked).signals, found.asked
    specific = sum(asked.values())
    facts = {
        "bias": 1.0,
        "cover": best["cover"],
        "phrase": best["phrase"],
        "identifier": best["identifier"],
        "known": min((specific - sum(asked[term] for term in found.unknown)) / _WEIGHTY, 1),
        "specific": min(specific / _WEIGHTY, 1),
        "rambling": min(math.log(max(len(asked) / _RAMBLING, 1)), 1),
        "size": math.log(min(found.count, _LARGE) or 1) / 5,
        "joined_script": float(any(map(terms.JOINED.match, asked))),
    }
    if meant:
        cosines = sorted((one.signals["similarity"] for one in ranked), reverse=True)[:_AROUND]
        facts |= {
            "closest": cosines[0],
            "around": sum(cosines) / len(cosines),
            "work": meant.calibration.sounds_like_work(meant.whole),
        }
    return facts


def opens(found: Matches, ranked: Sequence[Ranked], meant: Meaning | None) -> bool:
    if not ranked or not ranked[0].lanes:
        return False
    if _is_direct(found, _best(ranked)):
        return True
    table = weights.GATE if meant else weights.LEXICAL_GATE
    return sum(table[name] * value for name, value in evidence(found, ranked, meant).items()) > 0


def _is_direct(found: Matches, one: Ranked) -> bool:
    own = one.signals
    return (
        own.get("similarity", 0) >= _SURE_COSINE
        or (own["cover"] >= _SURE_COVER and own["identifier"] + own["phrase"] > 0)
        or any(_CODE.search(word) for word in found.words_in(one.slot, whole=True))
        or "goal" in one.lanes
    )


def objection(one: Ranked, best: Ranked) -> str | None:
    """Why a memory is not worth the model's attention, though the gate is open."""
    item, own = one.item, one.signals
    if item.harms and item.kind.standing != "locked" and item.believed < trust.DISTRUSTED:
        return "It was reported as harmful too often to be given unasked."
    is_near = own.get("similarity", 0) >= CLOSE or own["cover"] >= _SOME_WORDS
    is_led_to = one.parts["currency"] or one.parts["paths"] >= _WELL_TRODDEN
    other_lanes = set(one.lanes) - {"words", "meaning", "paths"}
    if not one.lanes or not (is_near or one is best or is_led_to or other_lanes):
        return "It matches too little of the prompt."
    if best.score - one.score > _BEHIND:
        return "It is far behind the best match."
    return None
