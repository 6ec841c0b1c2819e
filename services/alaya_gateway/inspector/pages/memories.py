"""The memories: their list, one's whole story, and what forgetting it would take."""

from collections.abc import Sequence
from typing import get_args

from alaya.operations import browsing, erasure, history, objects, review
from alaya.vocabulary import Dimension, Scope, Tier
from alaya_gateway.inspector.visit import Page, Routes, Visit, together

_CHOICES = {
    "standing": ("draft", "active", "locked", "retired"),
    "dimension": get_args(Dimension),
    "scope": get_args(Scope),
    "presence": (*get_args(Tier), "dormant"),
}
_RELATED = 8


async def listing(visit: Visit) -> Page:
    given = {name: visit.query.get(name) for name in ("words", "author", "after", *_CHOICES)}
    found = await visit.attempt(browsing.MEMORIES, **given, **visit.span())
    kept = visit.query_without("after")
    return Page("memories.html", "Memories", {"found": found, "choices": _CHOICES, "kept": kept})


async def one(visit: Visit) -> Page:
    named = {"object_id": visit.path["id"]}
    parts = await together(
        memory=visit.ask(objects.SHOW, **named),
        story=visit.attempt(history.WHY, **named, limit=0),
        reach=visit.attempt(history.IMPACT, **named, limit=8),
        queue=visit.attempt(review.PENDING, about=visit.path["id"], limit=5),
    )
    memory: objects.Shown = parts["memory"]
    ties: dict[str, Sequence[str | None]] = {
        "It is in dispute with": memory.conflicts_with,
        "Replaced by": [memory.superseded_by],
        "It replaces": [memory.supersedes],
        "Its exception": memory.exceptions,
        "It is an exception to": memory.exception_to,
        "It sums up": memory.members,
    }
    tied = [(how, id) for how, some in ties.items() for id in some if id][:_RELATED]
    shown = await together(**{id: visit.attempt(objects.SHOW, object_id=id) for _, id in tied})
    related = [(how, shown[id]) for how, id in tied]
    title = "Memory" if memory.dimension else "Evidence"
    return Page("memory.html", title, parts | {"related": related})


async def forgetting(visit: Visit) -> Page:
    preview = await visit.ask(erasure.PREVIEW, object_id=visit.path["id"])
    return Page("forget.html", "Forget", {"preview": preview, "id": visit.path["id"], "item": None})


ROUTES: Routes = {"memories": listing, "memories/{id}": one, "memories/{id}/forget": forgetting}
