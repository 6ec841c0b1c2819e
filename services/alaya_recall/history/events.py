"""Reading the events that a caller may see, and putting them into words."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, case, func, or_, select, true

from alaya import ids
from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, words
from alaya.runtime.words import read
from alaya.sizes import cut
from alaya_recall.history.tables import happenings
from alaya_recall.rules import sentences
from alaya_recall.rules.filters import Filter
from alaya_recall.searching.outside import seen
from alaya_recall.tables import asked, objects

START = 300  # Characters of a text that stands in a list.
_QUOTED = 80  # And in a sentence.
_UNQUOTING = str.maketrans("“”", '""')  # Or a text could close its quote, and go on as Alaya.

_other = objects.alias("other")
KIND = case((asked.c.kind == "dispute", "dispute"), else_=happenings.c.kind)
_IS_DRAFTS_OWN = (asked.c.id == asked.c.object_id) & happenings.c.type.in_(
    ("item.opened", "item.decided")
)
_IS_PAIR = asked.c.kind.in_(("dispute", "merge"))


def start_of(body: Any) -> str | None:
    return cut(body["text"], START) if body and "text" in body else None


def brief(row: Row[Any]) -> dict[str, Any]:
    """The fields of `Brief`, from an object's row with its `body`."""
    fields = {name: getattr(row, name) for name in ("standing", "author", "quarantined")}
    return {"object_id": row.id, "text": start_of(row.body), **fields}


def overseen(only: Filter, person: ColumnElement[str]) -> ColumnElement[bool]:
    """What agents do is their own person's to see, and that of whoever sees every draft."""
    return true() if only.viewer.sees_all_drafts else person == only.viewer.actor.person


def visible(workspace: str, only: Filter) -> Select[Any]:
    """An event is seen with its memory. A link or an item needs both of its memories."""
    h, me = happenings.c, only.viewer.actor.person
    sees_other = seen(_other, workspace, only)
    needs_other = h.item_id.is_not(None) | h.type.in_(("edge.added", "edge.removed"))
    is_public = ~h.kind.in_(("feedback", "delivery"))
    about_a_memory = and_(
        seen(objects, workspace, only),
        or_(_other.c.id.is_(None), sees_other, ~needs_other),
        or_(asked.c.id.is_(None), _IS_PAIR, overseen(only, asked.c.person)),
        is_public | overseen(only, h.person),
        # The memory's own events say as much.
        _IS_DRAFTS_OWN.is_not(True),
    )
    about_nothing = and_(
        h.object_id.is_(None) & h.item_id.is_(None),
        or_(
            h.person == me, h.type == "policy.set", (h.kind != "capture") & overseen(only, h.person)
        ),
    )
    return (
        select(*(one for one in h if one.name not in ("object_id", "other_id", "kind")))
        .add_columns(KIND.label("kind"), objects.c.id.label("object_id"))
        .add_columns(case((sees_other, _other.c.id)).label("other_id"))
        .add_columns(asked.c.kind.label("request"), asked.c.is_found)
        .select_from(happenings)
        .outerjoin(asked, asked.c.id == h.item_id)
        .outerjoin(objects, objects.c.id == func.coalesce(h.object_id, asked.c.object_id))
        .outerjoin(_other, _other.c.id == func.coalesce(h.other_id, asked.c.other_id))
        .where(h.workspace == workspace, about_a_memory | about_nothing)
    )


async def namer(at: Reading, some: Iterable[str | None]) -> Callable[[str], str]:
    """For ids that the caller may see: each with the start of its words. An agent is not shown
    held words that it did not ask for."""
    query = select(objects.c.id, func.left(words.c.body["text"].astext, 4 * _QUOTED))
    query = query.where(~objects.c.quarantined | at.actor.is_person)
    query = query.join(words, words.c.id == objects.c.text)
    rows = await at.db.execute(query.where(among(objects.c.id, set(filter(None, some)))))
    said = {row[0]: cut(" ".join(row[1].translate(_UNQUOTING).split()), _QUOTED) for row in rows}
    return lambda id: f"{ids.short(id)} “{said[id]}”" if id in said else ids.short(id)


async def told(
    at: Reading,
    only: Filter,
    rows: Sequence[Row[Any]],
    names: Callable[[Row[Any]], tuple[str, str | None]],
) -> list[ops.Event]:
    """`names` gives what to call each row's memory, and its other one."""
    reasons, viewer = await read(at.db, (row.text for row in rows)), only.viewer
    return [
        ops.Event(
            id=row.id,
            type=row.type,
            time=row.time,
            actor=row.agent,
            person=row.person,
            sentence=sentences.of(
                sentences.Told(
                    row.type,
                    row.agent,
                    row.person,
                    row.facts,
                    *names(row),
                    row.request,
                    row.is_found,
                )
            ),
            kind=row.kind,
            decision_id=row.decision,
            object_id=row.object_id,
            other_id=row.other_id,
            session=row.session
            if viewer.sees_all_drafts or row.person == at.actor.person
            else None,
            rule=row.facts.get("rule"),
            reason=(reason := reasons.get(row.text, {}).get("reason")) and cut(reason, 1000),
        )
        for row in rows
    ]
