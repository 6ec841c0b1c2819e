"""The memories whose code was deleted or rewritten. Recall finds them, and no task has to run."""

from typing import Any

from sqlalchemy import Select, func, select

from alaya import anchors
from alaya.runtime.tables import among, condemned, mentions
from alaya_maintenance.garden import loading
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.viewing import View

_its = t.anchoring.anchors.c
_CHECKED = t.anchoring.checked_at(_its.object_id)


def stale(view: View) -> Select[Any]:
    """Their ids, the oldest finding first."""
    return (
        select(_its.object_id)
        .join(t.memories, t.memories.c.id == _its.object_id)
        .where(_its.workspace == view.at.workspace, t.anchoring.seen_by(view.at.actor.person))
        .where(view.governed(), t.memories.c.presence != "dormant")
        .where(_its.stale_at.is_not(None), (_its.stale_at <= _CHECKED).is_not(True))
        .where(~condemned.where(mentions.c.text_id == _its.text).exists())
        .group_by(_its.object_id)
        .order_by(func.min(_its.stale_at), _its.object_id)
    )


async def why(view: View, some: list[str]) -> dict[str, str]:
    query = select(_its.object_id, _its.text, _CHECKED.label("checked_at")).order_by(_its.person)
    query = query.where(among(_its.object_id, some), t.anchoring.seen_by(view.at.actor.person))
    rows = (await view.at.db.execute(query)).all()
    bodies = await loading.words_of(view.at, [row.text for row in rows if row.text])
    said = {}
    for id, checked_at in {row.object_id: row.checked_at for row in rows}.items():
        found = anchors.read(*(bodies.get(row.text) for row in rows if row.object_id == id))
        said[id] = anchors.in_words(one for one in found.values() if one.is_stale(checked_at))
    return said
