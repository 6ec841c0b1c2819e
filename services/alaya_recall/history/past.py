"""How things stood at a time.

A search of the past is the ordinary search, in a transaction where temporary views take the names
of the tables. So it cannot drift from how the present is searched. The words, the policy and the
domains are left as they are today, which is what makes today's erasures and permissions hold.
"""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Executable,
    FromClause,
    Select,
    column,
    exists,
    func,
    literal,
    literal_column,
    null,
    select,
    table,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB, aggregate_order_by, distinct_on
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.events.governance import ItemDecided, ItemOpened
from alaya.events.repair import AgentQuarantined, AgentReleased, ItemReopened
from alaya.runtime.tables import quarantines
from alaya_recall.answers import corrections
from alaya_recall.history.tables import happenings, revisions
from alaya_recall.tables import (
    anchoring,
    asked,
    disputes,
    edges,
    is_global,
    objects,
    paths,
    supports,
)

# What a turn starts as. Anything else has a first revision that says.
_UNTOUCHED = """'{"searchable": true, "standing": "evidence", "presence": "hot", "retired_as": null,
    "last_used_at": null, "uses": 0, "harms": 0, "vouched": false}'::jsonb"""


def state(id: ColumnElement[str], when: ColumnElement[bool]) -> ColumnElement[Any]:
    """An object's columns after those of its revisions, as JSON; NULL before the first."""
    each = func.jsonb_each(revisions.c.sets).table_valued("key", "value").lateral()
    latest = aggregate_order_by(each.c.value, revisions.c.seq, revisions.c.place)
    folded = select(func.jsonb_object_agg(each.c.key, latest, type_=JSONB))
    folded = folded.select_from(revisions).join(each, true())
    return (
        folded.where(revisions.c.object_id == id, when)
        .correlate_except(revisions, each)
        .scalar_subquery()
    )


@asynccontextmanager
async def as_of(
    db: AsyncConnection, time: datetime, workspaces: Sequence[str]
) -> AsyncIterator[None]:
    """Of other workspaces than these, only the global memories are put back."""
    # A statement that was prepared for the tables must not be used for the views, or the reverse.
    driver: Any = (await db.get_raw_connection()).driver_connection
    threshold, driver.prepare_threshold = driver.prepare_threshold, None
    try:
        await db.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
        # Building an index of the past leaves the transaction idle, and it holds up nobody.
        await db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        for statement in _statements(db, time, workspaces):
            await db.exec_driver_sql(statement)
        yield
    finally:
        try:
            await db.exec_driver_sql("ROLLBACK")
            driver.prepare_threshold = threshold
        except BaseException:
            await db.invalidate()  # Nobody else may be handed the past.
            raise


def _statements(db: AsyncConnection, time: datetime, workspaces: Sequence[str]) -> Iterator[str]:
    def sql(query: Any) -> str:
        """A view takes no parameters. These are a time and ids, and never users' words."""
        return str(query.compile(dialect=db.dialect, compile_kwargs={"literal_binds": True}))

    yield f"CREATE TEMPORARY TABLE earlier AS {sql(_earlier(time, workspaces))}"
    yield "CREATE UNIQUE INDEX ON earlier (id); CREATE INDEX ON earlier (text)"
    yield "CREATE INDEX ON earlier (supersedes) WHERE supersedes IS NOT NULL; ANALYZE earlier"
    # Each is read before any view that it could be taken for exists.
    for name, query in _views(time).items():
        yield f"CREATE TEMPORARY VIEW {name} AS {sql(query)}"


def _with(source: FromClause, **others: Any) -> Select[Any]:
    return select(*(others[c.name].label(c.name) if c.name in others else c for c in source.c))


def _earlier(time: datetime, workspaces: Sequence[str]) -> Select[Any]:
    """Those that have changed since. Each keeps today's `correction`, to say what became of it, and
    one that is a draft again today is as hidden as a draft."""
    then = func.coalesce(state(objects.c.id, revisions.c.time <= time), literal_column("'{}'"))
    sets = literal_column(_UNTOUCHED).op("||")(then)
    row = func.jsonb_populate_record(objects.table_valued(), sets)
    rows = row.table_valued(*(column(one.name, one.type) for one in objects.c)).lateral("past")
    since = select(revisions.c.object_id).where(revisions.c.time > time)
    return (
        _with(rows, correction=corrections.FATE, vouched=objects.c.vouched & rows.c.vouched)
        .select_from(objects.join(rows, true()))
        .where(objects.c.id.in_(since), objects.c.recorded_at <= time)
        .where(objects.c.workspace.in_(workspaces) | is_global)
    )


def _views(time: datetime) -> dict[str, Executable]:
    def last(*those: ColumnElement[bool]) -> Select[Any]:
        found = select(happenings.c.type).where(*those, happenings.c.time <= time)
        return found.order_by(happenings.c.seq.desc(), happenings.c.place.desc()).limit(1)

    earlier = table("earlier", *(column(one.name) for one in objects.c))
    same = _with(objects, correction=corrections.FATE).where(
        objects.c.recorded_at <= time, ~exists().where(earlier.c.id == objects.c.id)
    )
    turns = happenings.c.type.in_([ItemOpened.TYPE, ItemDecided.TYPE, ItemReopened.TYPE])
    was_open = last(happenings.c.item_id == asked.c.id, turns).scalar_subquery() != ItemDecided.TYPE
    sides = (asked.c.object_id.label("later"), asked.c.other_id.label("earlier"))
    agent = happenings.c.facts.op("->>")(literal_column("'agent'"))
    holds = (
        select(happenings.c.workspace, agent.label("agent"), happenings.c.type)
        .where(happenings.c.type.in_([AgentQuarantined.TYPE, AgentReleased.TYPE]))
        .where(happenings.c.time <= time)
        .ext(distinct_on(happenings.c.workspace, agent))
        .order_by(happenings.c.workspace, agent, happenings.c.seq.desc())
        .subquery()
    )
    return {
        disputes.name: select(*asked.c["id", "workspace", "seq"], *sides).where(
            asked.c.kind == "dispute", was_open
        ),
        asked.name: _with(asked, is_open=func.coalesce(was_open, literal(False))),
        quarantines.name: select(holds).where(holds.c.type == AgentQuarantined.TYPE),
        edges.name: _with(edges, removed_at=null().cast(edges.c.removed_at.type)).where(
            edges.c.time <= time, (edges.c.removed_at <= time).is_not(True)
        ),
        paths.name: select(paths).where(paths.c.time <= time),
        **{
            one.name: select(one).where(one.c.time <= time)
            for one in (anchoring.anchors, anchoring.checks)
        },
        supports.name: select(supports).where(supports.c.time <= time),
        objects.name: same.union_all(select(earlier)),
    }
