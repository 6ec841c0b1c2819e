"""Serving `soul.recall`: the best that there is, within the budget, each with its reason."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row

from alaya import ids, sizes
from alaya.access import Viewer
from alaya.operations import recall as ops
from alaya.runtime.calls import Call
from alaya.vocabulary import Miss
from alaya_recall import relations
from alaya_recall.answers import caveats, corrections, excerpts
from alaya_recall.objects import kind_of, placed, source_of, worded
from alaya_recall.relations import Backing
from alaya_recall.rules import budget, dormancy, passages, reasons
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.ranking import Ranked, Tuning
from alaya_recall.searching import explanations
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.searching.searched import Searched

_LAST_RESORT = 3  # How many of the closest are given when nothing matches well.
_WHY_EMPTY: dict[Miss | None, str] = {
    "empty_workspace": "This workspace holds nothing that you can recall yet.",
    "filtered": "The filters leave nothing to search.",
    "no_words": "The query has no words to search for.",
    "no_match": "Nothing that was searched matches the query.",
    "over_budget": "Something matched, but nothing fits in the token budget.",
    None: "No results were asked for.",
}


class _Hit(NamedTuple):
    of: Searched  # The caller's own search, or a lender's.
    one: Ranked


def _why_empty(done: Searched, miss: Miss | None) -> str:
    if done.as_of and miss == "empty_workspace":
        return "This workspace held nothing then that you can recall."
    return _WHY_EMPTY[miss]


def wanted(request: ops.Recall, now: datetime) -> Wanted:
    def only(viewer: Viewer) -> Filter:
        return Filter(
            viewer,
            scope=request.scope_class,
            dimension=request.dimension,
            tags=tuple(request.domain_tags or ()),
            since=request.since,
            until=request.until,
            time_field=request.time_field,
        ).at(request.path, request.walk)

    as_of = request.as_of and min(request.as_of, now)
    today = (request.source_observed_at or as_of or now).date()
    tuning = Tuning(request.graph_weight, frozenset(request.without))
    asked = Wanted(request.query, only, request.max_results, today, tuning, request.why_not)
    asked = replace(asked, domains=request.domains, lenders=request.from_workspaces)
    return replace(asked, as_of=as_of, valid_at=request.valid_at)


def _merged(done: Searched) -> list[_Hit]:
    """By score, the caller's own first in a tie. A global memory is ranked as this workspace sees
    it, though its own workspace be a lender too."""
    hits = [_Hit(done, one) for one in done.ranked]
    if not done.others:
        return hits
    reaching = {one.item.id for one in done.ranked}
    hits += [
        _Hit(of, one) for of in done.others for one in of.ranked if one.item.id not in reaching
    ]
    return sorted(hits, key=lambda hit: (not hit.one.lanes, -hit.one.score))


class Chosen(NamedTuple):
    results: list[ops.Result]
    constraints: list[ops.Constraint]
    binding: int  # How many constraints there are.
    leading: list[str]  # What was chosen before the budget.
    matching: list[Ranked]
    rows: dict[str, Row[Any]]
    best: Searched  # The search that had the best match.
    miss: Miss | None
    why_empty: str


async def choose(done: Searched, request: ops.Recall) -> Chosen:
    hits = _merged(done)
    matching = [hit for hit in hits if hit.one.lanes]
    closest = hits[:_LAST_RESORT] if any(hit.of.meant for hit in hits) else []
    leading = (matching or closest)[: request.max_results]
    binding = done.found.corpus.binding(done.found.only)
    rules = binding[: request.active_constraints_cap]
    rows, backing = await _read(done, leading, rules)
    present = [hit for hit in leading if hit.one.item.id in backing]
    full = reasons.full_score([hit.one for hit in hits[:1]])
    results = list(_results(done, request, present, rows, backing, full))
    best = next((hit.of for hit in hits if hit.one.lanes or not done.found.count), done)
    matches = [hit.one for hit in matching]
    miss = reasons.miss(best.found, matches, len(results)) if request.max_results else None
    return Chosen(
        results=results,
        constraints=[_constraint(done, one, rows[one.id]) for one in rules if one.id in rows],
        binding=len(binding),
        leading=[hit.one.item.id for hit in leading],
        matching=matches,
        rows=rows,
        best=best,
        miss=miss,
        why_empty=_why_empty(done, "over_budget" if leading else miss),
    )


async def recall(search: Search, call: Call, request: ops.Recall) -> ops.Recalled:
    async with search(call, wanted(request, search.now())) as done:
        at, chosen = done.at, await choose(done, request)
        results, constraints = chosen.results, chosen.constraints
        given = [result.object_id for result in results]
        binds = [constraint.object_id for constraint in constraints]
        told = await done.corrections()
        if done.as_of:
            told = corrections.since_then(chosen.rows[id] for id in (*given, *binds))
        delivery_id = done.deliver("recall", given, binds, chosen.miss, told=told, overridden=True)
        if (not at.actor.is_person or request.recent_turn) and not done.as_of:
            turn = [("user", request.recent_turn or request.query)]
            await excerpts.offer(at, turn, 0, about=(*given, *binds))
    if results and not chosen.matching:
        done.warnings.append("Nothing matches well. These are only the closest in meaning.")
    if asleep := dormancy.named(done.found, chosen.matching):
        names = ", ".join(map(ids.short, asleep))
        done.warnings.append(
            f"Dormant, and so left out, though the query names it: {names}. "
            "`show` reads one, and feedback that it was used wakes it."
        )
    if request.as_of and request.as_of > at.now + timedelta(days=1):
        done.warnings.append("`as_of` is in the future, so this is the answer as of now.")
    if constraints and chosen.binding > (cap := request.active_constraints_cap):
        done.warnings.append(
            f"Only {cap} of {chosen.binding} locks, constraints and hazards are listed. "
            "Raise active_constraints_cap, or search for the others."
        )
    done.warnings.extend(
        f"The workspace {of.lender!r} holds nothing that you can recall. Check its name."
        for of in done.others
        if not of.found.corpus.passing(of.found.only.unnarrowed).any()
    )
    return ops.Recalled(
        delivery_id=delivery_id,
        corrections=told,
        as_of=done.as_of,
        results=results,
        total_count=len(results),
        strategy_mix=ops.StrategyMix(
            semantic_supplement=any(of.meant for of in (done, *done.others)),
            graph_support=bool(done.graph)
            or any("graph" in one.source_channels for one in results),
            path_plasticity=any("paths" in result.source_channels for result in results),
            global_recall=any(result.read_only for result in results),
        ),
        active_constraints=constraints,
        active_constraints_count=chosen.binding,
        warnings=done.warnings,
        empty_reason=None if results else chosen.why_empty,
        graph=done.graph,
        explanation=explanations.reading(chosen.best) if request.explain else None,
        left_out=explanations.left_out(done, given, chosen.leading),
    )


async def _read(
    done: Searched, leading: list[_Hit], rules: list[Item]
) -> tuple[dict[str, Row[Any]], dict[str, Backing]]:
    """Each in the view of the workspace that gave it."""
    rows, backing = dict[str, Row[Any]](), dict[str, Backing]()
    for of in (*done.others, done):
        items, only = [hit.one.item for hit in leading if hit.of is of], of.found.only
        whole = [item.id for item in (*items, *rules * (of is done))]
        its = await worded(of.at, only, whole, (id for item in items for id in item.evidence))
        results = [its[item.id] for item in items if item.id in its]
        backing |= await relations.backing_of(of.at, only, results, its)
        rows |= {id: row for id, row in its.items() if id in whole or id not in rows}
    return rows, backing


def _results(
    done: Searched,
    request: ops.Recall,
    leading: list[_Hit],
    rows: Mapping[str, Row[Any]],
    backing: Mapping[str, Backing],
    full: float,
) -> Iterator[ops.Result]:
    originals = [passages.preview(rows[o.item.id].body["text"], o.passage) for _, o in leading]
    if originals and sizes.tokens(originals[0]) > request.max_tokens:
        of, one = leading[0]
        originals[0] = passages.best_sentence(originals[0], of.found.words_in(one.slot))
    corrections = [done.overrides.get(one.item.id) for _, one in leading]
    previews = [one.said if one else text for one, text in zip(corrections, originals, strict=True)]
    remaining, lenders = request.max_tokens, {of.at.workspace: of.lender for of in done.others}
    for count, place in enumerate(budget.fitting(previews, request.max_tokens), 1):
        (of, one), correction = leading[place], corrections[place]
        row, behind, cost = rows[one.item.id], backing[one.item.id], sizes.tokens(previews[place])
        remaining -= cost
        yield ops.Result(
            object_id=row.id,
            object_kind=kind_of(row),
            standing=row.standing,
            dimension=row.dimension,
            scope_class=row.scope,
            **placed(row, done.at.workspace),
            workspace=lenders.get(row.workspace),
            origin=row.origin,
            author=row.author,
            sources=behind.sources,
            people=behind.people,
            created_at=row.created_at,
            source=source_of(row, rows),
            relevance_score=round(one.score / full, 6),
            content_preview=done.quoted(row, previews[place]),
            evidence_pointers=behind.evidence,
            hidden_evidence=behind.hidden_evidence,
            selection_reason=reasons.selection(of.found, one),
            source_channels=one.lanes or ["meaning"],
            score_factors=reasons.factors(one, full),
            budget_state=ops.BudgetState(
                token_estimate=cost,
                max_entries=request.max_results,
                max_total_tokens=request.max_tokens,
                remaining_entries=request.max_results - count,
                remaining_tokens=remaining,
            ),
            staged_warnings=list(caveats.staged(of, one, row, behind.supersedes)),
            overridden_by=caveats.overriding(of, one.item),
            override=ops.Override(override_id=correction.id, original=originals[place])
            if correction
            else None,
            stands_for=one.paraphrases,
            pending_incomplete=one.item.kind.is_open_goal,
        )


def _constraint(done: Searched, item: Item, row: Row[Any]) -> ops.Constraint:
    is_lock = row.standing == "locked"
    return ops.Constraint(
        object_id=row.id,
        standing=row.standing,
        content=row.body["text"],
        dimension=row.dimension,
        scope_class=row.scope,
        **placed(row, done.at.workspace),
        governance_state=ops.GovernanceState(
            governance_class="strictly_governed" if is_lock else "recall_allowed",
            source_channels=["lock" if is_lock else "claim_status"],
        ),
        staged_warnings=[*caveats.disputed(done, row.id), *caveats.shaken(done, row)],
        overridden_by=caveats.overriding(done, item),
    )
