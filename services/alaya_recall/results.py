"""Serving `soul.recall`: the best that there is, within the budget, each with its reason."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row

from alaya import ids, sizes
from alaya.access import Viewer
from alaya.operations import recall as ops
from alaya.runtime.calls import Call
from alaya.vocabulary import Miss
from alaya_recall import excerpts, explanations
from alaya_recall.objects import evidence_of, source_of, worded
from alaya_recall.rules import budget, passages, reasons
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.ranking import Ranked, Tuning
from alaya_recall.search import Search, Searched, Wanted

_LAST_RESORT = 3  # How many of the closest are given when nothing matches well.
_WHY_EMPTY: dict[Miss | None, str] = {
    "empty_workspace": "This workspace holds nothing that you can recall yet.",
    "filtered": "The filters leave nothing to search.",
    "no_words": "The query has no words to search for.",
    "no_match": "Nothing that was searched matches the query.",
    "over_budget": "Something matched, but nothing fits in the token budget.",
    None: "No results were asked for.",
}


def _wanted(request: ops.Recall) -> Wanted:
    def only(viewer: Viewer) -> Filter:
        return Filter(
            viewer,
            scope=request.scope_class,
            dimension=request.dimension,
            tags=tuple(request.domain_tags or ()),
            since=request.since,
            until=request.until,
            time_field=request.time_field,
        )

    today = (request.source_observed_at or datetime.now(UTC)).date()
    tuning = Tuning(request.graph_weight, frozenset(request.without))
    return Wanted(request.query, only, request.max_results, today, tuning, request.why_not)


async def recall(search: Search, call: Call, request: ops.Recall) -> ops.Recalled:
    async with search(call, _wanted(request)) as done:
        at, only = done.at, done.found.only
        matching = [one for one in done.ranked if one.lanes]
        closest = done.ranked[:_LAST_RESORT] if done.meant else []
        leading = (matching or closest)[: request.max_results]
        binding = done.found.corpus.binding(only.unnarrowed)
        rules = [item.id for item in binding[: request.active_constraints_cap]]
        cited = (id for one in leading for id in one.item.evidence)
        rows = await worded(at, only.viewer, [*(one.item.id for one in leading), *rules], cited)
        results = list(
            _results(done, request, [one for one in leading if one.item.id in rows], rows)
        )
        constraints = [_constraint(rows[id]) for id in rules if id in rows]
        given = [result.object_id for result in results]
        binds = [constraint.object_id for constraint in constraints]
        miss = reasons.miss(done.found, matching, len(given)) if request.max_results else None
        delivery_id = done.deliver("recall", given, binds, miss)
        if not at.actor.is_person or request.recent_turn:
            turn = [("user", request.recent_turn or request.query)]
            await excerpts.offer(at, turn, 0, about=(*given, *binds))
    if results and not matching:
        done.warnings.append("Nothing matches well. These are only the closest in meaning.")
    if constraints and len(binding) > len(rules):
        done.warnings.append(
            f"Only {len(rules)} of {len(binding)} locks, constraints and hazards are listed. "
            "Raise active_constraints_cap, or search for the others."
        )
    return ops.Recalled(
        delivery_id=delivery_id,
        results=results,
        total_count=len(results),
        strategy_mix=ops.StrategyMix(
            semantic_supplement=done.meant is not None,
            graph_support=any("graph" in result.source_channels for result in results),
        ),
        active_constraints=constraints,
        active_constraints_count=len(binding),
        warnings=done.warnings,
        empty_reason=None if results else _WHY_EMPTY["over_budget" if leading else miss],
        explanation=explanations.reading(done) if request.explain else None,
        left_out=explanations.left_out(done, given, [one.item.id for one in leading]),
    )


def _results(
    done: Searched, request: ops.Recall, leading: list[Ranked], rows: Mapping[str, Row[Any]]
) -> Iterator[ops.Result]:
    originals = [passages.preview(rows[one.item.id].body["text"], one.passage) for one in leading]
    if originals and sizes.tokens(originals[0]) > request.max_tokens:
        originals[0] = passages.best_sentence(originals[0], done.found.words_in(leading[0].slot))
    corrections = [done.overrides.get(one.item.id) for one in leading]
    previews = [one.said if one else text for one, text in zip(corrections, originals, strict=True)]
    remaining, full = request.max_tokens, reasons.full_score(done.ranked)
    for count, place in enumerate(budget.fitting(previews, request.max_tokens), 1):
        one, correction, cost = leading[place], corrections[place], sizes.tokens(previews[place])
        row, remaining = rows[one.item.id], remaining - cost
        yield ops.Result(
            object_id=row.id,
            standing=row.standing,
            dimension=row.dimension,
            author=row.author,
            created_at=row.created_at,
            source=source_of(row, rows),
            relevance_score=round(one.score / full, 6),
            content_preview=previews[place],
            evidence_pointers=evidence_of(row),
            selection_reason=reasons.selection(done.found, one),
            source_channels=one.lanes or ["meaning"],
            score_factors=reasons.factors(one, full),
            budget_state=ops.BudgetState(
                token_estimate=cost,
                max_entries=request.max_results,
                max_total_tokens=request.max_tokens,
                remaining_entries=request.max_results - count,
                remaining_tokens=remaining,
            ),
            staged_warnings=list(_warnings(done, one, row)),
            override=ops.Override(override_id=correction.id, original=originals[place])
            if correction
            else None,
            stands_for=one.paraphrases,
            pending_incomplete=one.item.kind.is_open_goal,
        )


def _warnings(done: Searched, one: Ranked, row: Row[Any]) -> Iterator[ops.StagedWarning]:
    def warning(kind: Any, summary: str, target: str, *options: str) -> ops.StagedWarning:
        return ops.StagedWarning(
            kind=kind,
            policy=done.found.only.viewer.policy,
            summary=summary,
            target_object_id=target,
            resolution_options=list(options or ["escalate_human"]),
        )

    if row.standing == "draft":
        replaces = f" It would replace {ids.short(row.supersedes)}." if row.supersedes else ""
        summary = f"A draft that nobody has accepted yet.{replaces}"
        yield warning(
            "low_confidence", summary, row.id, "accept_pending", "reject_pending", "defer"
        )
    for other in one.conflicts:
        yield warning(
            "contradiction_pending", f"It conflicts with memory {ids.short(other)}.", other
        )
    for other in dict.fromkeys(filter(None, [*one.replaced_by, row.challenger])):
        yield warning("supersede_candidate", f"It may be replaced by {ids.short(other)}.", other)
    if one.is_withdrawn:
        summary = "A memory drawn from it was since retracted or superseded."
        yield warning("supersede_candidate", summary, row.id)


def _constraint(row: Row[Any]) -> ops.Constraint:
    is_lock = row.standing == "locked"
    return ops.Constraint(
        object_id=row.id,
        standing=row.standing,
        content=row.body["text"],
        dimension=row.dimension,
        scope_class=row.scope,
        governance_state=ops.GovernanceState(
            governance_class="strictly_governed" if is_lock else "recall_allowed",
            source_channels=["lock" if is_lock else "claim_status"],
        ),
    )
