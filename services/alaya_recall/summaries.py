"""Summing up how memory has served: delivered against used, and the misses."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, exists, func, literal, select, true, union_all

from alaya.operations import trust as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import forgotten, words
from alaya.runtime.visibility import viewer_of, visible
from alaya.vocabulary import Miss
from alaya_recall.rules import periods, trust
from alaya_recall.tables import deliveries, objects, uses, verdicts

routes = Routes()

_START = 80  # Characters.
_COUNTS = ("delivered", "used", "harmful")
_ADVICE: dict[Miss, str] = {
    "empty_workspace": "There was nothing to search. Check which workspace these agents use.",
    "filtered": "The filters left nothing. Ask with fewer of them.",
    "no_words": "The query had no words.",
    "no_match": "Nothing matched. What is often asked may be worth remembering.",
    "weak": "Only weak matches came back. Memories may need the words that people ask with.",
    "over_budget": "Something matched and did not fit. Raise the budget.",
}


def _within(
    query: Select[*tuple[Any, ...]], table: Table, at: Reading, since: datetime | None
) -> Select[*tuple[Any, ...]]:
    return query.where(
        table.c.workspace == at.workspace, table.c.time >= since if since else true()
    )


@routes.query(ops.TRUST)
async def trust_summary(at: Reading, request: ops.Trust) -> ops.TrustSummary:
    agent, since = deliveries.c.agent, request.since
    # A lock may be both a result and a constraint, and is one delivery.
    handed = select(*deliveries.c["id", "agent", "time"])
    handed = handed.add_columns(func.unnest(deliveries.c.objects).label("object_id"))
    once = _within(handed.distinct(), deliveries, at, since).subquery()
    receipts = select(agent, deliveries.c.time, uses.c.object_id, literal("used")).join(
        uses, uses.c.delivery_id == deliveries.c.id
    )
    facts = union_all(
        select(*once.c["agent", "time", "object_id"], literal("delivered").label("what")),
        _within(receipts, deliveries, at, since),
        _within(select(*verdicts.c["agent", "time", "object_id", "verdict"]), verdicts, at, since),
    ).subquery()
    # By what is hidden, which is little, so that not every memory is looked up.
    is_hidden = ~visible(objects, at.workspace, await viewer_of(at))
    seen = select(
        *(func.count().filter(facts.c.what == what).label(what) for what in _COUNTS)
    ).where(
        ~exists().where(
            objects.c.id == facts.c.object_id, objects.c.workspace == at.workspace, is_hidden
        ),
        ~exists().where(forgotten.c.id == facts.c.object_id),
    )
    width = await _width(at, since) if request.over_time else None
    start = [func.date_bin(width, facts.c.time, periods.ORIGIN).label("start")] if width else []
    tallies = defaultdict[str, Counter[str]](Counter)
    by_period = defaultdict[datetime, Counter[str]](Counter)
    groups = (facts.c.agent, *start)
    for row in await at.db.execute(seen.add_columns(*groups).group_by(*groups)):
        counts = dict(zip(_COUNTS, row, strict=False))
        tallies[row.agent].update(counts)
        if width:
            by_period[row.start].update(counts)
    asked = select(
        agent, func.count(), func.count().filter(deliveries.c.usage.is_not(None))
    ).group_by(agent)
    for name, made, reported in await at.db.execute(_within(asked, deliveries, at, since)):
        tallies[name].update(deliveries=made, receipts=reported)
    agents = [
        ops.AgentTally(
            agent=name, **{key: one[key] for key in (*_COUNTS, "deliveries", "receipts")}
        )
        for name, one in sorted(tallies.items(), key=lambda pair: (-pair[1]["delivered"], pair[0]))
    ]
    totals = {key: sum(one[key] for one in tallies.values()) for key in _COUNTS}
    summary: dict[str, Any] = {
        "memories": await _leading(at, seen, facts.c.object_id, request.limit),
        "agents": agents,
        **totals,
    }
    if width and by_period:
        starts = periods.starts(min(by_period), max(by_period), width)
        summary["periods"] = [
            {"start": one, **{key: by_period[one][key] for key in _COUNTS}} for one in starts
        ]
        summary["period_seconds"] = int(width.total_seconds())
    return ops.TrustSummary.model_validate(summary)


async def _width(at: Reading, since: datetime | None) -> timedelta:
    times = union_all(
        *(_within(select(one.c.time), one, at, since) for one in (deliveries, verdicts))
    ).subquery()
    span = await at.db.scalar(select(func.max(times.c.time) - func.min(times.c.time)))
    return periods.width(span or timedelta())


async def _leading(
    at: Reading, seen: Select[*tuple[Any, ...]], id: ColumnElement[str], limit: int
) -> list[ops.MemoryTally]:
    if not limit:
        return []
    counts = seen.selected_columns
    top = (
        seen.add_columns(id)
        .group_by(id)
        .order_by(counts.harmful.desc(), counts.delivered.desc(), id)
        .limit(limit)
        .subquery()
    )
    query = (
        select(top, *objects.c["standing", "confidence", "uses", "harms"])
        .add_columns(func.left(words.c.body["text"].astext, _START + 1).label("start"))
        .join_from(top, objects, objects.c.id == top.c.object_id)
        .join(words, words.c.id == objects.c.text)
        .order_by(top.c.harmful.desc(), top.c.delivered.desc(), objects.c.id)
    )
    return [
        ops.MemoryTally(
            object_id=row.object_id,
            standing=row.standing,
            text=row.start[:_START] + "…" * (len(row.start) > _START),
            confidence=trust.belief(row.confidence, row.uses, row.harms, row.standing).mean,
            **dict(zip(_COUNTS, row, strict=False)),
        )
        for row in await at.db.execute(query)
    ]


@routes.query(ops.MISSES)
async def misses(at: Reading, request: ops.Misses) -> ops.MissSummary:
    keys = deliveries.c["via", "miss", "agent"]
    query = select(
        *keys,
        func.count().label("made"),
        func.sum(deliveries.c.terms).label("terms"),
        func.sum(deliveries.c.unknown_terms).label("unknown"),
        func.count().filter(deliveries.c.lexical).label("lexical"),
    ).group_by(*keys)
    rows = (await at.db.execute(_within(query, deliveries, at, request.since))).all()
    grouped = defaultdict(list)
    for row in rows:
        if row.miss:
            grouped[row.via, row.miss].append(row)
    groups = [
        ops.MissGroup(
            via=via,
            reason=reason,
            count=sum(row.made for row in some),
            agents={row.agent: row.made for row in some},
            unknown_share=sum(row.unknown for row in some) / (sum(row.terms for row in some) or 1),
            lexical=sum(row.lexical for row in some),
            advice="Nothing was injected, which is right for most prompts."
            if (via, reason) == ("context", "no_match")
            else _ADVICE[reason],
        )
        for (via, reason), some in sorted(grouped.items())
    ]
    return ops.MissSummary(
        enabled=at.settings.log_misses,
        recalls=sum(row.made for row in rows),
        misses=sum(group.count for group in groups),
        groups=sorted(groups, key=lambda group: -group.count),
    )
