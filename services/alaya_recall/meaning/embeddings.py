"""Embeddings: a cache that is filled in the background, and that recall can do without."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sqlalchemy import Integer, cast, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya.errors import AlayaError
from alaya.models import embedding_model
from alaya.redaction import redact
from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya.runtime.tables import among, words
from alaya.settings import Settings
from alaya_recall.meaning import switching
from alaya_recall.meaning.vectors import ensure_index
from alaya_recall.rules import passages, prompts
from alaya_recall.rules.calibration import SENTENCES, Calibration
from alaya_recall.rules.corpus import Numbers
from alaya_recall.rules.meaning import Embedded
from alaya_recall.tables import is_held, objects, unembedded, vectors

logger = logging.getLogger("alaya")

FETCHING = "The embedding model is being fetched."
_BATCH = 24
_THREADS = 2  # They give way to everything else, so they use only what is idle.
# While texts pour in, an import keeps the CPU: for this many arrivals, or until it is quiet.
_GIVEN_WAY, _QUIET = 30, 1.5
_LOADING = 2.0  # How long a recall waits for the model just after a start.
_QUERY = 1.0  # After this, a recall goes on by words alone.
_GIVE_UP = 2  # Failed queries in a row, after which recalls leave a server alone for a while.
_RETRY = 3.0
_LAST = 2  # The priority of a very long text, after memories and other turns.
_NEXT = (
    select(unembedded.c.text, words.c.body["text"].astext.label("said"), words.c.fingerprint)
    .add_columns(
        select(func.count())
        .where(vectors.c.text == unembedded.c.text)
        .scalar_subquery()
        .label("done"),
        unembedded.c.workspace,
        unembedded.c.workspace.in_(switching.OFF).label("is_off"),
    )
    .where(switching.IS_DUE)
    .outerjoin(words, words.c.id == unembedded.c.text)
    .order_by(unembedded.c.priority)
    .limit(_BATCH)
)


class Embedder(Protocol):
    name: str

    def embed_all(self, texts: Sequence[str]) -> list[Numbers | None]: ...

    def embed_query(self, query: str) -> Embedded: ...


@dataclass(frozen=True, slots=True)
class Loaded:
    embedder: Embedder
    calibration: Calibration
    dimensions: int


class Embeddings:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self._is_served = embedding_model.is_served(settings)
        self._failures = 0  # Queries, in a row.
        self._followed = 0  # The last switch that the vectors have been brought into line with.
        self._tried = asyncio.Event()
        self._threads = ThreadPoolExecutor(_THREADS, initializer=_give_way)
        self._model: Loaded | None = None  # None while it fails, so that no recall waits for it.
        self.state = "off" if settings.embeddings == "off" else "loading"

    async def of_query(self, query: str) -> tuple[Loaded, Embedded] | str | None:
        """Or why that failed; or None if the model can read nothing of it."""
        if self.state == "loading":
            with suppress(TimeoutError):
                await asyncio.wait_for(self._tried.wait(), _LOADING)
        if not (model := self._model):
            return (
                f"Embeddings are {self.state}." if self.state in ("off", "loading") else self.state
            )
        try:
            async with asyncio.timeout(_QUERY):
                embedded = await asyncio.to_thread(self._embed_ask, model, query)
        except Exception as error:
            self._failures += 1
            if self._is_served and self._failures >= _GIVE_UP:
                self._fail(error)
            return _trouble(error)
        self._failures = 0
        return (model, embedded) if embedded else None

    def _embed_ask(self, model: Loaded, query: str) -> Embedded | None:
        # Masked before it is cut: half of a secret would no longer be recognised.
        ask = model.calibration.legible(prompts.ask(redact(query) if self._is_served else query))
        return model.embedder.embed_query(ask) if any(map(str.isalnum, ask)) else None

    async def backlog(self, db: AsyncConnection) -> int:
        if not self._model:
            return 0
        followed, due = self._followed, select(func.count()).where(switching.IS_DUE)
        has_moved = bool(await db.scalar(switching.LAST_SWITCH) != followed)
        return (await db.scalar(due) or 0) + has_moved

    async def run(self) -> None:
        """A server is tried again until it answers. A model's files do not change by waiting."""
        while self.state != "off":
            try:
                self._model = model = await self._load()
                self._failures = 0
                self._tried.set()
                while self._model:
                    await self._fill_or_wait(model)
            except Exception as error:
                self._fail(error)
                if not self._is_served:
                    return
            await asyncio.sleep(_RETRY)

    def _fail(self, error: Exception) -> None:
        if self.state != _trouble(error):
            logger.warning("%s Recall is lexical.", _trouble(error))
        self._model, self.state = None, _trouble(error)
        self._tried.set()

    async def _load(self) -> Loaded:
        settings = self._service.settings
        if embedding_model.needs_fetching(settings):
            self.state = FETCHING
            await asyncio.to_thread(embedding_model.fetch, settings)
            self.state = "loading"
        return await asyncio.to_thread(_open, settings)

    async def _fill_or_wait(self, model: Loaded) -> None:
        try:
            await self._fill(model)
        except _Failed as failed:
            raise failed.args[0] from None
        except Exception as error:  # Postgres's trouble, and not the model's.
            explain(error, "embedding")
            await asyncio.sleep(1)

    async def _fill(self, model: Loaded) -> None:
        engine, projector = self._service.database.engine, self._service.projector
        await projector.until_following()
        async with engine.connect() as db:
            await _queue_missing(db, model.embedder.name)
        if self._model:
            self.state = "ready"
        rows: Sequence[Any] = ()
        while self._model:
            if len(rows) == _BATCH and await projector.added_to(unembedded, 0):
                for _ in range(_GIVEN_WAY):
                    if not await projector.added_to(unembedded, _QUIET):
                        break
            # Only at the head: a workspace may have been switched off further on in the log.
            async with projector.at_head(_RETRY, changes_only=True) as (db, current):
                if rows := await self._next(db) if current else ():
                    await ensure_index(db, model.embedder.name, model.dimensions)
            if rows:
                await self._embed_some(model.embedder, rows)
            elif current:
                await projector.added_to(unembedded, _RETRY)

    async def _next(self, db: AsyncConnection) -> Sequence[Any]:
        rows = (await db.execute(_NEXT)).all()
        last = await db.scalar(switching.LAST_SWITCH) or 0
        if last != self._followed or any(row.is_off for row in rows):
            await switching.follow(db, has_moved=last != self._followed)
            self._followed = last
            rows = (await db.execute(_NEXT)).all()
        return [row for row in rows if not row.is_off]

    async def _embed_some(self, embedder: Embedder, rows: Sequence[Any]) -> None:
        """A few passages a round, so that one very long turn holds up nothing else."""
        wanted: list[tuple[str, int, str]] = []
        finished, long = [], []
        for row in rows:
            left = list(enumerate(passages.split(row.said) if row.said else ()))[row.done :]
            room = _BATCH - len(wanted)
            wanted += [(row.text, *passage) for passage in left[:room]]
            if len(left) <= room:
                finished.append(row.text)
            elif len(left) > _BATCH:
                long.append(row.text)
        texts, loop = [passage for _, _, passage in wanted], asyncio.get_running_loop()
        try:
            shares = await asyncio.gather(
                *(
                    loop.run_in_executor(self._threads, embedder.embed_all, texts[start::_THREADS])
                    for start in range(_THREADS)
                )
            )
        except Exception as error:
            raise _Failed(error) from None
        pairs = [(one, shares[n % _THREADS][n // _THREADS]) for n, one in enumerate(wanted)]
        finished += [text for (text, _, _), vector in pairs if vector is None]
        whose = {row.text: row.workspace for row in rows}
        stored = [
            (text, passage, whose[text], embedder.name, one)
            for (text, passage, _), one in pairs
            if one is not None
        ]
        with suppress(IntegrityError):  # Forgotten this very moment. It is skipped next time.
            async with self._service.database.engine.connect() as db:
                changed = await _changed_meanwhile(db, rows)
                stored = [one for one in stored if one[0] not in changed]
                finished = [text for text in finished if text not in changed]
                if stored:
                    await db.execute(insert(vectors).values(stored).on_conflict_do_nothing())
                await db.execute(delete(unembedded).where(among(unembedded.c.text, finished)))
                if long:
                    last = update(unembedded).values(priority=_LAST)
                    await db.execute(last.where(among(unembedded.c.text, long)))


async def _changed_meanwhile(db: AsyncConnection, rows: Sequence[Any]) -> set[str]:
    """Forgotten or masked. Even an insert that fails leaves its vector in the table's files."""
    now = select(words.c.id, words.c.fingerprint).where(among(words.c.id, (r.text for r in rows)))
    held = {row.id: row.fingerprint for row in await db.execute(now)}
    return {row.text for row in rows if held.get(row.text) != row.fingerprint}


class _Failed(Exception):
    """The embedder raised the error that this holds."""


def _trouble(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"The query was not embedded within {_QUERY:g} s."
    known = isinstance(error, AlayaError)
    return str(error) if known else f"The embedding model failed ({type(error).__name__})."


def _open(settings: Settings) -> Loaded:
    """Each kind is slow to import, and at most one is needed."""
    embedder: Embedder
    if embedding_model.is_served(settings):
        from alaya_recall.meaning.server import Server

        embedder = Server(settings)
    else:
        files = embedding_model.files(settings)
        from alaya_recall.meaning.model import Model

        embedder = Model(*files)
    probes = np.array(embedder.embed_all(SENTENCES))
    return Loaded(embedder, Calibration.of(probes), probes.shape[1])


def _give_way() -> None:
    """Imports and recalls come first. Only Linux can lower the priority of one thread."""
    if sys.platform == "linux":
        os.nice(15)


async def _queue_missing(db: AsyncConnection, model: str) -> None:
    """After a change of model, everything is embedded again."""
    await db.execute(delete(vectors).where(vectors.c.model != model))
    missing = (
        select(*objects.c["text", "workspace"], cast(objects.c.standing == "evidence", Integer))
        .join(words, words.c.id == objects.c.text)
        .where(is_held, ~exists().where(vectors.c.text == objects.c.text))
    )
    queuing = insert(unembedded).from_select(["text", "workspace", "priority"], missing)
    await db.execute(queuing.on_conflict_do_nothing())
