"""Serving `soul.recall`: filter, gather, rank, present, and record the delivery."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import select

from alaya.events.recall import Delivered
from alaya.operations import recall as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.runtime.visibility import viewer_of
from alaya_recall import candidates, excerpts, results, terms
from alaya_recall.embeddings import Embeddings
from alaya_recall.filters import Filter
from alaya_recall.index import Indexes
from alaya_recall.projection import objects
from alaya_recall.rules import ranking

_PATIENCE = 0.5  # A late answer costs an agent more than a slightly old one.
_RECORDING = 2.0


class Search:
    def __init__(self, embeddings: Embeddings, indexes: Indexes) -> None:
        self._embeddings = embeddings
        self._indexes = indexes

    async def __call__(self, service: Service, call: Call, request: ops.Recall) -> ops.Recalled:
        vector = await self._embeddings.of_query(request.query)
        model = self._embeddings.model
        probe = candidates.Probe(terms.of_query(request.query), vector, model.name if model else "")
        warnings = []
        if vector is None:
            state = self._embeddings.state
            why = f"Embeddings are {state}." if state in ("off", "loading") else state
            warnings.append(f"Recall is lexical: it matched words only. {why}")
        async with service.projector.at_head(_PATIENCE) as (db, current):
            at = Decision(db, call, datetime.now(UTC), service.settings, service.texts)
            only = Filter(at.workspace, await viewer_of(at), request)
            index = await self._indexes.current(db, at.workspace)
            ranked = ranking.rank(
                await candidates.gather(db, index, probe, only) if probe.terms else []
            )
            found = await results.present(at, only, ranked[: request.max_results], probe.terms)
            constraints, constraint_count = await results.constraints(at, only)
            empty_reason = None if found else await _why_empty(at, only, probe, ranked)
            delivered = Delivered(
                delivery_id=at.new_id("delivery", at.now.isoformat()),
                objects=tuple(result.object_id for result in found),
                constraints=tuple(constraint.object_id for constraint in constraints),
                ranker=ranking.VERSION,
            )
            at.events.append(delivered)
            if not at.actor.is_person or request.recent_turn:
                turn = [("user", request.recent_turn or request.query)]
                await excerpts.offer(
                    at, turn, 0, about=(*delivered.objects, *delivered.constraints)
                )
        if constraints and constraint_count > len(constraints):
            warnings.append(
                f"Only {len(constraints)} of {constraint_count} locks, constraints and hazards are "
                "listed. Raise active_constraints_cap, or search for the others."
            )
        if not current:
            warnings.append("Recall is behind the log, so the latest changes may be missing.")
        warnings += await _record(service, at)
        return ops.Recalled(
            delivery_id=delivered.delivery_id,
            results=found,
            total_count=len(found),
            strategy_mix=ops.StrategyMix(semantic_supplement=vector is not None),
            active_constraints=constraints,
            active_constraints_count=constraint_count,
            warnings=warnings,
            empty_reason=empty_reason,
        )


async def _record(service: Service, at: Decision) -> list[str]:
    """The results are worth having even if this fails."""
    try:
        async with asyncio.timeout(_RECORDING):
            await service.texts.store(at.texts)
            await service.log.append_unguarded(at.entry("recall", "delivery", None, None))
    except Exception as error:
        why = "NATS was slow." if isinstance(error, TimeoutError) else explain(error, "recording")
        return [f"This delivery was not recorded, so it cannot be reported on. {why}"]
    return []


async def _why_empty(
    at: Reading, only: Filter, probe: candidates.Probe, ranked: Sequence[ranking.Ranked]
) -> str:
    if not only.request.max_results:
        return "No results were asked for."
    if ranked:
        return "Something matched, but nothing fits in the token budget."
    if not await at.db.scalar(select(objects.c.id).where(only.unnarrowed).limit(1)):
        return "This workspace holds nothing that you can recall yet."
    if not await at.db.scalar(select(objects.c.id).where(only.clause).limit(1)):
        return "The filters leave nothing to search."
    if not probe.terms:
        return "The query has no words to search for."
    meaning = "" if probe.vector is None else " or is close to it in meaning"
    filters = ("scope_class", "dimension", "domain_tags", "since", "until")
    where = "within the filters" if any(getattr(only.request, one) for one in filters) else "here"
    return f"Nothing {where} shares a word with the query{meaning}."
