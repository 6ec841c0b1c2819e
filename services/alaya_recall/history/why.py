"""Serving `why`."""

from typing import Any

from sqlalchemy import Row, exists, func, select, union

from alaya import ids
from alaya.events.perception import TurnCaptured
from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, words
from alaya.sizes import cut
from alaya_recall import relations
from alaya_recall.history import deliveries as delivered
from alaya_recall.history import events
from alaya_recall.history.tables import handed, happenings
from alaya_recall.objects import Found, find
from alaya_recall.rules import receipts, sentences
from alaya_recall.searching.outside import seen
from alaya_recall.tables import asked, deliveries, objects, uses, verdicts

routes = Routes()

_EACH_END = 250  # Events of a very long story.
_QUOTED = 2000  # Characters of each piece of evidence.


@routes.query(ops.WHY)
async def why(at: Reading, request: ops.Why) -> ops.Story:
    found = await find(at, request.object_id)
    row, there, only = found
    backing = (await relations.backing_of(there, only, [row]))[row.id]
    named = select(objects, words.c.body).outerjoin(words, words.c.id == objects.c.text)
    named = named.where(seen(objects, there.workspace, only), among(objects.c.id, row.evidence))
    cited = (await at.db.execute(named.order_by(objects.c.seq, objects.c.place))).all()
    labels = [
        one
        for one in backing.evidence
        if not any(c.id.startswith(one.strip().lower()) for c in cited)
    ]
    history, count = await _history(found)
    turns = [_said(one, row.id) for one in (*cited, row) if one.role]
    given = await _deliveries(at, found, request.limit + 1)
    return ops.Story(
        **events.brief(row),
        history=[*turns, *history],
        history_count=count + len(turns),
        evidence=[*map(_evidence, cited), *(ops.Evidence(ref=label) for label in labels)],
        hidden_evidence=backing.hidden_evidence,
        deliveries=given[: request.limit][::-1],
        more_deliveries=len(given) > request.limit,
    )


def _evidence(row: Row[Any]) -> ops.Evidence:
    body = row.body or {}
    return ops.Evidence(
        object_id=row.id,
        text=body.get("text") and cut(body["text"], _QUOTED),
        standing=row.standing,
        time=row.created_at,
        **{name: body.get(name) for name in ("ref", "speaker", "session")},
    )


def _said(turn: Row[Any], subject: str) -> ops.Event:
    """A turn has no event of its own here: an import would add thousands."""
    body, bringer = turn.body or {}, sentences.who(turn.author, turn.person)
    what = "it" if turn.id == subject else ids.short(turn.id)
    sentence = f"{bringer} brought the turn {ids.short(turn.id)}, which has been forgotten."
    if body:
        where = f"turn {body['ref']} of session {body['session']}"
        sentence = f"{body['speaker']} said {what} in {where}, which {bringer} brought."
    return ops.Event(
        id=turn.id,
        type=TurnCaptured.TYPE,
        time=turn.recorded_at,
        actor=turn.author,
        person=turn.person,
        sentence=sentence,
        kind="capture",
        decision_id=None,
        object_id=turn.id,
    )


async def _history(found: Found) -> tuple[list[ops.Event], int]:
    row, at, only = found
    h, items = happenings.c, select(asked.c.id).correlate(None)
    its = select(h.id).where(h.kind != "delivery").correlate(None)
    about = union(
        its.where(h.object_id == row.id),
        its.where(h.other_id == row.id),
        its.where(h.item_id.in_(items.where(asked.c.object_id == row.id))),
        its.where(h.item_id.in_(items.where(asked.c.other_id == row.id))),
    )
    query = events.visible(at.workspace, only).where(h.id.in_(about))
    rows = (await at.db.execute(query.order_by(h.seq, h.place).limit(2 * _EACH_END + 1))).all()
    count = len(rows)
    if count > 2 * _EACH_END:
        last = query.order_by(h.seq.desc(), h.place.desc()).limit(_EACH_END)
        rows = [*rows[:_EACH_END], *(await at.db.execute(last)).all()[::-1]]
        count = await at.db.scalar(select(func.count()).select_from(query.subquery())) or 0
    others = {id for one in rows for id in (one.object_id, one.other_id)} - {row.id, None}
    name = await events.namer(at, others) if others else str

    def called(id: str) -> str:
        return "it" if id == row.id else name(id)

    told = await events.told(
        at, only, rows, lambda one: (called(one.object_id), one.other_id and called(one.other_id))
    )
    return told, count


async def _deliveries(at: Reading, found: Found, limit: int) -> list[ops.Handed]:
    """The latest first. A hook's delivery has no receipt, so feedback that follows it counts."""
    id, d = found.row.id, deliveries.c
    is_used = exists().where(uses.c.delivery_id == d.id, uses.c.object_id == id)
    verdict = select(verdicts.c.verdict).where(
        verdicts.c.object_id == id, verdicts.c.agent == d.agent, verdicts.c.time > d.time
    )
    query = (
        select(*d["id", "agent", "person", "session", "time", "via", "as_of", "usage", "skipped"])
        .add_columns(is_used.label("is_used"))
        .add_columns(verdict.order_by(verdicts.c.time).limit(1).scalar_subquery().label("verdict"))
        .join(handed, handed.c.seq == d.seq)
        .where(handed.c.object_id == id, delivered.may_see(at, found.only, deliveries))
    )
    return [
        ops.Handed.model_validate(
            one._asdict()
            | {
                "delivery_id": one.id,
                "usage": receipts.usage_of(id, one.usage, one.skipped, is_used=one.is_used)
                or one.verdict,
            }
        )
        for one in await at.db.execute(query.order_by(handed.c.seq.desc()).limit(limit))
    ]
