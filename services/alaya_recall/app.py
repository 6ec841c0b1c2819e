"""The recall service."""

from collections.abc import Coroutine, Sequence
from functools import partial
from typing import Any

from sqlalchemy import func, select

from alaya.operations.admin import ServiceReport
from alaya.operations.browsing import PREVIEW
from alaya.operations.chat import CHAT
from alaya.operations.context import BRIEFING, CONTEXT, DUPLICATES, EDITING, LOCKS
from alaya.operations.exporting import NOTES
from alaya.operations.reasoning import REASON, WONDER
from alaya.operations.recall import RECALL
from alaya.operations.shapes import Reply
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Route
from alaya.runtime.service import Service
from alaya.runtime.visibility import viewer_of, visible
from alaya.settings import Settings
from alaya_recall import (
    browsing,
    domains,
    exporting,
    feedback,
    objects,
    projection,
    summaries,
    tables,
)
from alaya_recall.answers import briefing, context, duplicates, preview, results
from alaya_recall.answers.chatting import Chatting
from alaya_recall.graph import anchoring, editing, manifest, reasoning, serving, traffic, warming
from alaya_recall.history import deliveries, diff, feed, impact, why
from alaya_recall.meaning import switching
from alaya_recall.meaning.embeddings import FETCHING, Embeddings
from alaya_recall.searching.search import Search, Searching


class Recall(Service):
    def __init__(self, settings: Settings) -> None:
        self._embeddings = Embeddings(self, settings)
        search = self._search = Search(self, self._embeddings)
        searching: dict[str, Searching] = {
            RECALL.name: results.recall,
            CONTEXT.name: context.inject,
            PREVIEW.name: preview.preview,
            CHAT.name: Chatting(settings),
            BRIEFING.name: briefing.brief,
            LOCKS.name: lambda search, call, _: briefing.locks(search, call),
            DUPLICATES.name: duplicates.find,
            EDITING.name: editing.offer,
            REASON.name: reasoning.reason,
            WONDER.name: reasoning.wonder,
            NOTES.name: lambda search, call, request: exporting.notes(search, self, call, request),
            **serving.HANDLERS,
        }
        routes: dict[str, Route] = {
            name: partial(self._searching, serve) for name, serve in searching.items()
        }
        routes |= objects.routes | feedback.routes | summaries.routes | domains.routes
        for reader in (why, impact, deliveries, diff, feed, manifest, browsing, switching, traffic):
            routes |= reader.routes
        reactions = {"anchors": partial(anchoring.react, search.graphs)}
        super().__init__(settings, projection.PROJECTION, routes, reactions)

    async def _searching(self, serve: Searching, _: Service, call: Call, request: Any) -> Reply:
        return await serve(self._search, call, request)

    def background(self) -> Sequence[Coroutine[Any, Any, None]]:
        graphs = self._search.graphs
        warmers = warming.after_extractions(self, graphs), warming.when_expected(self, graphs)
        return [self._embeddings.run(), self._search.warm(), *warmers]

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
