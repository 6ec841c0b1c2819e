"""Embeddings: a cache that is filled in the background, and that recall can do without."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import delete, exists, func, literal, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import embedding_model
from alaya.errors import AlayaError
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.runtime.tables import among, words
from alaya.settings import Settings
from alaya_recall.projection import objects, unembedded, vectors
from alaya_recall.rules import passages

if TYPE_CHECKING:
    from alaya_recall.model import Model, Vector

logger = logging.getLogger("alaya")

_BATCH = 16
_IMPORTING = 0.5  # The pause between rounds while texts pour in, so that an import keeps the CPU.
_LOADING = 2.0  # How long a recall waits for the model just after a start.
_NEXT = (
    select(unembedded.c.text, words.c.body["text"].astext.label("said"))
    .add_columns(
        select(func.count())
        .where(vectors.c.text == unembedded.c.text)
        .scalar_subquery()
        .label("done")
    )
    .outerjoin(words, words.c.id == unembedded.c.text)
    .order_by(unembedded.c.priority)
    .limit(_BATCH)
)


class Embeddings:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self._loaded = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, initializer=_give_way)
        self.model: Model | None = None
        self.state = "off" if settings.embeddings == "off" else "loading"

    async def of_query(self, query: str) -> "Vector | None":
        if self.state == "loading":
            with suppress(TimeoutError):
                await asyncio.wait_for(self._loaded.wait(), _LOADING)
        return await asyncio.to_thread(self.model.embed, query) if self.model else None

    async def backlog(self, db: AsyncConnection) -> int:
        if not self.model:
            return 0
        return await db.scalar(select(func.count()).select_from(unembedded)) or 0

    async def run(self) -> None:
        if self.state == "off":
            return
        try:
            self.model = await self._load()
        except Exception as error:
            known = isinstance(error, AlayaError)
            kind = type(error).__name__
            self.state = str(error) if known else f"The embedding model did not load ({kind})."
            logger.warning("%s Recall is lexical.", self.state)
            return
        finally:
            self._loaded.set()
        while True:
            try:
                await self._fill(self.model)
            except Exception as error:
                explain(error, "embedding")
                await asyncio.sleep(1)

    async def _load(self) -> "Model":
        settings = self._service.settings
        if embedding_model.needs_fetching(settings):
            self.state = "The embedding model is being fetched."
            await asyncio.to_thread(embedding_model.fetch, settings)
        self.state = "loading"
        files = embedding_model.files(settings)
        from alaya_recall.model import Model  # Slow to import, and not needed when off.

        return await asyncio.to_thread(Model, *files)

    async def _fill(self, model: "Model") -> None:
        engine, projector = self._service.database.engine, self._service.projector
        while not projector.following:
            await projector.moved(0.02)
        async with engine.connect() as db:
            await _queue_missing(db, model.name)
        self.state = "ready"
        rows: Sequence[Any] = ()
        while True:
            if len(rows) == _BATCH and await projector.added_to(unembedded, 0):
                await asyncio.sleep(_IMPORTING)
            async with engine.connect() as db:
                rows = (await db.execute(_NEXT)).all()
            if rows:
                await self._embed_some(model, rows)
            else:
                await projector.added_to(unembedded, 5)

    async def _embed_some(self, model: "Model", rows: Sequence[Any]) -> None:
        """A few passages a round, so that one very long turn holds up nothing else."""
        in_background = partial(asyncio.get_running_loop().run_in_executor, self._thread)
        made: list[tuple[str, int, str, Vector]] = []
        finished = []
        for row in rows:
            left = list(enumerate(passages.split(row.said) if row.said else ()))[row.done :]
            room = _BATCH - len(made)
            for number, passage in left[:room]:
                vector = await in_background(model.embed, passage)
                made.append((row.text, number, model.name, vector))
            if len(left) <= room:
                finished.append(row.text)
        # A text that was forgotten meanwhile fails the insert, and is skipped next time.
        with suppress(IntegrityError):
            async with self._service.database.engine.connect() as db:
                if made:
                    await db.execute(insert(vectors).values(made).on_conflict_do_nothing())
                await db.execute(delete(unembedded).where(among(unembedded.c.text, finished)))


def _give_way() -> None:
    """Imports and recalls come first. Only Linux can lower the priority of one thread."""
    if sys.platform == "linux":
        os.nice(15)


async def _queue_missing(db: AsyncConnection, model: str) -> None:
    """After a change of model, everything is embedded again."""
    await db.execute(delete(vectors).where(vectors.c.model != model))
    missing = (
        select(objects.c.text, literal(1))
        .join(words, words.c.id == objects.c.text)
        .where(objects.c.searchable, ~exists().where(vectors.c.text == objects.c.text))
    )
    await db.execute(
        insert(unembedded).from_select(["text", "priority"], missing).on_conflict_do_nothing()
    )
