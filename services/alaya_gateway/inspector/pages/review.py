"""The review queue. Every card of a page comes with it, so that moving takes no time."""

import asyncio
from typing import get_args

from alaya.errors import NotFound
from alaya.operations import erasure, identity
from alaya.operations import review as ops
from alaya.vocabulary import ItemKind
from alaya_gateway.inspector.visit import Page, Routes, Visit

_PAGE = 30
_VIEWS = ("", "mine", "deferred")


async def page(visit: Visit) -> Page:
    view, offset = visit.query.get("view", ""), visit.offset()
    filters = {name: visit.query.get(name) for name in ("kind", "author", "about")}
    asking = visit.ask(
        ops.PENDING,
        limit=_PAGE,
        offset=offset,
        mine=view == "mine",
        deferred=view == "deferred",
        turns=True,
        **filters,
    )

    queue, people = await asyncio.gather(asking, visit.attempt(identity.LIST_PEOPLE))

    def at(offset: int) -> str:
        return visit.url("review", view=view, offset=offset or None, **filters)

    end = offset + len(queue.items)
    values = {
        "queue": queue,
        "people": people,
        "offset": offset,
        "view": _VIEWS.index(view) if view in _VIEWS else 0,
        "kinds": get_args(ItemKind),
        "earlier": offset and at(max(offset - _PAGE, 0)),
        "later": end < queue.total_count and at(end),
        "is_narrowed": bool(view or offset or any(filters.values())),
    }
    return Page("review.html", "Review", values)


async def erasing(visit: Visit) -> Page:
    """What accepting an erasure would destroy. The item alone says which, so no link can lie."""
    item = await visit.ask(ops.SHOW_ITEM, id=visit.path["id"])
    if item.kind != "erasure":
        raise NotFound("That item asks for no erasure.", hint="Decide it in the queue.")
    preview = await visit.ask(erasure.PREVIEW, object_id=item.object_id)
    return Page("forget.html", "Forget", {"preview": preview, "id": item.object_id, "item": item})


ROUTES: Routes = {"review": page, "review/{id}/erase": erasing}
