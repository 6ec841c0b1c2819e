"""Serving the lists of memories and of sessions."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Index, func, select, tuple_

from alaya.errors import NotFound
from alaya.operations import browsing as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import words
from alaya.runtime.visibility import viewer_of, visible
from alaya_recall.history import deliveries as delivered
from alaya_recall.history import events
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries, objects

routes = Routes()

_WORDS = 16
_RECENT = 1000  # Deliveries.
_IS_MEMORY = objects.c.dimension.is_not(None)
_ORDER = objects.c["seq", "id"]
Index("objects_in_order", objects.c.workspace, *_ORDER, postgresql_where=_IS_MEMORY)


@routes.query(ops.MEMORIES)
async def list_memories(at: Reading, request: ops.ListMemories) -> ops.Memories:
    is_seen = visible(objects, at.workspace, await viewer_of(at)) & _IS_MEMORY
    query = select(objects, words.c.body).outerjoin(words, words.c.id == objects.c.text)
    query = query.where(is_seen, *_wanted(request))
    if request.after:
        named = select(*_ORDER).where(is_seen, objects.c.id == request.after)
        if not (last := (await at.db.execute(named)).first()):
            raise NotFound("`after` names no memory here.", hint="Start from the first page.")
        query = query.where(tuple_(*_ORDER) < tuple_(*last))
    query = query.order_by(*(column.desc() for column in _ORDER)).limit(request.limit + 1)
    found = (await at.db.execute(query)).all()
    rows = found[: request.limit]
    return ops.Memories(
        memories=[ops.Listed.model_validate(row._asdict() | events.brief(row)) for row in rows],
        next=rows[-1].id if len(found) > len(rows) else None,
    )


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
        yield words.c.body["text"].astext.icontains(word, autoescape=True)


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
