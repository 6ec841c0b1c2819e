"""Turning ranked candidates into what the caller reads, within the budget."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Row, func, or_, select

from alaya import ids
from alaya.operations import recall as ops
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, words
from alaya.vocabulary import OPPOSING_EDGES
from alaya_recall import terms
from alaya_recall.filters import Filter
from alaya_recall.objects import evidence_of, sources
from alaya_recall.projection import edges, is_binding, objects, overrides
from alaya_recall.rules import passages, ranking
from alaya_recall.rules.ranking import Ranked

_WORDED = select(objects, words.c.body).join(words, words.c.id == objects.c.text)


async def present(
    at: Reading, only: Filter, ranked: Sequence[Ranked], query_terms: Mapping[str, str]
) -> list[ops.Result]:
    if not ranked:
        return []
    named = among(objects.c.id, [one.candidate.id for one in ranked])
    rows = {row.id: row for row in await at.db.execute(_WORDED.where(named))}
    ranked = [one for one in ranked if one.candidate.id in rows]
    memories = [id for id, row in rows.items() if row.standing != "evidence"]
    warnings = await _link_warnings(at, only, memories) if memories else {}
    corrections = await _corrections(at)
    origins = await sources(at, only.viewer, list(rows.values()))
    originals = [
        passages.preview(rows[r.candidate.id].body["text"], r.candidate.passage) for r in ranked
    ]
    previews = [
        corrections[one.candidate.id].said if one.candidate.id in corrections else original
        for one, original in zip(ranked, originals, strict=True)
    ]
    request, results = only.request, list[ops.Result]()
    remaining = request.max_tokens
    for position in ranking.within_budget(map(passages.tokens, previews), request.max_tokens):
        one, original, preview = ranked[position], originals[position], previews[position]
        row, cost = rows[one.candidate.id], passages.tokens(preview)
        remaining -= cost
        found = terms.of_text(original)
        matched = [word for term, word in query_terms.items() if term in found]
        correction = corrections.get(row.id)
        results.append(
            ops.Result(
                object_id=row.id,
                standing=row.standing,
                dimension=row.dimension,
                author=row.author,
                created_at=row.created_at,
                source=origins[row.id],
                relevance_score=min(round(one.score, 6), 1),
                content_preview=preview,
                evidence_pointers=evidence_of(row),
                selection_reason=ranking.reason(one, matched, row.body.get("speaker")),
                source_channels=_channels(one),
                score_factors=_factors(one, row),
                budget_state=ops.BudgetState(
                    token_estimate=cost,
                    max_entries=request.max_results,
                    max_total_tokens=request.max_tokens,
                    remaining_entries=request.max_results - len(results) - 1,
                    remaining_tokens=remaining,
                ),
                staged_warnings=[*_draft_warning(only, row), *warnings.get(row.id, ())],
                override=ops.Override(override_id=correction.id, original=original)
                if correction
                else None,
            )
        )
    return results


def _channels(one: Ranked) -> list[str]:
    near = one.candidate.similarity >= ranking.LEAST_SIMILARITY
    return ["words"] * bool(one.candidate.bm25) + ["meaning"] * near


def _factors(one: Ranked, row: Row[Any]) -> dict[str, float]:
    """The `weighted_` factors add up to the score."""
    factors = {
        "activation": one.parts["use"] / ranking.USE,
        "relevance": one.parts["words"] / ranking.WORDS,
        "embedding_similarity": one.parts["meaning"] / ranking.MEANING,
        "confidence": row.confidence,
        **{f"weighted_{name}": part for name, part in one.parts.items()},
    }
    return {name: round(value, 6) for name, value in factors.items()}


async def _corrections(at: Reading) -> dict[str, Row[Any]]:
    """This session's overrides. For one memory the highest priority wins, and then the latest."""
    query = (
        select(overrides.c.id, overrides.c.object_id, words.c.body["text"].astext.label("said"))
        .join(words, words.c.id == overrides.c.text)
        .where(overrides.c.session == at.call.session, overrides.c.expires > at.now)
        .order_by(overrides.c.priority, overrides.c.expires)
    )
    return {row.object_id: row for row in await at.db.execute(query)}


def _draft_warning(only: Filter, row: Row[Any]) -> list[ops.StagedWarning]:
    if row.standing != "draft":
        return []
    replaces = f" It would replace {ids.short(row.supersedes)}." if row.supersedes else ""
    return [
        ops.StagedWarning(
            kind="low_confidence",
            policy=only.viewer.policy,
            summary=f"A draft that nobody has accepted yet.{replaces}",
            target_object_id=row.id,
            resolution_options=["accept_pending", "reject_pending", "defer"],
        )
    ]


async def _link_warnings(
    at: Reading, only: Filter, memories: Sequence[str]
) -> dict[str, list[ops.StagedWarning]]:
    """From accepted links to memories that are themselves recallable."""
    query = (
        select(edges, objects.c.id.label("other"))
        .join(objects, objects.c.id.in_((edges.c.source, edges.c.target)))
        .where(or_(among(edges.c.source, memories), among(edges.c.target, memories)))
        .where(edges.c.type.in_((*OPPOSING_EDGES, "supersedes")), only.unnarrowed)
    )
    warnings = defaultdict(list)
    for row in await at.db.execute(query):
        warned = row.target if row.other == row.source else row.source
        opposes = row.type in OPPOSING_EDGES
        if opposes or warned == row.target:
            how = "conflicts with" if opposes else "may be replaced by"
            warnings[warned].append(
                ops.StagedWarning(
                    kind="contradiction_pending" if opposes else "supersede_candidate",
                    policy=only.viewer.policy,
                    summary=f"It {how} memory {ids.short(row.other)}.",
                    target_object_id=row.other,
                    resolution_options=["escalate_human"],
                )
            )
    return warnings


async def constraints(at: Reading, only: Filter) -> tuple[list[ops.Constraint], int]:
    """Locks, then active constraints and hazards, whatever the query; and how many there are."""
    cap = only.request.active_constraints_cap
    query = (
        _WORDED.add_columns(func.count().over().label("total"))
        .where(only.unnarrowed, is_binding)
        .order_by(objects.c.standing != "locked", objects.c.seq.desc())
    )
    rows = (await at.db.execute(query.limit(cap or 1))).all()
    listed = [
        ops.Constraint(
            object_id=row.id,
            standing=row.standing,
            content=row.body["text"],
            dimension=row.dimension,
            scope_class=row.scope,
            governance_state=ops.GovernanceState(
                governance_class="strictly_governed"
                if row.standing == "locked"
                else "recall_allowed",
                source_channels=["lock" if row.standing == "locked" else "claim_status"],
            ),
        )
        for row in rows[:cap]
    ]
    return listed, rows[0].total if rows else 0
