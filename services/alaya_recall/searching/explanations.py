"""How a query was read, and at which stage one object fell out."""

from collections.abc import Mapping, Sequence
from typing import Any

from alaya import ids
from alaya.operations.recall import Explanation, LeftOut
from alaya_recall.rules import reasons
from alaya_recall.searching.searched import Searched

_LISTED = 32


def reading(done: Searched) -> Explanation:
    found, asked = done.found, done.found.question
    searched = (term for term, occurs in zip(found.terms, found.occurs, strict=True) if occurs)
    unknown = (asked.terms[term].word for term in found.unknown if term not in found.speakers)
    return Explanation(
        terms={term: round(found.weights[term], 2) for term in searched},
        unknown_words=list(dict.fromkeys(unknown))[:_LISTED],
        speakers=[asked.terms[term].word for term in found.speakers],
        period=str(asked.period) if asked.period else None,
        graph_weight=done.graph_weight,
        searched=found.count,
        scored=len(done.ranked),
    )


def left_out(
    done: Searched,
    given: Sequence[str],
    leading: Sequence[str],
    hurdles: Mapping[str, tuple[str, str]] | None = None,
) -> LeftOut | None:
    """`leading` is what was chosen before the budget. `hurdles` has `context`'s own refusals."""
    row = done.asked_about
    return None if row is None else fate(done, row, given, leading, hurdles or {})


def fate(
    done: Searched,
    row: Any,
    given: Sequence[str],
    leading: Sequence[str],
    hurdles: Mapping[str, tuple[str, str]],
) -> LeftOut:
    place = next((n for n, one in enumerate(done.ranked) if one.item.id == row.id), None)
    scored: dict[str, Any] = {}
    if place is not None:
        one, full = done.ranked[place], reasons.full_score(done.ranked)
        scored = {"relevance_score": round(one.score / full, 6), "rank": place + 1}
        scored["score_factors"] = reasons.factors(one, full)
    stage, reason = _stage(done, row, place, given, leading, hurdles)
    return LeftOut.model_validate({"object_id": row.id, "stage": stage, "reason": reason, **scored})


def _stage(
    done: Searched,
    row: Any,
    place: int | None,
    given: Sequence[str],
    leading: Sequence[str],
    hurdles: Mapping[str, tuple[str, str]],
) -> tuple[str, str]:
    if row.id in given:
        return "included", f"It was not left out: it is number {given.index(row.id) + 1}."
    successor = done.successor
    if lent := next((one for one in done.others if one.at.workspace == row.workspace), None):
        done = lent
        place = next((n for n, one in enumerate(done.ranked) if one.item.id == row.id), None)
    if objection := _objection(done, row, successor):
        return "filter", objection
    if row.id in hurdles:
        return hurdles[row.id]
    if holder := next((one for one in done.ranked if row.id in one.paraphrases), None):
        return "slot", f"{ids.short(holder.item.id)} says the same, and they share one slot."
    if row.id in leading:
        return "budget", "It was chosen, but did not fit in the budget."
    if place is None or not done.ranked[place].lanes:
        meaning = ", and is not close to it in meaning" if done.meant else ""
        return "candidates", f"It shares no word with the query{meaning}."
    return (
        "score",
        f"It matches, but {place} others scored higher and only {len(leading)} are given.",
    )


def _objection(done: Searched, row: Any, successor: str | None) -> str | None:
    found = done.found
    if not row.body:
        return "It was forgotten."
    if row.standing == "retired":
        if row.retired_as == "expired":
            return "It expired, with nobody having accepted it."
        word = "into" if row.retired_as == "merged" else "by"
        named = f" {word} {ids.short(successor)}" if successor else ""
        return f"It was {row.retired_as}{named}."
    if row.workspace != done.at.workspace and row.id not in found.only.outside:
        return "It is another workspace's, and this one has not joined its domain or named it."
    if not (slots := found.corpus.slots_of([row.id])):
        return "It is kept as a record, and is never searched."
    item = found.corpus.items[slots[0]]
    if found.passing(slots):
        return None
    if objection := found.only.objection(item.kind):
        return objection
    if found.only.tags and set(found.only.tags).isdisjoint(item.tags):
        return "It has none of the tags that the filter asks for."
    return f"Its {found.only.time_field} is outside the times that the filter asks for."
