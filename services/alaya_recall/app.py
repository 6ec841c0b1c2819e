"""The recall service."""

from collections.abc import Coroutine, Sequence
from typing import Any

from sqlalchemy import func, select

from alaya.operations.admin import ServiceReport
from alaya.operations.context import BRIEFING, CONTEXT, DUPLICATES, LOCKS
from alaya.operations.exporting import NOTES
from alaya.operations.recall import RECALL
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Route
from alaya.runtime.service import Service
from alaya.runtime.visibility import viewer_of, visible
from alaya.settings import Settings
from alaya_recall import (
    briefing,
    context,
    domains,
    duplicates,
    exporting,
    feedback,
    objects,
    projection,
    results,
    summaries,
    tables,
)
from alaya_recall.embeddings import FETCHING, Embeddings
from alaya_recall.history import deliveries, diff, feed, impact, why
from alaya_recall.search import Search


class Recall(Service):
    def __init__(self, settings: Settings) -> None:
        self._embeddings = Embeddings(self, settings)
        search = self._search = Search(self, self._embeddings)
        routes: dict[str, Route] = {
            RECALL.name: lambda _, call, request: results.recall(search, call, request),
            CONTEXT.name: lambda _, call, request: context.inject(search, call, request),
            BRIEFING.name: lambda _, call, request: briefing.brief(search, call, request),
            LOCKS.name: lambda _, call, request: briefing.locks(search, call),
            DUPLICATES.name: lambda _, call, request: duplicates.find(search, call, request),
            NOTES.name: lambda _, call, request: exporting.notes(search, self, call, request),
        }
        routes |= objects.routes | feedback.routes | summaries.routes | domains.routes
        for reader in (why, impact, deliveries, diff, feed):
            routes |= reader.routes
        super().__init__(settings, projection.PROJECTION, routes)

    def background(self) -> Sequence[Coroutine[Any, Any, None]]:
        return [self._embeddings.run(), self._search.warm()]

    async def report(self, at: Reading) -> ServiceReport:
        report, table = await super().report(at), tables.objects
        counted = (
            select(table.c.standing, func.count())
            .where(visible(table, at.workspace, await viewer_of(at)))
            .where(tables.is_held, table.c.standing != "retired", ~table.c.quarantined)
            .group_by(table.c.standing)
        )
        counts = dict.fromkeys(("evidence", "draft", "active", "locked"), 0)
        counts |= {row[0]: row[1] for row in await at.db.execute(counted)}
        state = self._embeddings.state  # Read first: once ready, the backlog is complete.
        backlog = report.backlog + await self._embeddings.backlog(at.db)
        backlog += state in ("loading", FETCHING)
        return report.model_copy(update={"counts": counts, "embeddings": state, "backlog": backlog})


def build(settings: Settings) -> Service:
    return Recall(settings)
