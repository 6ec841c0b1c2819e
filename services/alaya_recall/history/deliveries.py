"""Serving `delivery` and `session`: what was told, in the words that it had then."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, Table, any_, exists, select, true

from alaya import ids
from alaya.errors import NotFound
from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.postgres.database import one, starts_with
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among
from alaya.runtime.visibility import viewer_of, visible
from alaya.runtime.words import read
from alaya_recall.answers import corrections
from alaya_recall.history import events, past
from alaya_recall.history.tables import revisions
from alaya_recall.rules import passages, receipts
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import deliveries, objects, uses

routes = Routes()

_ROOM = 2_000_000  # Bytes. A reply is one NATS message.
_NAMED = deliveries.c.objects + deliveries.c.borrowed + deliveries.c.corrected


def may_see(at: Reading, only: Filter, table: Table) -> ColumnElement[bool]:
    """Of the deliveries of a memory that the caller sees. A global one goes to other workspaces."""
    goes_anywhere = at.actor.is_person and not at.call.only
    is_near = true() if goes_anywhere else table.c.workspace == at.workspace
    return is_near & events.overseen(only, table.c.person)


def _seen(at: Reading, only: Filter) -> ColumnElement[bool]:
    """What was borrowed is judged by its audience, as it would be in its own workspace."""
    shared = objects.c.vouched & among(objects.c.audience, only.viewer.audiences)
    is_borrowed = (objects.c.workspace != at.workspace) & shared & (at.call.only is None)
    return visible(objects, at.workspace, only.viewer) | is_borrowed


def has_something_seen(at: Reading, only: Filter) -> ColumnElement[bool]:
    named = exists().where(objects.c.id == any_(_NAMED), _seen(at, only))
    return named.correlate(deliveries)


def _allowed(at: Reading, only: Filter) -> Select[Any]:
    is_open = events.overseen(only, deliveries.c.person)
    return select(deliveries).where(deliveries.c.workspace == at.workspace, is_open)


@routes.query(ops.DELIVERY)
async def delivery(at: Reading, request: ops.ReadDelivery) -> ops.Delivery:
    only, given = Filter(await viewer_of(at)), request.delivery_id
    named = _allowed(at, only).where(starts_with(deliveries.c.id, given))
    return (await _told(at, only, [await one(at.db, named, "delivery", given)]))[0]


@routes.query(ops.SESSION)
async def session(at: Reading, request: ops.ReadSession) -> ops.Session:
    only = Filter(await viewer_of(at))
    query = _allowed(at, only).where(has_something_seen(at, only))
    query = query.where(among(deliveries.c.session, await _sessions(at, only, request.session)))
    if request.until:
        query = query.where(deliveries.c.time <= request.until)
    latest = query.order_by(deliveries.c.seq.desc()).limit(request.limit + 1)
    rows, kept, size = (await at.db.execute(latest)).all(), list[ops.Delivery](), 0
    for told in await _told(at, only, rows[: request.limit]):
        if (size := size + len(told.model_dump_json().encode())) > _ROOM and kept:
            break
        kept.append(told)
    return ops.Session(deliveries=kept[::-1], more=len(kept) < len(rows))


async def _sessions(at: Reading, only: Filter, given: str) -> list[str]:
    """A host's id is a different session for each token that used it."""
    agents = select(deliveries.c.agent).where(deliveries.c.workspace == at.workspace).distinct()
    named = [ids.of_session(agent, at.workspace, given) for agent in await at.db.scalars(agents)]
    known = _allowed(at, only).with_only_columns(deliveries.c.session.label("id")).distinct()
    if found := (await at.db.scalars(known.where(among(deliveries.c.session, named)))).all():
        return list(found)
    try:
        by_id = known.where(starts_with(deliveries.c.session, given))
        return [(await one(at.db, by_id, "session", given)).id]
    except NotFound:
        raise NotFound(
            "No session that you may see has asked for anything here under that id.",
            hint="`alaya impact ID` lists the sessions that were given a memory.",
        ) from None


def _in_order(row: Row[Any]) -> Sequence[Sequence[str]]:
    """Its results, and its rules."""
    count = row.details["results"]
    return row.details["order"] or (row.objects[:count] + row.borrowed, row.objects[count:])


async def _told(at: Reading, only: Filter, rows: Sequence[Row[Any]]) -> list[ops.Delivery]:
    d = deliveries.c
    had_happened = (revisions.c.seq <= d.seen) & (revisions.c.time <= d.as_of).is_not(False)
    is_used = exists().where(uses.c.delivery_id == d.id, uses.c.object_id == objects.c.id)
    query = (
        select(d.id.label("delivery"), *objects.c["id", "text", "standing"])
        .add_columns(past.state(objects.c.id, had_happened).label("then"), is_used.label("is_used"))
        .join_from(deliveries, objects, objects.c.id == any_(_NAMED))
        .where(among(d.id, (row.id for row in rows)), _seen(at, only))
    )
    given = {(one.delivery, one.id): one for one in await at.db.execute(query)}
    texts = [(one.then or {}).get("text", one.text) for one in given.values()]
    texts += [id for row in rows for id in row.details["overridden"].values()]
    said = await read(at.db, texts)

    def handed(row: Row[Any], id: str, *, as_rule: bool) -> ops.Told:
        its, details = given[row.id, id], row.details
        then = its.then or {}
        text = said.get(then.get("text", its.text), {}).get("text")
        if not as_rule and id in details["overridden"]:  # It is the session's own person's words.
            is_own = row.person == at.actor.person
            text = said.get(details["overridden"][id], {}).get("text") if is_own else None
        elif text and not as_rule and id in details["parts"]:
            text = passages.part(text, *details["parts"][id])
        return ops.Told(
            object_id=id,
            text=text,
            as_rule=as_rule,
            standing=then.get("standing", "evidence"),
            standing_now=its.standing,
            usage=receipts.usage_of(id, row.usage, row.skipped, is_used=its.is_used),
        )

    return [
        ops.Delivery.model_validate(
            {**row._asdict(), **row.details}
            | {
                "delivery_id": row.id,
                "objects": [
                    handed(row, id, as_rule=bool(part))
                    for part, some in enumerate(_in_order(row))
                    for id in some
                    if (row.id, id) in given
                ],
                "corrections": [
                    corrections.told(id, kind, heir if (row.id, heir) in given else None)
                    for id, kind, heir in row.details["corrections"]
                    if (row.id, id) in given
                ],
            }
        )
        for row in rows
    ]
