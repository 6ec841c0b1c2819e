"""Serving `diff`."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import array

from alaya.errors import Invalid
from alaya.operations import history as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import words
from alaya.runtime.visibility import viewer_of, visible
from alaya.runtime.words import read
from alaya.validity import Validity
from alaya_recall import relations
from alaya_recall.history import events, past
from alaya_recall.history.tables import revisions
from alaya_recall.rules import shifts
from alaya_recall.rules.filters import Filter
from alaya_recall.tables import objects

routes = Routes()

_WAYS: tuple[shifts.Way, ...] = ("added", "removed", "changed")


@routes.query(ops.DIFF)
async def diff(at: Reading, request: ops.Diff) -> ops.Shifts:
    """What has been forgotten is in neither time."""
    viewer, times = await viewer_of(at), (request.since, request.until or at.now)
    if times[0] > times[1]:
        raise Invalid("The first time is in the future.", hint="Give an earlier one, or two.")
    matters = revisions.c.sets.has_any(array(["standing", "text", "quarantined"]))
    revised = select(revisions.c.object_id).where(revisions.c.time.between(*times), matters)
    passed = objects.c.valid_from.between(*times) | objects.c.valid_until.between(*times)
    query = (
        select(*objects.c["id", "valid_from", "valid_until"])
        .add_columns(*(past.state(objects.c.id, revisions.c.time <= time) for time in times))
        .join(words, words.c.id == objects.c.text)
        .where(visible(objects, at.workspace, viewer), objects.c.dimension.is_not(None))
        .where(objects.c.id.in_(revised) | passed)
    )
    found = defaultdict(list)
    for row in await at.db.execute(query.order_by(objects.c.seq, objects.c.id)):
        first, second = row[3] or {}, row[4] or {}
        if shift := shifts.between(first, second, Validity(row[1], row[2]), times):
            found[shift[0]].append((row.id, shift[1], first, second))
    listed = {way: found[way][: request.limit] for way in _WAYS}
    states = [stood for some in listed.values() for one in some for stood in one[2:]]
    said = await read(at.db, (stood.get("text") for stood in states))
    heirs = (stood.get("superseded_by") for stood in states)
    seen = await relations.visible_among(at, Filter(viewer), heirs)

    def shown(way: str, id: str, how: str, first: shifts.Stood, second: shifts.Stood) -> ops.Shift:
        then, now = (events.start_of(said.get(stood.get("text"))) for stood in (first, second))
        return ops.Shift(
            object_id=id,
            text=(then if way == "removed" else now) or "",
            how=how,
            standing=second["standing"],
            earlier_text=then if how == "reworded" else None,
            successor=second["superseded_by"] if second["superseded_by"] in seen else None,
        )

    return ops.Shifts(
        since=times[0],
        until=times[1],
        counts={way: len(found[way]) for way in _WAYS},
        **{way: [shown(way, *one) for one in some] for way, some in listed.items()},
    )
