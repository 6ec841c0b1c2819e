"""Serving the lists of memories and of sessions."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Index, Row, func, select, tuple_

from alaya import ids
from alaya.errors import NotFound
from alaya.operations import browsing as ops
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import words
from alaya.runtime.visibility import viewer_of, visible
from alaya_recall.history import deliveries as delivered
from alaya_recall.history import events
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries, objects

routes = Routes()

_WORDS = 16
_FIRST_LOOK = 5000  # Memories.
_RECENT = 1000  # Deliveries.
_IS_MEMORY = objects.c.dimension.is_not(None)
_ORDER = objects.c["seq", "id"]
_NEWEST = [column.desc() for column in _ORDER]
Index("objects_in_order", objects.c.workspace, *_ORDER, postgresql_where=_IS_MEMORY)


@routes.query(ops.MEMORIES)
async def list_memories(at: Reading, request: ops.ListMemories) -> ops.Memories:
    is_seen = visible(objects, at.workspace, await viewer_of(at)) & _IS_MEMORY
    those: list[ColumnElement[bool]] = [is_seen]
    if request.after:
        named = select(*_ORDER).where(is_seen, objects.c.id == request.after)
        if not (last := (await at.db.execute(named)).first()):
            raise NotFound("`after` names no memory here.", hint="Start from the first page.")
        those.append(tuple_(*_ORDER) < tuple_(*last))
    wanted, found = [*those, *_wanted(request)], []
    if request.words:  # A common word fills its page from the newest.
        edge = select(objects.c.seq).where(*those).order_by(*_NEWEST).offset(_FIRST_LOOK).limit(1)
        is_new = objects.c.seq >= edge.correlate(None).scalar_subquery()
        found = await _page(at, [*wanted, is_new], request)
    if len(found) <= request.limit:
        found = await _page(at, wanted, request)
    rows = found[: request.limit]
    return ops.Memories(
        memories=[ops.Listed.model_validate(row._asdict() | events.brief(row)) for row in rows],
        next=rows[-1].id if len(found) > len(rows) else None,
    )


async def _page(
    at: Reading, wanted: list[ColumnElement[bool]], request: ops.ListMemories
) -> list[Row[Any]]:
    """With one more, if there is one."""
    listed = select(objects, words.c.body).outerjoin(words, words.c.id == objects.c.text)
    some = listed.with_only_columns(*_ORDER).where(*wanted).cte()
    # For a rare word, one pass over all is quicker than a look-up for each in the index's order.
    some = some.prefix_with("MATERIALIZED" if request.words else "NOT MATERIALIZED")
    page = select(some.c.id).order_by(*(one.desc() for one in some.c)).limit(request.limit + 1)
    return list(await at.db.execute(listed.where(objects.c.id.in_(page)).order_by(*_NEWEST)))


def _wanted(request: ops.ListMemories) -> Iterator[ColumnElement[bool]]:
    its = objects.c
    for name in ("standing", "dimension", "scope", "presence"):
        if value := getattr(request, name):
            yield its[name] == value
    if not request.standing:
        yield its.standing != "retired"
    if request.author:
        yield (its.author == request.author) | (its.person == request.author)
    if request.since:
        yield its.created_at >= request.since
    if request.until:
        yield its.created_at <= request.until
    for word in (request.words or "").split()[:_WORDS]:
        is_said = words.c.body["text"].astext.icontains(word, autoescape=True)
        yield (
            is_said | starts_with(its.id, word)
            if len(word) >= ids.SHORT and ids.is_prefix(word)
            else is_said
        )


@routes.query(ops.SESSIONS)
async def list_sessions(at: Reading, request: ops.ListSessions) -> ops.Sessions:
    only, its = Filter(await viewer_of(at)), deliveries.c
    made = select(*its["session", "agent", "person", "time"]).where(
        its.workspace == at.workspace,
        its.session.is_not(None),
        delivered.has_something_seen(at, only),
    )
    if request.agent:
        made = made.where(its.agent == request.agent)
    recent = made.order_by(its.time.desc()).limit(_RECENT).subquery()
    whose, last_at = recent.c["session", "agent", "person"], func.max(recent.c.time)
    query = select(*whose, func.count().label("deliveries"), last_at.label("last_at"))
    query = query.group_by(*whose).order_by(last_at.desc()).limit(request.limit)
    return ops.Sessions(
        sessions=[ops.Session(**row._asdict()) for row in await at.db.execute(query)]
    )
