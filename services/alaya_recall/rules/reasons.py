"""Saying why: a result's factors and its reason, and what went wrong with a poor answer."""

from collections.abc import Sequence

from alaya import ids
from alaya.vocabulary import Miss
from alaya_recall.rules import weights
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Ranked

_WORDS_SHOWN = 6
_USED = {"together": "together with", "instead": "where a search leads with"}
_WEIGHTED = {name: f"weighted_{name}" for name in weights.FACTORS}
_WEAK_COVER, _WEAK_COSINE = 0.3, 0.35


def full_score(ranked: Sequence[Ranked]) -> float:
    """The sum of factors that is reported as 1."""
    return max([weights.FULL, *(one.score for one in ranked[:1])])


def factors(one: Ranked, full: float) -> dict[str, float]:
    """The `weighted_` factors add up to the score, and those that add nothing are left out: most
    do, and an agent reads them all. The others are ratios that went into them."""
    own = one.signals
    penalty = -one.parts["conflict"] / ((one.score - one.parts["conflict"]) or 1)
    ratios = {
        "relevance": own["cover"],
        "embedding_similarity": own.get("similarity", 0),
        "activation": (own["use"] + own["freshness"]) / 2,
        "confidence": one.believed,
        "graph_support": own["graph"],
        "path_plasticity": one.followed[2] if one.followed else 0,
        "conflict_penalty": abs(penalty),
    }
    parts = {_WEIGHTED[name]: part / full for name, part in one.parts.items() if part}
    return {name: value and round(value, 7) for name, value in (ratios | parts).items()}


def selection(found: Matches, one: Ranked) -> str:
    own, item, period = one.signals, one.item, found.question.period
    partly = found.identifiers.difference(found.words_in(one.slot, whole=True))
    words = found.words_in(one.slot)[:_WORDS_SHOWN]
    quoted = ", ".join("part of " * (word in partly) + f'"{word[:40]}"' for word in words)
    source, edge = one.reached_from or ("", "")
    start, way, _ = one.followed or ("", "", 0)
    is_current = one.parts["currency"] and not (
        one.paraphrases or one.prevails_over
    )  # Those lift it too.
    clauses = {
        "nothing matches well, and this is among the closest": not one.lanes,
        f"matches {quoted}": quoted,
        "has another form of a word of the query": own["word_form"] and not quoted,
        "answers a question that matches": "context" in one.lanes and own["answers"],
        "follows what matches": "context" in one.lanes and own["earlier"] and not own["answers"],
        f"close in meaning ({own.get('similarity', 0):.2f})": "meaning" in one.lanes,
        f"from {item.speaker}, named in the query": own["named_first"],
        f'said around "{period and period.words.strip()}"': "dates" in one.lanes,
        f"linked to {ids.short(source)} ({edge})": "graph" in one.lanes and source,
        f"about {one.about}, which the query leads to": one.about,
        f"often used {_USED.get(way)} {ids.short(start)}": one.followed,
        "an open goal": item.kind.is_open_goal,
        "raised, because it is the current one of two on this": is_current,
        f"raised, because it comes before {ids.short(one.prevails_over or '')}": one.prevails_over,
        "lowered, because a better turn says much the same": one.parts["variety"] < -1,
        f"used {_times(item.uses)}": item.uses,
        f"reported as harmful {_times(item.harms)}": item.harms,
    }
    sentence = (
        "; ".join(clause for clause, holds in clauses.items() if holds) or "matches the query"
    )
    return f"{sentence[0].upper()}{sentence[1:]}."


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def is_weak(one: Ranked) -> bool:
    own = one.signals
    has_words = max(own["cover"], own["answers"]) >= _WEAK_COVER
    is_close = own.get("similarity", 0) >= _WEAK_COSINE
    return not (has_words or is_close or {"identifiers", "dates", "goal"} & set(one.lanes))


def miss(found: Matches, matching: Sequence[Ranked], delivered: int) -> Miss | None:
    """`matching` is what deserved delivery, best first."""
    if not found.count:
        return (
            "filtered" if found.corpus.passing(found.only.unnarrowed).any() else "empty_workspace"
        )
    if not matching:
        return "no_match" if found.question.terms else "no_words"
    if not delivered:
        return "over_budget"
    return "weak" if is_weak(matching[0]) else None
