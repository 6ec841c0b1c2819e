"""Serving `impact`."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, Select, Subquery, any_, exists, func, literal, select, union

from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.runtime.visibility import visible
from alaya.sizes import cut
from alaya.vocabulary import COMMITTER
from alaya_recall.history import deliveries as delivered
from alaya_recall.history import events
from alaya_recall.objects import Found, find
from alaya_recall.searching.outside import seen
from alaya_recall.tables import (
    ACTIONS,
    asked,
    citations,
    deliveries,
    drawings,
    listeners,
    objects,
    received,
    uses,
    verdicts,
)

routes = Routes()

_MOST = 200  # Derived memories, and commits.
# An MCP server is not told the host's id for its session, so its commits are known by their time.
_A_SITTING = timedelta(hours=12)


@routes.query(ops.IMPACT)
async def impact(at: Reading, request: ops.Impact) -> ops.Reach:
    found = await find(at, request.object_id)
    id, whose = found.row.id, listeners.c["agent", "person"]
    got = select(listeners).join(received, received.c.session == listeners.c.session)
    got = got.where(received.c.object_id == id, delivered.may_see(at, found.only, listeners))
    tally = got.with_only_columns(*whose, func.count().label("sessions"))
    tallies = tally.group_by(*whose).subquery()
    has_used = exists().where(uses.c.object_id == id, uses.c.agent == tallies.c.agent)
    has_said = exists().where(verdicts.c.object_id == id, verdicts.c.agent == tallies.c.agent)
    counted = select(tallies, (has_used | has_said).label("used")).order_by(tallies.c.agent)
    agents = [ops.Reached(**row._asdict()) for row in await at.db.execute(counted)]
    sessions = await _sessions(at, id, got, request.limit)
    return ops.Reach(
        **events.brief(found.row),
        agents=agents,
        sessions=[
            ops.Listener(**row._asdict(), elsewhere=row.workspace != at.workspace)
            for row in sessions
        ],
        session_count=sum(one.sessions for one in agents),
        derived=await _derived(found),
        commits=await _commits(at, found, sessions),
    )


async def _sessions(at: Reading, id: str, got: Select[Any], limit: int) -> Sequence[Row[Any]]:
    active = got.order_by(listeners.c.seq.desc()).limit(limit).subquery()
    latest = select(received, *active.c["workspace", "agent", "person"]).where(
        received.c.object_id == id
    )
    given = latest.join(active, active.c.session == received.c.session).subquery()
    d, r, last = deliveries.c, given.c, deliveries.alias("last")
    its = (d.session == r.session, literal(id) == any_(d.objects + d.borrowed))
    first = select(d.time).where(*its).order_by(d.seq).limit(1).scalar_subquery()
    has_receipt = exists().where(
        d.session == r.session, uses.c.delivery_id == d.id, uses.c.object_id == id
    )
    has_feedback = exists().where(verdicts.c.object_id == id, verdicts.c.session == r.session)
    told = select(d.time).where(d.seq == r.told_in, r.told.is_not(None)).scalar_subquery()
    query = (
        select(*r["session", "agent", "person", "workspace"], *last.c["conversation", "via"])
        .add_columns(first.label("first_at"), last.c.time.label("last_at"), told.label("told_at"))
        .add_columns((has_receipt | has_feedback).label("used"))
        .join_from(given, last, last.c.seq == r.seq)
    )
    return (await at.db.execute(query.order_by(r.seq.desc()))).all()


def _derivations(sources: list[str]) -> Subquery:
    """Until a link is accepted, only a memory's own author is believed about its source."""
    is_own = (asked.c.reporter == objects.c.author) & asked.c.verdict.is_distinct_from("rejected")
    links = select(asked.c.other_id, asked.c.object_id).join(
        objects, objects.c.id == asked.c.object_id
    )
    links = links.where(
        asked.c.edge_type == "derives_from", (asked.c.verdict == "accepted") | is_own
    )
    cites = select(citations).where(among(citations.c.source, sources))
    drawn = drawings.pairs
    shown = select(drawn.c.source, drawn.c.object_id).where(among(drawn.c.source, sources))
    return union(cites, links.where(among(asked.c.other_id, sources)), shown).subquery()


async def _derived(found: Found) -> list[ops.Derived]:
    """By any number of steps, the nearest first."""
    _, at, only = found
    derived: dict[str, ops.Derived] = {}
    sources = [found.row.id]
    while sources and len(derived) < _MOST:
        derivations = _derivations(sources)
        query = (
            select(objects, words.c.body, derivations.c.source)
            .join(derivations, derivations.c.object_id == objects.c.id)
            .outerjoin(words, words.c.id == objects.c.text)
            .where(seen(objects, at.workspace, only))
            .where(objects.c.dimension.is_not(None))
            .where(objects.c.supersedes.is_distinct_from(derivations.c.source))
            .where(~among(objects.c.id, [found.row.id, *derived]))
        )
        rows = await at.db.execute(query.order_by(objects.c.seq).limit(_MOST - len(derived)))
        more = {row.id: ops.Derived(**events.brief(row), source_id=row.source) for row in rows}
        derived, sources = derived | more, list(more)
    return list(derived.values())


async def _commits(at: Reading, found: Found, sessions: Sequence[Row[Any]]) -> list[ops.Commit]:
    if not (own := [one for one in sessions if one.person == at.actor.person]):
        return []
    threads = {one.conversation + ACTIONS: one for one in own if one.conversation}
    asking = [one for one in own if one.via == "recall"]
    is_near = among(objects.c.conversation, threads)
    if asking:
        by = objects.c.created_at <= max(one.last_at for one in asking) + _A_SITTING
        is_near |= among(objects.c.author, {one.agent for one in asking}) & by
    query = (
        select(*objects.c["id", "author", "conversation", "created_at"], words.c.body)
        .join(words, words.c.id == objects.c.text)
        .where(visible(objects, at.workspace, found.only.viewer), objects.c.notable, is_near)
        .where(objects.c.created_at >= min(one.first_at for one in own))
        .where(words.c.body["speaker"].astext == COMMITTER)
    )
    commits = []
    for row in await at.db.execute(query.order_by(objects.c.created_at)):
        same = threads.get(row.conversation)
        likely = (one for one in asking if one.agent == row.author)
        those = [same] * bool(same) + [
            o for o in likely if row.created_at <= o.last_at + _A_SITTING
        ]
        if session := next((one for one in those if one and one.first_at <= row.created_at), None):
            made = {"object_id": row.id, "time": row.created_at, "agent": row.author}
            text, is_same = cut(row.body["text"], events.START), session is same
            commits.append(
                ops.Commit(**made, text=text, session=session.session, same_session=is_same)
            )
    return commits[:_MOST]
