"""The review queue. Every card of a page comes with it, so that moving takes no time."""

from typing import get_args

from alaya.operations import review as ops
from alaya.vocabulary import ItemKind
from alaya_gateway.inspector.visit import Page, Routes, Visit

_PAGE = 30
_VIEWS = ("", "mine", "deferred")


async def page(visit: Visit) -> Page:
    view, offset = visit.query.get("view", ""), visit.offset()
    filters = {name: visit.query.get(name) for name in ("kind", "author")}
    queue = await visit.ask(
        ops.PENDING,
        limit=_PAGE,
        offset=offset,
        mine=view == "mine",
        deferred=view == "deferred",
        turns=True,
        **filters,
    )

    def at(offset: int) -> str:
        return visit.url("review", view=view, offset=offset or None, **filters)

    end = offset + len(queue.items)
    values = {
        "queue": queue,
        "view": _VIEWS.index(view) if view in _VIEWS else 0,
        "kinds": get_args(ItemKind),
        "earlier": offset and at(max(offset - _PAGE, 0)),
        "later": end < queue.total_count and at(end),
        "is_narrowed": bool(view or offset or any(filters.values())),
    }
    return Page("review.html", "Review", values)


ROUTES: Routes = {"review": page}
